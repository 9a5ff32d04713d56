-- Format 2. conversions.py does the rest.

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

ALTER TABLE transcripts ADD COLUMN problem TEXT NOT NULL DEFAULT '';  -- why it could not be read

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

-- Derived ----------------------------------------------------------------------------------------

ALTER TABLE notes ADD COLUMN is_named INTEGER NOT NULL DEFAULT 0;  -- by us, after its text or key

-- Some imported items have longer ids now, and keep their refs. See importers/admission.py.
INSERT INTO meta SELECT 'last_memory_of_format_1', seq FROM sqlite_sequence WHERE name = 'memories';

-- They quoted other people's text as it was. Each session's are made again with its digest.
DELETE FROM cures;
DELETE FROM greetings;
UPDATE projects SET stale = 1;

-- What needs more than the store, such as the vault or transcripts, is left to upgrading.py.
INSERT INTO meta SELECT 'upgrading', '1'
WHERE EXISTS (SELECT 1 FROM projects) OR EXISTS (SELECT 1 FROM events);
