package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/zeebo/xxh3"

	"hypervigilant/demo/internal/patch"
	"hypervigilant/internal/store"
)

const (
	maxDocument = 256 << 10
	rereadEvery = 200 * time.Millisecond
	bom         = "\uFEFF"
)

var (
	errStale   = errors.New("the file has changed since this draft began")
	errNotText = errors.New("is not UTF-8 text")
)

// version is the document as the page gets it. It is never changed once it is published.
type version struct {
	Serial   int64  `json:"serial"`            // orders versions, also across a restart
	Revision string `json:"revision"`          // of the file's bytes
	Text     string `json:"text"`              // as a textarea holds it: \n, and no byte-order mark
	Problem  string `json:"problem,omitempty"` // why the file cannot be read; the rest is then its last good state
	Missing  bool   `json:"missing"`           // the one problem that a save cures

	marks marks
	raw   string
}

// locker keeps the agent from writing until unlock is called.
type locker func(context.Context) (unlock func(), err error)

func noLock(context.Context) (func(), error) { return func() {}, nil }

// document is PROJECT.md, which the page, the agent and any other editor may write.
type document struct {
	dir     string
	changed func()
	savable chan struct{}

	mu      sync.Mutex
	lock    locker
	current *version
	byAgent string // the revision that the agent wrote last
}

func newDocument(dir string, changed func()) *document {
	d := &document{dir: dir, changed: changed, savable: make(chan struct{}), current: &version{}}
	d.reread()
	return d
}

func (d *document) path() string { return filepath.Join(d.dir, documentName) }

// allowSaves lets saves through, each under lock. Until then they wait.
func (d *document) allowSaves(lock locker) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.lock == nil {
		close(d.savable)
	}
	d.lock = lock
}

// follow picks up what other programs write.
func (d *document) follow(ctx context.Context) {
	for ; ctx.Err() == nil; time.Sleep(rereadEvery) {
		d.latest()
	}
}

func (d *document) latest() *version {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.reread()
}

// markRevised notes where the agent's patch has changed the file.
func (d *document) markRevised(added, removed []patch.Line) {
	d.mu.Lock()
	defer d.mu.Unlock()
	next := *d.reread()
	d.byAgent, next.marks = next.Revision, next.marks.with(next.Text, added, removed)
	d.publish(next)
}

// isTheAgents reports whether the file is as the agent left it.
func (d *document) isTheAgents() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.reread().Revision == d.byAgent
}

// save replaces the file, unless it has moved on from revision. Either way it returns the file as it then is.
func (d *document) save(ctx context.Context, text, revision string) (*version, error) {
	select {
	case <-d.savable:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	d.mu.Lock()
	lock := d.lock
	d.mu.Unlock()
	unlock, err := lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()

	d.mu.Lock()
	defer d.mu.Unlock()
	old := d.reread()
	if old.Revision != revision || old.Problem != "" && !old.Missing {
		return old, errStale
	}
	raw := encodeLike(old.raw, plain(text))
	if len(raw) > maxDocument {
		return old, errTooLarge
	}
	if err := d.write(documentName, raw); err != nil {
		return old, err
	}
	return d.publish(newVersion(raw)), nil
}

// reread publishes the file if it has changed. The caller holds mu.
func (d *document) reread() *version {
	data, err := readInside(d.dir, documentName, maxDocument)
	if err == nil && !utf8.Valid(data) {
		err = errNotText
	}
	next := *d.current
	next.Problem, next.Missing = describe(err), errors.Is(err, fs.ErrNotExist)
	if err == nil && (next.Revision == "" || string(data) != next.raw) {
		next = newVersion(string(data))
		next.marks = d.current.marks.follow(d.current.Text, next.Text)
	} else if next.Problem == d.current.Problem {
		return d.current
	}
	return d.publish(next)
}

func (d *document) publish(next version) *version {
	next.Serial = max(time.Now().UnixMicro(), d.current.Serial+1)
	if next.Problem == "" && (next.Revision != d.current.Revision || d.current.Missing) {
		_ = d.write(copyName, next.raw) // a folder that takes no copy can still be read
	}
	d.current = &next
	d.changed()
	return d.current
}

func newVersion(raw string) version {
	return version{Revision: fmt.Sprintf("%x", xxh3.HashString128(raw).Bytes()), Text: plain(raw), raw: raw}
}

// describe words a failure for the page, which is told no path.
func describe(err error) string {
	switch {
	case err == nil:
		return ""
	case errors.Is(err, errTooLarge):
		return documentName + " is larger than 256 KiB."
	case errors.Is(err, errNotText):
		return documentName + " is not UTF-8 text."
	case errors.Is(err, fs.ErrNotExist):
		return documentName + " has been deleted. Save to write it again."
	}
	return documentName + " is a link, or unreadable."
}

func plain(raw string) string {
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(raw, bom))
}

// encodeLike gives text the line endings and the byte-order mark of the file that it replaces.
func encodeLike(old, text string) string {
	if strings.Contains(old, "\r\n") {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if strings.HasPrefix(old, bom) {
		text = bom + text
	}
	return text
}

// write gives a file of the folder the document's mode. It goes by rename, so that nobody reads half a save.
func (d *document) write(name, text string) error {
	mode := fs.FileMode(0o600)
	if old, err := os.Stat(d.path()); err == nil {
		mode = old.Mode()
	} else if err := os.MkdirAll(d.dir, 0o700); err != nil {
		return err
	}
	return store.Replace(filepath.Join(d.dir, name), strings.NewReader(text), mode)
}
