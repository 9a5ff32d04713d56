ALTER TABLE memories ADD COLUMN folder TEXT NOT NULL DEFAULT '';  -- where it was written, if known
-- These two keep a wrong clock from deciding anything. See memories/timeline.py.
ALTER TABLE memories ADD COLUMN reached TEXT NOT NULL DEFAULT '';  -- the latest clock that wrote it
ALTER TABLE memories ADD COLUMN lapsed TEXT;  -- when time alone last changed it
CREATE INDEX memories_by_lapsed ON memories (lapsed) WHERE lapsed IS NOT NULL;

UPDATE memories SET
    reached = max(
        standing_since,
        ifnull((SELECT max(recorded) FROM versions WHERE memory_id = memories.id), ''),
        ifnull((SELECT max(time) FROM events WHERE ref = memories.ref AND author != 'time'), '')
    ),
    due = iif(due IS NULL AND expires IS NULL, NULL, '0');  -- so that it is settled anew

ALTER TABLE memories ADD COLUMN origin TEXT NOT NULL DEFAULT 'user';  -- see Origin in model.py
ALTER TABLE memories ADD COLUMN scope TEXT AS (iif(project_id IS NULL, 'global', 'project'));
CREATE INDEX memories_in_scope ON memories (ifnull(project_id, 0), state);
ALTER TABLE versions ADD COLUMN detail TEXT;  -- JSON: the parts of a finding

DROP VIEW shown_memories;
CREATE VIEW memories_with_text AS
SELECT m.*, v.id AS version_id, v.author, v.recorded, v.text, v.detail,
    ifnull((SELECT name FROM projects WHERE id = project_id), '') AS project,
    pinned OR decided_by = 'vault'
        OR EXISTS (SELECT 1 FROM versions WHERE memory_id = m.id AND author = 'vault') AS is_protected
FROM memories m JOIN versions v ON v.memory_id = m.id AND v.version = m.version;

ALTER TABLE tombstones RENAME TO former_tombstones;
CREATE TABLE tombstones (
    hash TEXT NOT NULL,  -- of a ref, a statement or a value that must never come back
    scope TEXT NOT NULL DEFAULT '',  -- a project's key, or 'session:NAME'; else it holds everywhere
    -- The rest is for finding a statement or a value inside other text. See tombstones.py.
    words INTEGER,
    bucket INTEGER,
    time TEXT,
    shape TEXT,
    mark TEXT,  -- what takes the value's place
    PRIMARY KEY (hash, scope)
) WITHOUT ROWID;
INSERT INTO tombstones (hash, words, bucket, time)
SELECT hash, words, bucket, time FROM former_tombstones;
DROP TABLE former_tombstones;
CREATE INDEX tombstones_of_statements ON tombstones (words) WHERE words IS NOT NULL;
CREATE INDEX tombstones_of_values ON tombstones (scope) WHERE shape IS NOT NULL;

UPDATE meta SET value = iif(key GLOB '*sessions', 'codex ', 'claude ') || value
WHERE key GLOB 'follow:*';
UPDATE meta SET key = iif(key GLOB '*_time', 'synced:', 'error:') || substr(key, 1, instr(key, '_') - 1)
WHERE key IN ('git_time', 'git_error', 'mem0_time', 'mem0_error');
