package hooks

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"hypervigilant/gitwatch"
)

// hookDelay is how long after a commit its hook may still be about to run.
const hookDelay = 2 * time.Second

func (p *Project) reflog() gitwatch.Reflog { return gitwatch.Reflog{Repo: p.repo} }
func (p *Project) cursorPath() string      { return filepath.Join(p.dir, cursorFile) }

// startCatchingUp notes the end of the reflog, unless an earlier install has. Earlier commits are never queued.
func (p *Project) startCatchingUp(ctx context.Context) error {
	if err := os.MkdirAll(filepath.Join(p.dir, hookedDir), 0o700); err != nil || exists(p.cursorPath()) {
		return err
	}
	cursor, err := p.reflog().Cursor(ctx)
	if err != nil {
		return err
	}
	return replace(p.cursorPath(), cursor, 0o600)
}

// Behind reports whether CatchUp may find something. It runs no process.
func (p *Project) Behind() bool {
	_, behind := p.cursor()
	return behind
}

// IsNext reports that no commit can have been missed before this entry. It runs no process.
func (p *Project) IsNext(entry Entry) bool {
	cursor, _ := p.cursor()
	return p.reflog().OnlyMovedTo(cursor, entry.Commit)
}

func (p *Project) cursor() (cursor string, behind bool) {
	text, err := os.ReadFile(p.cursorPath())
	return string(text), err == nil && p.reflog().Moved(string(text))
}

// CatchUp queues the commits that are in the reflog but ran no hook, as those of some editors do.
// Only the process that serves the queue may call it.
func (p *Project) CatchUp(ctx context.Context) error {
	cursor, behind := p.cursor()
	if !behind {
		return nil
	}
	// The marks are listed first. Each is younger than its entry in the reflog, which is therefore read too.
	marks, err := os.ReadDir(filepath.Join(p.dir, hookedDir))
	if ignoreMissing(err) != nil {
		return err
	}
	made, next, err := p.reflog().CommitsSince(ctx, cursor)
	if err != nil {
		return err
	}
	hooked := func(c gitwatch.Made) bool { return exists(filepath.Join(p.dir, hookedDir, c.Hash)) }
	if n := len(made); n > 0 && !hooked(made[n-1]) && (time.Since(made[n-1].Time).Abs() < hookDelay || p.repo.Committing()) {
		return nil // its hook may yet say that it is to be skipped
	}
	if slices.ContainsFunc(made, func(c gitwatch.Made) bool { return !hooked(c) }) {
		if err := p.queueMissed(ctx, made, hooked); err != nil {
			return err
		}
	}
	if err := replace(p.cursorPath(), next, 0o600); err != nil {
		return err
	}
	for _, mark := range marks {
		err = errors.Join(err, ignoreMissing(os.Remove(filepath.Join(p.dir, hookedDir, mark.Name()))))
	}
	return err
}

// queueMissed puts each commit that ran no hook ahead of the queued ones that were made after it.
func (p *Project) queueMissed(ctx context.Context, made []gitwatch.Made, hooked func(gitwatch.Made) bool) error {
	// Where a hook is missing, nothing tells a commit that the person wanted skipped from one that was missed.
	if status, err := p.Status(ctx); err != nil || !status.CatchesUp {
		return err
	}
	entries, err := p.Pending()
	if err != nil {
		return err
	}
	number := 1
	if len(entries) > 0 {
		number += entryNumber(filepath.Base(entries[len(entries)-1].file))
	}
	for i, c := range slices.Backward(made) {
		if at := slices.IndexFunc(entries, func(e Entry) bool { return e.Commit == c.Hash }); at >= 0 {
			number = entryNumber(filepath.Base(entries[at].file))
		} else if !hooked(c) {
			branch, err := p.reflog().BranchOf(ctx, c)
			if err != nil {
				return err
			}
			// No process id starts with a zero, so this name sorts before the hook's entry of the same number.
			name := fmt.Sprintf("%d.0%05d.%s", number, i, c.Hash)
			line := fmt.Sprintf("%s %s %s refs/heads/%s\n", gitwatch.KindCommit, c.Hash, c.Hash, branch)
			if err := os.WriteFile(filepath.Join(p.dir, queueDir, name), []byte(line), 0o600); err != nil {
				return err
			}
		}
	}
	return nil
}
