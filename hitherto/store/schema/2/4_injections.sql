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
    is_read INTEGER NOT NULL DEFAULT 0,  -- the model went on to read its record
    text TEXT NOT NULL  -- emptied when anything is erased from what it quotes
);
CREATE INDEX injections_by_session ON injections (session);
CREATE INDEX injections_by_project ON injections (project_id, session);
CREATE INDEX injections_by_ref ON injections (ref);

CREATE TABLE mutes (
    ref TEXT PRIMARY KEY  -- of a memory or an episode that is never injected
) WITHOUT ROWID;
