ALTER TABLE episodes ADD COLUMN action TEXT NOT NULL DEFAULT '';
ALTER TABLE episodes ADD COLUMN detail TEXT;  -- JSON; see Detail in model.py
ALTER TABLE episodes ADD COLUMN project_id INTEGER AS (id >> 32);
ALTER TABLE episodes ADD COLUMN undone INTEGER AS (ifnull(json_extract(detail, '$.undone'), 0));
ALTER TABLE episodes ADD COLUMN is_turn INTEGER
    AS (kind IN ('prompt', 'reply', 'plan') AND actor != 'subagent' AND NOT (retired OR undone));
CREATE INDEX prompts_by_opening ON episodes (substr(text, 1, 40)) WHERE kind = 'prompt';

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

CREATE VIEW touches_of_episodes AS
SELECT e.id, value
FROM episodes e, json_each(json_insert(ifnull(json_extract(detail, '$.files'), '[]'), '$[#]', e.path))
WHERE value != '';

CREATE TRIGGER derive_from_episode AFTER INSERT ON episodes WHEN new.path != '' OR new.detail NOTNULL
BEGIN
    INSERT INTO commits (episode_id, sha, subject) SELECT * FROM commits_of_episodes WHERE id = new.id;
    INSERT INTO touches SELECT DISTINCT * FROM touches_of_episodes WHERE id = new.id;
END;

CREATE TRIGGER derive_from_episode_again AFTER UPDATE ON episodes BEGIN
    DELETE FROM commits WHERE episode_id = old.id;
    DELETE FROM touches WHERE episode_id = old.id;
    INSERT INTO commits (episode_id, sha, subject) SELECT * FROM commits_of_episodes WHERE id = new.id;
    INSERT INTO touches SELECT DISTINCT * FROM touches_of_episodes WHERE id = new.id;
END;

CREATE TRIGGER drop_derived_from_episode AFTER DELETE ON episodes BEGIN
    DELETE FROM commits WHERE episode_id = old.id;
    DELETE FROM touches WHERE episode_id = old.id;
END;
