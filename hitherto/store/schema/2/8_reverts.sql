-- The episodes whose work was reverted. Made with each digest.
CREATE TABLE reverts (
    ref TEXT PRIMARY KEY,
    session_id INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    time TEXT NOT NULL,  -- of the revert, as are the other two
    by_ref TEXT NOT NULL,  -- its prompt or its call; empty if only git knows of it
    sha TEXT NOT NULL  -- empty if it was no commit
) WITHOUT ROWID;
CREATE INDEX reverts_by_session ON reverts (session_id);
