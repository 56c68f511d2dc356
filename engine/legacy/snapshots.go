package legacy

import (
	"crypto/sha256"
	"encoding/hex"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/zeebo/xxh3"

	"hypervigilant/internal/change"
	"hypervigilant/internal/drive"
	"hypervigilant/internal/store"
)

func (s Source) importSnapshots(tx *store.Tx, old *state, scope, root string) error {
	for path, snap := range old.Snapshots {
		// The old program stored secret files too; they stay out.
		if selected, _ := s.Selection.Selects(path); !selected || snap.SHA256 == "" {
			continue
		}
		if err := tx.PutSnapshot(scope, path, s.version(snap, root, path)); err != nil {
			return err
		}
	}
	if !old.KnowsBinaries {
		if err := s.baselineBinaries(tx, old, scope, root); err != nil {
			return err
		}
	}
	// Even with no file in it this is a snapshot: what is there now was added since.
	return tx.SetSnapshotRules(scope, []byte("{}"))
}

// version rebuilds what was delivered: from the stored text if that is exact,
// else from the file if that is unchanged, else as nearly as it is known.
func (s Source) version(snap snapshot, root, path string) *change.Version {
	stored := []byte(snap.Content)
	if snap.matches(stored) {
		return change.NewVersion(stored)
	}
	if data, ok := s.readFile(root, path); ok && snap.matches(data) {
		return change.NewVersion(data)
	}
	if snap.Kind == "binary" {
		return &change.Version{Hash: xxh3.HashString128(snap.SHA256), Size: snap.Size, Binary: true}
	}
	return change.NewVersion(stored)
}

func (snap snapshot) matches(data []byte) bool {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:]) == snap.SHA256
}

// baselineBinaries serves a state from before binary files were watched: they are no additions.
func (s Source) baselineBinaries(tx *store.Tx, old *state, scope, root string) error {
	return fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() && path != "." && !s.Selection.Enters(path) {
			return fs.SkipDir
		}
		_, known := old.Snapshots[path]
		if selected, _ := s.Selection.Selects(path); known || !selected {
			return nil
		}
		if data, ok := s.readFile(root, path); ok && change.IsBinary(data) {
			return tx.PutSnapshot(scope, path, change.NewVersion(data))
		}
		return nil
	})
}

// readFile reads only what the scanner would: a regular file within the size limit.
func (s Source) readFile(root, path string) (data []byte, ok bool) {
	name := filepath.Join(root, path)
	if info, err := os.Lstat(name); err != nil || !drive.IsRegular(info) || info.Size() > s.Config.MaxFileSizeBytes {
		return nil, false
	}
	data, err := os.ReadFile(name)
	return data, err == nil
}
