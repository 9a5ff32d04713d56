-- Format 2. format1.py does the rest.

-- Projects ---------------------------------------------------------------------------------------

ALTER TABLE projects ADD COLUMN remote TEXT NOT NULL DEFAULT '';  -- as last seen
ALTER TABLE projects ADD COLUMN former_keys TEXT NOT NULL DEFAULT '';  -- of those it came from
ALTER TABLE projects ADD COLUMN revision INTEGER NOT NULL DEFAULT 0;  -- counts its sessions' changes

UPDATE projects SET remote = coalesce(
    (SELECT nullif(substr(stamp, instr(stamp, ' ') + 1), '') FROM aliases WHERE alias = folder),
    (SELECT substr(alias, 8) FROM aliases WHERE project_id = id AND alias GLOB 'remote:*'),
    ''
);
UPDATE projects SET first_commit = '' WHERE first_commit GLOB 'unknown *';
DELETE FROM meta WHERE key GLOB 'stamp:*';  -- they spelled out folders, also excluded ones

-- What happened ----------------------------------------------------------------------------------

ALTER TABLE transcripts RENAME TO former_transcripts;
CREATE TABLE transcripts (
    path TEXT PRIMARY KEY,
    stamp TEXT NOT NULL DEFAULT '',  -- of the file when it was last read to its end
    reader TEXT NOT NULL DEFAULT '',
    version INTEGER NOT NULL DEFAULT 0,  -- of the reader
    cursor TEXT NOT NULL DEFAULT '',  -- where the next read starts, in the reader's own terms
    seen TEXT NOT NULL,
    problem TEXT NOT NULL DEFAULT ''  -- why it could not be read
) WITHOUT ROWID;
INSERT INTO transcripts (path, cursor, seen)
SELECT path, iif(size, position, ''), seen FROM former_transcripts;
DROP TABLE former_transcripts;
CREATE INDEX transcripts_by_seen ON transcripts (seen);

ALTER TABLE episodes ADD COLUMN action TEXT NOT NULL DEFAULT '';
ALTER TABLE episodes ADD COLUMN detail TEXT;  -- JSON; see Detail in model.py
ALTER TABLE episodes ADD COLUMN project_id INTEGER AS (id >> 32);
ALTER TABLE episodes ADD COLUMN is_turn INTEGER
    AS (kind IN ('prompt', 'reply', 'plan') AND actor != 'subagent' AND NOT retired);

-- These two follow from the episodes.
CREATE TABLE commits (
    episode_id INTEGER NOT NULL,  -- of its message, or of the call that made it
    sha TEXT NOT NULL,  -- as much of it as is known
    subject TEXT NOT NULL
);
CREATE INDEX commits_by_episode ON commits (episode_id);

CREATE TABLE touches (
    episode_id INTEGER NOT NULL,
    path TEXT NOT NULL,
    PRIMARY KEY (episode_id, path)
) WITHOUT ROWID;
CREATE INDEX touches_by_path ON touches (path, episode_id);

CREATE VIEW commits_of_episodes AS
SELECT e.id, json_extract(value, '$[0]'), json_extract(value, '$[1]')
FROM episodes e, json_each(detail, '$.commits');

CREATE TRIGGER derive_from_episode AFTER INSERT ON episodes WHEN new.path != '' OR new.detail NOTNULL
BEGIN
    INSERT INTO commits (episode_id, sha, subject) SELECT * FROM commits_of_episodes WHERE id = new.id;
    INSERT INTO touches (episode_id, path) SELECT new.id, new.path WHERE new.path != '';
END;

CREATE TRIGGER derive_from_episode_again AFTER UPDATE ON episodes BEGIN
    DELETE FROM commits WHERE episode_id = old.id;
    DELETE FROM touches WHERE episode_id = old.id;
    INSERT INTO commits (episode_id, sha, subject) SELECT * FROM commits_of_episodes WHERE id = new.id;
    INSERT INTO touches (episode_id, path) SELECT new.id, new.path WHERE new.path != '';
END;

CREATE TRIGGER drop_derived_from_episode AFTER DELETE ON episodes BEGIN
    DELETE FROM commits WHERE episode_id = old.id;
    DELETE FROM touches WHERE episode_id = old.id;
END;

-- What sessions were told: a row for each item, and one with no ref for the heading.
CREATE TABLE injections (
    id INTEGER PRIMARY KEY,
    session TEXT NOT NULL,  -- its name, since it may not have been captured yet
    project_id INTEGER NOT NULL,
    time TEXT NOT NULL,
    moment TEXT NOT NULL,
    trigger TEXT NOT NULL,
    ref TEXT NOT NULL,
    reason TEXT NOT NULL,
    size INTEGER NOT NULL,
    text TEXT NOT NULL  -- emptied when anything is erased from what it quotes
);
CREATE INDEX injections_by_session ON injections (session);
CREATE INDEX injections_by_ref ON injections (ref);

-- What holds -------------------------------------------------------------------------------------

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

-- Derived ----------------------------------------------------------------------------------------

ALTER TABLE notes ADD COLUMN is_named INTEGER NOT NULL DEFAULT 0;  -- by us, after its text or key

-- Some imported items have longer ids now, and keep their refs. See importers/admission.py.
INSERT INTO meta SELECT 'last_memory_of_format_1', seq FROM sqlite_sequence WHERE name = 'memories';

-- They quoted other people's text as it was. Each session's are made again with its digest.
DELETE FROM cures;
DROP TABLE greetings;
CREATE TABLE greetings (
    project_id INTEGER NOT NULL REFERENCES projects,
    lead TEXT NOT NULL,  -- which session comes first: '', 'branch:NAME' or 'session:NAME'
    client TEXT NOT NULL,  -- whom it is for
    subject TEXT NOT NULL,  -- what its heading names
    offers TEXT NOT NULL,  -- JSON
    banner TEXT NOT NULL,
    zone TEXT NOT NULL,
    expires TEXT NOT NULL,
    PRIMARY KEY (project_id, lead, client)
);
UPDATE projects SET stale = 1;

-- What needs more than the store, such as the vault or transcripts, is left to upgrading.py.
INSERT INTO meta SELECT 'upgrading', '1'
WHERE EXISTS (SELECT 1 FROM projects) OR EXISTS (SELECT 1 FROM events);
