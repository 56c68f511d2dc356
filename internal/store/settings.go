package store

import "time"

const (
	selectSetting = "SELECT value FROM settings WHERE key = ?"
	lastErrorKey  = "last_error"
)

// Setting returns a stored value, or "" when there is none.
func (s *Store) Setting(key string) (string, error) { return single[string](s.db, selectSetting, key) }

// Setting returns a stored value, or "" when there is none.
func (tx *Tx) Setting(key string) (string, error) { return single[string](tx, selectSetting, key) }

// SetSetting stores a value; "" removes it.
func (tx *Tx) SetSetting(key, value string) error {
	if value == "" {
		return tx.run("DELETE FROM settings WHERE key = ?", key)
	}
	return tx.run("INSERT INTO settings VALUES (?1, ?2) ON CONFLICT DO UPDATE SET value = ?2 WHERE value != ?2", key, value)
}

// SetSetting stores a value in a transaction of its own.
func (s *Store) SetSetting(key, value string) error {
	return s.Update(func(tx *Tx) error { return tx.SetSetting(key, value) })
}

// SetLastError records the latest reason why changes waited, with its time.
func (s *Store) SetLastError(text string) error {
	return s.SetSetting(lastErrorKey, time.Now().Format(time.DateTime)+" "+text)
}

// LastError returns what SetLastError recorded.
func (s *Store) LastError() (string, error) { return s.Setting(lastErrorKey) }
