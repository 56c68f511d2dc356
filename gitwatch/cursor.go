package gitwatch

import (
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	// finishing covers the moments between git's steps: from its release of the
	// index to its move of HEAD, and from recording a stash to removing the work.
	finishing = 100 * time.Millisecond
	// abandoned is the age at which an empty index.lock is taken to be left by a crash.
	abandoned = 2 * time.Minute
	// maxStashes bounds the stashes that are read.
	maxStashes = 20
)

// position is a point in the reflog. Callers store it as text, which is called a cursor.
type position struct {
	stamp  string // of the reflog's files
	mark   string // of HEAD's newest entry
	stash  string // the newest stash
	taken  int64  // in Unix time; 0 if the cursor knows nothing of stashes
	repeat bool   // an earlier batch has had the edits that git replaced after this point
}

func parseCursor(cursor string) position {
	f := append(strings.Split(cursor, " "), "", "", "", "")
	taken, _ := strconv.ParseInt(f[3], 10, 64)
	return position{stamp: f[0], mark: f[1], stash: f[2], taken: taken, repeat: f[4] == "true"}
}

func (p position) String() string {
	return fmt.Sprintf("%s %s %s %d %t", p.stamp, p.mark, p.stash, p.taken, p.repeat)
}

// logFile finds the file that changes with a reflog, under either ref format. It is nil if there is none.
func logFile(gitDir, ref string) os.FileInfo {
	for _, name := range []string{"logs/" + ref, "reftable/tables.list"} {
		if info, err := os.Lstat(filepath.Join(gitDir, name)); err == nil {
			return info
		}
	}
	return nil
}

func (l Reflog) headLog() os.FileInfo  { return logFile(l.GitDir, "HEAD") }
func (l Reflog) stashLog() os.FileInfo { return logFile(l.CommonDir, "refs/stash") }

func stampOf(info os.FileInfo) string {
	return fmt.Sprintf("%d.%d", info.Size(), info.ModTime().UnixNano())
}

// stamp changes whenever HEAD moves, something is stashed, or a sparse checkout is redefined.
func (l Reflog) stamp() string {
	var stamps []string
	for _, info := range []os.FileInfo{l.headLog(), l.stashLog(), l.sparsePatterns()} {
		if info != nil {
			stamps = append(stamps, stampOf(info))
		}
	}
	return strings.Join(stamps, "+")
}

// Now is a cursor that is good only for Moved. It runs no process.
func (l Reflog) Now() string { return position{stamp: l.stamp()}.String() }

// Cursor marks how far the reflog has come, for a later Attribute.
func (l Reflog) Cursor(ctx context.Context) (string, error) {
	at := position{stamp: l.stamp(), taken: time.Now().Unix()}
	steps, err := l.steps(ctx, "HEAD", 1)
	if err != nil {
		return "", err
	}
	if len(steps) > 0 {
		at.mark = steps[0].mark
	}
	stashes, err := l.stashes(ctx)
	if len(stashes) > 0 {
		at.stash = stashes[0].to
	}
	return at.String(), err
}

// Moved reports whether HEAD may have moved, or work been stashed, since cursor. It runs no process.
func (l Reflog) Moved(cursor string) bool {
	return cursor == "" || parseCursor(cursor).stamp != l.stamp()
}

// OnlyMovedTo reports that HEAD's one move since cursor was to commit. It runs no process, and is false in doubt.
func (l Reflog) OnlyMovedTo(cursor, commit string) bool {
	size, _, _ := strings.Cut(parseCursor(cursor).stamp, ".")
	offset, _ := strconv.ParseInt(size, 10, 64)
	log, err := os.Open(filepath.Join(l.GitDir, "logs", "HEAD"))
	if err != nil {
		return false
	}
	defer log.Close()
	added, _ := io.ReadAll(io.NewSectionReader(log, offset, math.MaxInt32))
	_, rest, _ := strings.Cut(string(added), " ") // "OLD NEW ..."
	return strings.HasPrefix(rest, commit+" ") && strings.Count(rest, "\n") == 1
}

// Rewrote reports whether git may have written files since cursor. A commit writes none.
func (l Reflog) Rewrote(ctx context.Context, cursor string) (bool, error) {
	if cursor == "" || !l.Moved(cursor) {
		return false, nil
	}
	m, err := l.since(ctx, parseCursor(cursor))
	return m.rewroteFiles(), err
}

// moves is what git has done since a position, oldest first.
type moves struct {
	steps, stashes []step
	sparse         bool // a sparse checkout was redefined
}

func (m moves) rewroteFiles() bool {
	return m.sparse || len(m.stashes) > 0 || slices.ContainsFunc(m.steps, step.movesFiles)
}

func (l Reflog) since(ctx context.Context, at position) (m moves, err error) {
	if m.steps, err = l.stepsSince(ctx, at); err != nil || at.taken == 0 {
		return m, err
	}
	m.sparse = l.sparseChanged(at)
	m.stashes, err = l.stashes(ctx)
	// The stash that was the newest may have been dropped since, so the time counts too.
	if old := slices.IndexFunc(m.stashes, func(s step) bool { return s.to == at.stash || s.time.Unix() < at.taken }); old >= 0 {
		m.stashes = m.stashes[:old]
	}
	slices.Reverse(m.stashes)
	return m, err
}

func (l Reflog) stashes(ctx context.Context) ([]step, error) {
	if l.stashLog() == nil {
		return nil, nil
	}
	return l.steps(ctx, "refs/stash", maxStashes)
}

// Writing reports whether git may be changing the checkout's files right now. It runs no process.
func (l Reflog) Writing() bool {
	within := func(info os.FileInfo, d time.Duration) bool { return time.Since(info.ModTime()).Abs() < d }
	// The lock is empty while files are being written. `git commit -a` holds a full one while its editor is open.
	if lock, err := os.Lstat(filepath.Join(l.GitDir, "index.lock")); err == nil {
		return within(lock, time.Second) || lock.Size() == 0 && within(lock, abandoned)
	}
	if stash := l.stashLog(); stash != nil && within(stash, finishing) {
		return true
	}
	index, err := os.Lstat(filepath.Join(l.GitDir, "index"))
	if err != nil || !within(index, finishing) {
		return false
	}
	head := l.headLog()
	return head == nil || head.ModTime().Before(index.ModTime())
}
