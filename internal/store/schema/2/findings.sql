-- Saves, commits and reviews share their findings. Before, each review had a scope of its own.
ALTER TABLE findings RENAME TO scoped_findings;

-- A row is replaced when it changes, so rowid orders them by their last change.
CREATE TABLE findings (
    id      TEXT NOT NULL UNIQUE,
    state   TEXT NOT NULL,
    watched INTEGER NOT NULL, -- a save or a commit raised it, and not only reviews
    body    TEXT NOT NULL     -- store.Finding as JSON
);

CREATE INDEX findings_by_state ON findings (state, watched);

-- Of the rows that share an id, a dismissed one counts first and then an open one.
-- The history knows when each was first reported. Its branch is unknown, which '' stands for.
INSERT INTO findings
WITH ranked AS (
    SELECT *, rowid AS age, row_number() OVER (PARTITION BY id ORDER BY state = 'dismissed' DESC, state = 'open' DESC, scope) AS rank
    FROM scoped_findings
), scopes AS (
    SELECT id, max(scope = '') AS watched, json_group_object(scope, state) FILTER (WHERE scope != '') AS reviews
    FROM scoped_findings GROUP BY id
), reports AS (
    SELECT reported.value ->> 'id' AS id, min(started) AS started, commit_hash
    FROM turns, json_each(turns.findings) AS reported GROUP BY 1
)
SELECT id, state, watched, json_object(
    'id', id, 'path', path, 'line', line, 'severity', severity, 'message', message, 'state', state,
    'time', strftime('%Y-%m-%dT%H:%M:%SZ', started / 1000, 'unixepoch'), 'commit', commit_hash, 'route', route,
    'why', why, 'told', json(told), 'watched', json(iif(watched, 'true', 'false')), 'reviews', json(reviews),
    'branches', json_array(''),
    'places', json_array(json_object('path', path, 'line', line, 'lines', 1, 'file', version, 'text', anchor, 'unique', json('true'))))
FROM ranked JOIN scopes USING (id) LEFT JOIN reports USING (id)
WHERE rank = 1 ORDER BY age;

DROP TABLE scoped_findings;
