package intake

import (
	"context"
	"errors"
	"fmt"

	"hypervigilant/deliver"
	"hypervigilant/internal/change"
	"hypervigilant/internal/store"
)

// AdoptWrites puts the agent's writes into the snapshot, so that they do not come back to it as changes.
func (s *Saves) AdoptWrites(ctx context.Context) error {
	return s.Store.Locked(ctx, store.WritesLock, func() error { return s.adoptWrites(ctx) })
}

// adoptWrites needs store.WritesLock.
func (s *Saves) adoptWrites(ctx context.Context) error {
	// Recovering changes files, which a run on a throwaway store must not do.
	if !s.Store.IsScratch() {
		if err := s.folder.Guard.Recover(); err != nil {
			return err
		}
	}
	writes, err := s.Store.UnseenWrites(s.folder.Root)
	if err != nil {
		return err
	}
	for _, w := range writes {
		if err := s.adopt(ctx, w); err != nil {
			return fmt.Errorf("record the agent's write to %s: %w", w.Path, err)
		}
	}
	return nil
}

// adopt also queues whatever the person had saved before the write, which would otherwise vanish under it.
func (s *Saves) adopt(ctx context.Context, w store.Write) error {
	seen := func(tx *store.Tx) error { return tx.MarkSeen(w.ID) }
	if selected, _ := s.folder.Selection.Selects(w.Path); !selected || s.isOversized(w.Before) || s.isOversized(w.After) {
		return s.Store.Update(seen)
	}
	recorded, err := s.tree.Recorded(w.Path)
	if err != nil {
		return err
	}
	saved, err := s.savedBefore(ctx, w, recorded)
	if err != nil {
		return err
	}
	s.batcher.NotTyped(w.Path)
	return s.advance(ctx, ownBatch([]change.Change{{Path: w.Path, Old: recorded, New: w.After}}), func(tx *store.Tx) error {
		return errors.Join(seen(tx), deliver.Enqueue(tx, s.Config, store.Job{Trigger: store.Save, Changes: saved}))
	})
}

// savedBefore leaves out what came with the worktree's move to a commit: that was delivered as the commit.
func (s *Saves) savedBefore(ctx context.Context, w store.Write, recorded *change.Version) ([]change.Change, error) {
	if change.Same(recorded, w.Before) {
		return nil, nil
	}
	if s.folder.Branch != "" {
		cursor, err := s.Store.Setting(s.folder.cursorKey())
		if err != nil {
			return nil, err
		}
		if brought, err := s.folder.Repo.Brought(ctx, cursor, w.Path, w.Before); brought || err != nil {
			return nil, err
		}
	}
	return []change.Change{{Path: w.Path, Old: recorded, New: w.Before}}, nil
}

func (s *Saves) isOversized(v *change.Version) bool {
	return v != nil && v.Size > s.Config.MaxFileSizeBytes
}
