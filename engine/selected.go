package engine

import (
	"context"

	"hypervigilant/internal/store"
	"hypervigilant/snapshot"
)

// CountSelected stores nothing: the baseline is for the first watch or scan to take.
func (e *Engine) CountSelected(ctx context.Context) (files int, err error) {
	p := e.Project()
	err = e.reading(ctx, func(st *store.Store) error {
		tree, err := snapshot.Open(st, snapshot.Options{
			Root: p.Root, Selection: p.Selection(p.Root), MaxFileSize: p.Config.MaxFileSizeBytes,
			Network: p.Network, ReadOnly: true, Events: e.emit,
		})
		if err != nil {
			return err
		}
		defer e.progress("Counting files")()
		err = tree.Sweep(ctx)
		files = tree.Summary().Files()
		return err
	})
	return files, err
}
