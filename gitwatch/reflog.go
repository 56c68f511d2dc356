package gitwatch

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"hypervigilant/internal/git"
)

const (
	maxSteps = 2000 // reflog entries that are looked back over

	// settling covers the moment between git's release of the index and its move of HEAD.
	settling = 100 * time.Millisecond
	// abandoned is the age at which an empty index.lock is taken to be left by a crash.
	abandoned = 2 * time.Minute
)

// Writing reports whether git may be changing the checkout's files right now. It runs no process.
func (r *Repo) Writing() bool {
	within := func(info os.FileInfo, d time.Duration) bool { return time.Since(info.ModTime()).Abs() < d }
	// The lock is empty while files are being written. `git commit -a` holds a full one while its editor is open.
	if lock, err := os.Lstat(filepath.Join(r.GitDir, "index.lock")); err == nil {
		return within(lock, time.Second) || lock.Size() == 0 && within(lock, abandoned)
	}
	index, err := os.Lstat(filepath.Join(r.GitDir, "index"))
	if err != nil || !within(index, settling) {
		return false
	}
	_, moved := r.stamp()
	return moved.Before(index.ModTime())
}

// step is one entry of HEAD's reflog.
type step struct {
	from, to string
	time     time.Time
	subject  string // such as "checkout: moving from main to topic"
	mark     string // finds this entry again, among others like it
}

// byPerson reports a step that records the person's work, not git's.
func (s step) byPerson() bool {
	action, _, _ := strings.Cut(s.subject, ":")
	return strings.HasPrefix(action, "commit") || strings.HasSuffix(action, "(continue)")
}

// movesFiles reports a step for which git itself may have written files.
func (s step) movesFiles() bool {
	return !s.byPerson() || strings.HasPrefix(s.subject, "commit (merge)")
}

// steps returns the newest n entries, newest first.
func (r *Repo) steps(ctx context.Context, n int) ([]step, error) {
	const markSpan = 3
	out, err := git.Run(ctx, r.Top, "log", "--walk-reflogs", "--ignore-missing", "--no-show-signature", "-z", "--date=unix",
		"--format=%H %gd %gs", "--max-count="+strconv.Itoa(n+markSpan), "HEAD", "--")
	lines := git.Split(out)
	steps := make([]step, min(n, len(lines)))
	for i := range steps {
		hash, rest, _ := strings.Cut(lines[i], " ")
		when, subject, _ := strings.Cut(rest, " ")
		seconds, _ := strconv.ParseInt(strings.Trim(when, "HEAD@{}"), 10, 64)
		span := strings.Join(lines[i:min(i+markSpan, len(lines))], "\n")
		steps[i] = step{from: hash, to: hash, time: time.Unix(seconds, 0), subject: subject, mark: fmt.Sprintf("%x", xxh3.HashString(span))}
		if i+1 < len(lines) {
			steps[i].from, _, _ = strings.Cut(lines[i+1], " ")
		}
	}
	return steps, err
}

// stepsSince returns the entries after cursor, oldest first.
func (r *Repo) stepsSince(ctx context.Context, cursor string) (steps []step, err error) {
	_, mark, _ := strings.Cut(cursor, " ")
	for _, n := range []int{16, maxSteps} {
		if steps, err = r.steps(ctx, n); err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(steps, func(s step) bool { return s.mark == mark }); i >= 0 {
			steps = steps[:i]
			break
		}
	}
	slices.Reverse(steps)
	return steps, nil
}

// stamp changes whenever the reflog does, under either ref format. It also says when that was.
func (r *Repo) stamp() (stamp string, changed time.Time) {
	for _, name := range []string{"logs/HEAD", "reftable/tables.list"} {
		if info, err := os.Lstat(filepath.Join(r.GitDir, name)); err == nil {
			return fmt.Sprintf("%d.%d ", info.Size(), info.ModTime().UnixNano()), info.ModTime()
		}
	}
	return " ", time.Time{}
}

// Now is a cursor that is good only for Moved. It runs no process.
func (r *Repo) Now() string {
	stamp, _ := r.stamp()
	return stamp
}

// Cursor marks how far HEAD has come, for a later Sort.
func (r *Repo) Cursor(ctx context.Context) (string, error) {
	cursor := r.Now()
	steps, err := r.steps(ctx, 1)
	if len(steps) > 0 {
		cursor += steps[0].mark
	}
	return cursor, err
}

// Moved reports whether HEAD may have moved since cursor. It runs no process.
func (r *Repo) Moved(cursor string) bool { return !strings.HasPrefix(cursor, r.Now()) }

// Rewrote reports whether git may have written files since cursor. A commit writes none.
func (r *Repo) Rewrote(ctx context.Context, cursor string) (bool, error) {
	if cursor == "" || !r.Moved(cursor) {
		return false, nil
	}
	steps, err := r.stepsSince(ctx, cursor)
	return slices.ContainsFunc(steps, step.movesFiles), err
}
