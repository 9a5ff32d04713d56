ALTER TABLE transcripts RENAME TO former_transcripts;
CREATE TABLE transcripts (
    path TEXT PRIMARY KEY,
    stamp TEXT NOT NULL DEFAULT '',  -- of the file when it was last read to its end
    reader TEXT NOT NULL DEFAULT '',
    version INTEGER NOT NULL DEFAULT 0,  -- of the reader that last began at its start
    cursor TEXT NOT NULL DEFAULT '',  -- where the next read starts, in the reader's own terms
    seen TEXT NOT NULL,  -- empty if it was imported by its path, and is not watched
    problem TEXT NOT NULL DEFAULT '',  -- why it could not be read
    postponed TEXT NOT NULL DEFAULT '',  -- until when the worker does not try to read it again
    known INTEGER NOT NULL DEFAULT 0,  -- how many of its records and tool calls the reader knew
    unknown TEXT NOT NULL DEFAULT '{}'  -- JSON: how many it did not, by name
) WITHOUT ROWID;
INSERT INTO transcripts (path, stamp, cursor, seen)
SELECT path, iif(size, size, ''), iif(size, position, ''), seen FROM former_transcripts;
DROP TABLE former_transcripts;
CREATE INDEX transcripts_by_seen ON transcripts (seen);
CREATE INDEX transcripts_by_version ON transcripts (reader, version);

-- Whether its project was given, by `--project` or by another store, and not found by its folder.
ALTER TABLE sessions ADD COLUMN is_placed INTEGER NOT NULL DEFAULT 0;
UPDATE sessions SET is_placed = (folder, project_id) NOT IN (SELECT alias, project_id FROM aliases);
