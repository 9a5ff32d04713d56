ALTER TABLE notes ADD COLUMN is_named INTEGER NOT NULL DEFAULT 0;  -- by us, after its text or key

-- Some imported items have longer ids now, and keep their refs. See importers/admission.py.
INSERT INTO meta SELECT 'last_memory_of_format_1', seq FROM sqlite_sequence WHERE name = 'memories';

-- They quoted other people's text as it was. Each session's are made again with its digest.
DELETE FROM cures;
ALTER TABLE cures ADD COLUMN commands TEXT NOT NULL DEFAULT '';  -- one on each line
ALTER TABLE cures ADD COLUMN is_guess INTEGER NOT NULL DEFAULT 0;  -- nothing ties it to the error
ALTER TABLE cures ADD COLUMN pitfall TEXT NOT NULL DEFAULT '';  -- the key of the error's finding
ALTER TABLE cures ADD COLUMN tombstone TEXT NOT NULL DEFAULT '';  -- the hash that its purge leaves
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
