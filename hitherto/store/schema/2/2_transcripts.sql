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
