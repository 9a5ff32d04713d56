-- Times are UTC text (see clock.py). Absent text is '', so that NULL always means "none yet".

CREATE TABLE meta (
    key TEXT PRIMARY KEY,
    value TEXT NOT NULL
) WITHOUT ROWID;

-- Projects ---------------------------------------------------------------------------------------

CREATE TABLE projects (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,  -- names its vault folder; never changes
    name TEXT NOT NULL,
    folder TEXT NOT NULL,  -- its main work tree, as last seen
    first_commit TEXT NOT NULL DEFAULT '',  -- tells a moved repository from another one
    stale INTEGER NOT NULL DEFAULT 0  -- its views need rendering
);

CREATE TABLE aliases (
    alias TEXT PRIMARY KEY,  -- a folder, or 'remote:' and a normalised remote
    project_id INTEGER NOT NULL REFERENCES projects,
    stamp TEXT NOT NULL  -- of the repository that was there; see checkout.py
) WITHOUT ROWID;

-- What happened ----------------------------------------------------------------------------------

CREATE TABLE transcripts (
    path TEXT PRIMARY KEY,
    position INTEGER NOT NULL DEFAULT 0,  -- where the next read starts
    size INTEGER NOT NULL DEFAULT 0,  -- any other size is news
    seen TEXT NOT NULL
) WITHOUT ROWID;
CREATE INDEX transcripts_by_seen ON transcripts (seen);

CREATE TABLE sessions (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,  -- the client's session id
    project_id INTEGER NOT NULL REFERENCES projects,
    client TEXT NOT NULL,  -- 'git' is no session: it holds a project's commits
    folder TEXT NOT NULL,  -- the top of its work tree; episodes' paths are relative to it
    machine TEXT NOT NULL DEFAULT '',  -- where it ran, if only its summary is here
    scripted INTEGER NOT NULL DEFAULT 0,
    started TEXT NOT NULL DEFAULT '',
    ended TEXT NOT NULL DEFAULT '',
    branch TEXT NOT NULL DEFAULT '',
    title TEXT NOT NULL DEFAULT '',
    custom_title TEXT NOT NULL DEFAULT '',
    pull_request TEXT NOT NULL DEFAULT '',
    interrupted TEXT NOT NULL DEFAULT '',
    digest TEXT,  -- JSON, rebuilt from the episodes whenever NULL
    substance INTEGER NOT NULL DEFAULT 0,  -- from the digest: 0 nothing, 1 talk, 2 work
    summary TEXT,  -- by the optional model; NULL until it has read the session as it is now
    UNIQUE (name, client, project_id)
);
CREATE INDEX sessions_by_end ON sessions (project_id, ended);
CREATE INDEX sessions_by_branch ON sessions (project_id, branch, substance, ended);
CREATE INDEX sessions_undigested ON sessions (project_id) WHERE digest IS NULL;

CREATE TABLE episodes (
    id INTEGER PRIMARY KEY,  -- project × 2³² + sequence, so a range selects a project
    ref TEXT NOT NULL UNIQUE,
    record_id TEXT NOT NULL,
    session_id INTEGER NOT NULL REFERENCES sessions,
    time TEXT NOT NULL,
    kind TEXT NOT NULL,
    actor TEXT NOT NULL,
    via TEXT NOT NULL,
    outcome TEXT NOT NULL,
    retired INTEGER NOT NULL DEFAULT 0,
    words INTEGER NOT NULL,
    branch TEXT NOT NULL,
    path TEXT NOT NULL,
    text TEXT NOT NULL,
    output TEXT NOT NULL
);
CREATE INDEX episodes_by_session ON episodes (session_id);

-- What holds -------------------------------------------------------------------------------------

CREATE TABLE memories (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    ref TEXT NOT NULL UNIQUE,
    project_id INTEGER REFERENCES projects,  -- NULL is global
    key TEXT,
    kind TEXT NOT NULL,
    tags TEXT NOT NULL DEFAULT '[]',
    importance REAL NOT NULL DEFAULT 0.5,
    adjustment REAL NOT NULL DEFAULT 0,  -- the part of its importance that outcomes added
    confidence REAL NOT NULL DEFAULT 1,  -- below 1 if it was read from prompts, and never confirmed
    pinned INTEGER NOT NULL DEFAULT 0,
    expires TEXT,
    standing TEXT NOT NULL DEFAULT '',  -- 'candidate', 'stale' or 'retired', whatever its spans say
    standing_since TEXT NOT NULL DEFAULT '',
    decided_by TEXT NOT NULL DEFAULT '',  -- who last stated it or set its standing
    uses INTEGER NOT NULL DEFAULT 0,
    -- The rest follows from the above, its spans and its links. See memories/timeline.py.
    state TEXT NOT NULL DEFAULT '',
    version INTEGER NOT NULL DEFAULT 0,  -- the one that is shown
    valid_from TEXT NOT NULL DEFAULT '',
    valid_until TEXT,
    due TEXT  -- when time alone will change them
);
CREATE UNIQUE INDEX memories_by_key ON memories (key, ifnull(project_id, 0));
CREATE INDEX memories_by_scope ON memories (project_id, state);
CREATE INDEX memories_by_due ON memories (due) WHERE due IS NOT NULL;

CREATE TABLE versions (
    id INTEGER PRIMARY KEY,
    memory_id INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    version INTEGER NOT NULL,
    author TEXT NOT NULL,
    recorded TEXT NOT NULL,
    fingerprint TEXT NOT NULL,  -- equal for the same statement
    text TEXT NOT NULL,
    UNIQUE (memory_id, version)
);
CREATE INDEX versions_by_fingerprint ON versions (fingerprint);

-- One row for each time that a version was stated, and how long that held.
CREATE TABLE spans (
    id INTEGER PRIMARY KEY,
    version_id INTEGER NOT NULL REFERENCES versions ON DELETE CASCADE,
    valid_from TEXT NOT NULL,
    valid_until TEXT,
    ended_by TEXT  -- a memory's ref
);
CREATE INDEX spans_by_version ON spans (version_id);

CREATE VIEW shown_memories AS
SELECT m.*, v.id AS version_id, v.author, v.recorded, v.text
FROM memories m JOIN versions v ON v.memory_id = m.id AND v.version = m.version;

CREATE TABLE links (
    source TEXT NOT NULL,  -- a ref
    relation TEXT NOT NULL,
    target TEXT NOT NULL,  -- a ref, or 'session:', 'file:' or 'name:' and what it names
    PRIMARY KEY (source, relation, target)
) WITHOUT ROWID;
CREATE INDEX links_by_target ON links (target, relation);

CREATE TABLE events (
    id INTEGER PRIMARY KEY AUTOINCREMENT,  -- the cursor
    time TEXT NOT NULL,
    project_id INTEGER REFERENCES projects,
    type TEXT NOT NULL,
    author TEXT NOT NULL,
    ref TEXT NOT NULL,
    text TEXT NOT NULL  -- what was posted; never a memory's text
);
CREATE INDEX events_by_ref ON events (ref, time);

CREATE TABLE tombstones (
    hash TEXT PRIMARY KEY,  -- of a ref or a statement that must never come back
    -- Only for a statement, so that it can be found inside other text. See tombstones.py.
    words INTEGER,
    bucket INTEGER,
    time TEXT
) WITHOUT ROWID;
CREATE INDEX tombstones_of_statements ON tombstones (words) WHERE words IS NOT NULL;

-- What the agents did ----------------------------------------------------------------------------

CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    agent TEXT NOT NULL,  -- or 'upkeep'
    time TEXT NOT NULL,  -- shared by the agents that were started together
    error TEXT NOT NULL
);

-- Each change, with what its memory was before. Like an event, it holds no text.
CREATE TABLE changes (
    id INTEGER PRIMARY KEY,
    run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    action TEXT NOT NULL,
    ref TEXT NOT NULL REFERENCES memories (ref) ON DELETE CASCADE,
    version INTEGER NOT NULL,  -- 0 if the change made the memory
    standing TEXT NOT NULL,
    adjustment REAL NOT NULL,
    event_id INTEGER NOT NULL,  -- the last one that the change logged
    fingerprint TEXT NOT NULL,  -- of the change; one that was undone is not made again
    undone INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX changes_by_run ON changes (run_id);
CREATE INDEX changes_by_ref ON changes (ref);

-- What is elsewhere too --------------------------------------------------------------------------

-- An item is a memory's ref or 'session:CLIENT:NAME'; in Mem0 also a tool call's ref.
CREATE TABLE synced (
    item TEXT PRIMARY KEY,
    checksum TEXT NOT NULL,  -- of what it was then; any other is a change made here
    history TEXT NOT NULL  -- the ids of all the changes that a memory has had, on any machine
) WITHOUT ROWID;

CREATE TABLE mirrored (
    item TEXT PRIMARY KEY,
    checksum TEXT NOT NULL,
    mem0_id TEXT NOT NULL  -- empty from just before it is sent until Mem0 has confirmed it
) WITHOUT ROWID;

-- Derived ----------------------------------------------------------------------------------------

-- The rowid is an episode's id or, below 2³², a version's.
CREATE VIRTUAL TABLE search USING fts5 (
    focus, context, tokenize = 'porter unicode61 remove_diacritics 2'
);

-- The vectors of a row of the index, one for each piece of its text. See search/vectors.py.
CREATE TABLE vectors (
    id INTEGER PRIMARY KEY,
    data BLOB NOT NULL
);

CREATE TRIGGER unindex_episode AFTER DELETE ON episodes BEGIN
    DELETE FROM search WHERE rowid = old.id;
    DELETE FROM vectors WHERE id = old.id;
END;

CREATE TRIGGER unindex_version AFTER DELETE ON versions BEGIN
    DELETE FROM search WHERE rowid = old.id;
    DELETE FROM vectors WHERE id = old.id;
END;

CREATE TABLE cures (
    session_id INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    signature TEXT NOT NULL,
    error TEXT NOT NULL,  -- the line that the signature was made from
    ref TEXT NOT NULL,  -- of the failure
    time TEXT NOT NULL,
    programs TEXT NOT NULL,
    files TEXT NOT NULL,  -- the names of those edited, if edits were the whole cure
    text TEXT NOT NULL
);
CREATE INDEX cures_by_signature ON cures (signature);
CREATE INDEX cures_by_session ON cures (session_id);

CREATE TABLE greetings (
    project_id INTEGER NOT NULL REFERENCES projects,
    lead TEXT NOT NULL,  -- which session comes first: '', 'branch:NAME' or 'session:NAME'
    client TEXT NOT NULL,  -- whom it is for
    text TEXT NOT NULL,
    banner TEXT NOT NULL,
    zone TEXT NOT NULL,
    expires TEXT NOT NULL,
    PRIMARY KEY (project_id, lead, client)
);

CREATE TABLE notes (
    path TEXT PRIMARY KEY,  -- a file in the vault
    ref TEXT UNIQUE,
    stamp TEXT NOT NULL,  -- its time and size when last read or written
    fields TEXT NOT NULL,  -- JSON: a hash of each field as it was then
    problem TEXT NOT NULL
) WITHOUT ROWID;

-- The front matter that a user added to a note, kept while the note is out of the vault.
CREATE TABLE note_extras (
    ref TEXT PRIMARY KEY REFERENCES memories (ref) ON DELETE CASCADE,
    header TEXT NOT NULL
) WITHOUT ROWID;
