package store

import (
	"errors"
	"testing"
)

func TestTheOneWorktreeOfFormat1BecomesAList(t *testing.T) {
	const record = `{"source":"/a","top":"/b","prefix":"sub/","branch":"bot/x","base":"abc","owed":["sub/a.md"],"owed_message":"Fix"`
	for scope, want := range map[string]string{
		"bot/x": "[" + record + `,"watched":true}]`,
		"":      "[" + record + `,"watched":false}]`,
	} {
		s, err := connect(t.TempDir(), "file:")
		if err != nil {
			t.Fatal(err)
		}
		s.db.SetMaxOpenConns(1)
		err = errors.Join(s.migrate(0, 1), s.SetSetting("worktree", record+"}"),
			s.Update(func(tx *Tx) error { return tx.run("INSERT INTO snapshot_rules VALUES (?, x'00')", scope) }), s.migrate(1, 2))
		got, readErr := s.Setting("worktrees")
		if err = errors.Join(err, readErr, s.Close()); err != nil || got != want {
			t.Errorf("with a snapshot of %q: got %s, %v", scope, got, err)
		}
	}
}
