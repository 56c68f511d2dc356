package engine

import (
	"context"
	"slices"

	"hypervigilant/internal/store"
)

// editorFiles is a watcher's end of the lists that editors keep in the store.
type editorFiles struct {
	store *store.Store
	tell  func(paths []string)
	told  []string
}

// update reads nothing unless there are lists.
func (f *editorFiles) update(hasLists bool) {
	var paths []string
	if hasLists {
		paths, _ = f.store.AllOpenFiles() // a file that is left out is only found later
	}
	if !slices.Equal(paths, f.told) {
		f.told = paths
		f.tell(paths)
	}
}

// SetOpen has these files polled as hot ones by whichever process watches the project, for as long as Follow runs.
func (ed *Editor) SetOpen(files []File) {
	var paths []string
	for _, f := range files {
		paths = append(paths, f.Path)
	}
	slices.Sort(paths)
	if before := ed.open.Swap(&paths); !slices.Equal(*before, paths) {
		select {
		case ed.opened <- struct{}{}:
		default:
		}
	}
}

// shareOpenFiles keeps this editor's list up to date until ctx ends.
func (ed *Editor) shareOpenFiles(ctx context.Context, st *store.Store) error {
	list, err := st.NewOpenFiles()
	if err != nil {
		return err
	}
	defer list.Close()
	for {
		if err := list.Set(*ed.open.Load()); err != nil {
			return err
		}
		select {
		case <-ed.opened:
		case <-ctx.Done():
			return list.Set(nil)
		}
	}
}
