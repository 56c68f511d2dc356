package guard

import (
	"context"
	"errors"
	"strings"
	"unicode"
)

var (
	errLocked  = errors.New("is read-only on disk; describe the change in your reply")
	errBadName = errors.New("a new file's name cannot hold control characters; choose a plain one")
)

// target is a file that may be written.
type target struct {
	*document
	path       string
	newFolders int
}

// target applies every rule that a path alone decides, and reads the file.
func (v *view) target(ctx context.Context, given string, mayCreate bool) (*target, error) {
	at, err := v.locate(ctx, given)
	if err != nil {
		return nil, err
	}
	defer at.dir.close()
	if err := v.guard.protected(ctx, at.path); err != nil {
		return nil, about(at.path, err)
	}
	if at.isLocked() {
		return nil, about(at.path, errLocked)
	}
	if at.missing == 0 || !mayCreate {
		doc, err := v.guard.load(at)
		return &target{document: doc, path: at.path}, err
	}
	if strings.ContainsFunc(at.path, unicode.IsControl) {
		return nil, about(at.path, errBadName)
	}
	if strings.HasSuffix(given, "/") {
		return nil, about(given, errors.New("names a folder; give the path of a file"))
	}
	return &target{document: &document{}, path: at.path, newFolders: at.missing - 1}, nil
}

// isLocked respects a mode that a rename would get around.
func (at *location) isLocked() bool {
	if at.entry == nil {
		return false
	}
	info, err := at.entry.Info()
	return err == nil && info.Mode()&0o222 == 0
}
