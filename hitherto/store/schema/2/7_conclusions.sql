-- What a stretch of one task, or a commit, settled. Made from the episodes with each digest.
CREATE TABLE conclusions (
    id INTEGER PRIMARY KEY,  -- project × 2³² + sequence, like an episode's
    session_id INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    -- 'commit', or 'change' if it gives no reason; 'ruling', or 'explanation' if the user made none
    kind TEXT NOT NULL,
    ref TEXT NOT NULL,  -- of the last episode that it quotes
    refs TEXT NOT NULL,  -- of all that it quotes, with spaces
    time TEXT NOT NULL,
    files TEXT NOT NULL,  -- one on each line
    terms TEXT NOT NULL,  -- the stems that it is found by, with spaces
    text TEXT NOT NULL  -- as the model is told it
);
CREATE INDEX conclusions_by_session ON conclusions (session_id);

CREATE VIRTUAL TABLE conclusion_terms USING fts5 (
    terms, content = conclusions, content_rowid = id, detail = none, columnsize = 0, tokenize = ascii
);

CREATE TRIGGER index_conclusion AFTER INSERT ON conclusions BEGIN
    INSERT INTO conclusion_terms (rowid, terms) VALUES (new.id, new.terms);
END;

CREATE TRIGGER unindex_conclusion AFTER DELETE ON conclusions BEGIN
    INSERT INTO conclusion_terms (conclusion_terms, rowid, terms) VALUES ('delete', old.id, old.terms);
END;

-- They go at once with what they may quote, and the next digest makes the rest again.
CREATE TRIGGER unconclude_deleted AFTER DELETE ON episodes BEGIN
    DELETE FROM conclusions WHERE session_id = old.session_id;
END;

CREATE TRIGGER unconclude_changed AFTER UPDATE ON episodes
WHEN (new.id, new.text, new.retired) != (old.id, old.text, old.retired) BEGIN
    DELETE FROM conclusions WHERE session_id = old.session_id;
    UPDATE sessions SET digest = NULL WHERE id = old.session_id;
END;
