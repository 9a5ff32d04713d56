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
