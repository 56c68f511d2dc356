package main

import (
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/zeebo/xxh3"
)

// The demo's own names leave a Hypervigilant project in the same folder alone.
const (
	documentName = "PROJECT.md"
	copyName     = ".the-doc.last.md" // the document as it was last seen
	configName   = ".the-doc.toml"
	stateDir     = ".the-doc"
)

var (
	errNotServed = errors.New("is hidden, a link, or no regular file")
	errTooLarge  = errors.New("is too large")
)

//go:embed starter
var starter embed.FS

func defaultWorkspace() (string, error) {
	cache, err := os.UserCacheDir()
	return filepath.Join(cache, "hypervigilant", "the-doc"), err
}

// workspaceKey tells one workspace's address and drafts from another's, and gives no path away.
func workspaceKey(dir string) string { return fmt.Sprintf("%016x", xxh3.HashString(dir)) }

// recoverDocument brings a deleted document back, and reports whether it did.
func recoverDocument(dir string) bool {
	document := filepath.Join(dir, documentName)
	_, err := os.Lstat(document)
	return errors.Is(err, fs.ErrNotExist) && os.Rename(filepath.Join(dir, copyName), document) == nil
}

// prepareWorkspace gives a folder without a document the sample.
func prepareWorkspace(dir string, reset bool) error {
	document := filepath.Join(dir, documentName)
	if _, err := os.Lstat(document); err == nil {
		if !reset {
			return nil
		}
		if err := os.Rename(document, document+time.Now().Format(".20060102-150405.000.bak")); err != nil {
			return err
		}
	}
	// Without the old snapshot, the sample is not sent as an edit of the old document.
	if err := os.RemoveAll(filepath.Join(dir, stateDir)); err != nil {
		return err
	}
	files, _ := fs.Sub(starter, "starter") // it fails only for a malformed name
	// PROJECT.md is copied first; a picture that is already there stays.
	if err := os.CopyFS(dir, files); err != nil && !errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("cannot set the workspace up: %w", err)
	}
	return nil
}

// readInside reads a regular file of up to limit bytes below dir. No part of its name may be hidden or a link.
func readInside(dir, name string, limit int64) ([]byte, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	var checked fs.FileInfo
	walked := "."
	for part := range strings.SplitSeq(name, "/") {
		if part == "" || part[0] == '.' || strings.ContainsAny(part, `\:`) {
			return nil, errNotServed
		}
		walked = filepath.Join(walked, part)
		if checked, err = root.Lstat(walked); err != nil {
			return nil, err
		} else if !checked.IsDir() && !checked.Mode().IsRegular() {
			return nil, errNotServed
		}
	}
	file, err := root.Open(walked)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if opened, err := file.Stat(); err != nil || opened.IsDir() || !os.SameFile(checked, opened) {
		return nil, errNotServed
	}
	data, err := io.ReadAll(io.LimitReader(file, limit+1))
	if int64(len(data)) > limit {
		return nil, errTooLarge
	}
	return data, err
}
