package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/zeebo/xxh3"

	"hypervigilant/demo/internal/patch"
	"hypervigilant/internal/diff"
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
	Serial   int64  `json:"serial"`   // orders versions, also across a restart
	Revision string `json:"revision"` // of the file's bytes
	Text     string `json:"text"`     // as a textarea holds it: \n, and no byte-order mark
	HTML     string `json:"html"`
	Revised  []int  `json:"revised"`           // the lines, from 1, that the agent wrote since the last save
	Problem  string `json:"problem,omitempty"` // why the file cannot be read; the rest is then its last good state

	raw string
}

// locker keeps the agent from writing until unlock is called.
type locker func(context.Context) (unlock func(), err error)

func noLock(context.Context) (func(), error) { return func() {}, nil }

// document is PROJECT.md, which the page, the agent and any other editor may write.
type document struct {
	dir     string
	changed *bell
	savable chan struct{}

	mu      sync.Mutex
	lock    locker
	current *version
	byAgent string // the revision that the agent wrote last
}

func newDocument(dir string, changed *bell) *document {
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

// markRevised highlights the lines of the agent's patch, where the file really holds them.
func (d *document) markRevised(added []patch.Line) {
	d.mu.Lock()
	defer d.mu.Unlock()
	next := *d.reread()
	d.byAgent = next.Revision
	lines := strings.Split(next.Text, "\n")
	next.Revised = slices.Clone(next.Revised)
	for _, line := range added {
		if line.Number <= len(lines) && lines[line.Number-1] == line.Text {
			next.Revised = append(next.Revised, line.Number)
		}
	}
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
	if old.Revision != revision || old.Problem != "" {
		return old, errStale
	}
	raw := encodeLike(old.raw, plain(text))
	if len(raw) > maxDocument {
		return old, errTooLarge
	}
	if err := replaceFile(d.path(), raw); err != nil {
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
	if next.Problem = describe(err); err == nil && (next.Revision == "" || string(data) != next.raw) {
		next = newVersion(string(data))
		next.Revised = survivors(d.current.Revised, d.current.Text, next.Text)
	} else if next.Problem == d.current.Problem {
		return d.current
	}
	return d.publish(next)
}

func (d *document) publish(next version) *version {
	next.Serial = max(time.Now().UnixMicro(), d.current.Serial+1)
	next.HTML = render(next.Text, next.Revised)
	d.current = &next
	d.changed.ring()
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
	}
	return documentName + " is missing, a link, or unreadable."
}

// survivors follows lines from one text to the next, and drops those that were changed.
func survivors(numbers []int, before, after string) (kept []int) {
	if len(numbers) == 0 {
		return nil
	}
	moved, oldLines, newLines := diff.LineMap(before, after), strings.Split(before, "\n"), strings.Split(after, "\n")
	for _, number := range numbers {
		if now := moved(number); 1 <= now && now <= len(newLines) && newLines[now-1] == oldLines[number-1] {
			kept = append(kept, now)
		}
	}
	return kept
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

// replaceFile writes by rename, so that nobody reads half a save.
func replaceFile(path, text string) error {
	old, err := os.Stat(path)
	if err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(path), ".save-")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = temp.WriteString(text)
	if err = errors.Join(err, temp.Chmod(old.Mode()), temp.Sync(), temp.Close()); err != nil {
		return err
	}
	return os.Rename(temp.Name(), path)
}
