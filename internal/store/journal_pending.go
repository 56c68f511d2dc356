package store

import "database/sql"

// PendingWrites has the turn of each write that a route has made under root since it last took a job:
// those of the turn under way, and of the attempts before it that were cut short.
func (s *Store) PendingWrites(route, root string) (turns []int64, err error) {
	return collect(s.db, func(rows *sql.Rows) (turn int64, err error) {
		err = rows.Scan(&turn)
		return turn, err
	}, `SELECT turn FROM writes WHERE kind = 'agent' AND stage = 'done' AND NOT undone AND route = ?1 AND root = ?2
		AND turn > coalesce((SELECT id FROM turns WHERE route = ?1 AND outcome IN (?3, ?4, ?5) ORDER BY id DESC LIMIT 1), 0)
		AND turn IN (SELECT id FROM turns) ORDER BY id`, route, root, Delivered, Stopped, Unread)
}
