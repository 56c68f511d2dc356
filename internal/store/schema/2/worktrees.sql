-- A project has a list of worktrees. The one it had is the watched one if it has a snapshot.
UPDATE settings SET key = 'worktrees', value = json_array(json_set(value, '$.watched',
    json(iif(EXISTS (SELECT 1 FROM snapshot_rules WHERE scope = settings.value ->> 'branch'), 'true', 'false'))))
WHERE key = 'worktree' AND json_valid(value);
