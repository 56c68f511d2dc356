package store

import (
	"cmp"
	"context"
	"time"

	"hypervigilant/internal/clock"
)

// Watch calls changed once it is watching, and then after each transaction of any process, until ctx ends.
func (s *Store) Watch(ctx context.Context, every time.Duration, changed func()) error {
	conn, err := s.db.Conn(ctx) // each connection counts for itself
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	for seen := int64(-1); ; {
		var version int64
		if err := conn.QueryRowContext(ctx, "PRAGMA data_version").Scan(&version); err != nil {
			return err
		}
		if version != seen {
			seen = version
			changed()
		}
		if err := cmp.Or(s.CheckInPlace(), clock.Sleep(ctx, time.Now().Add(every), nil)); err != nil {
			return err
		}
	}
}
