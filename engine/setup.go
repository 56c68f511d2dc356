package engine

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"hypervigilant/engine/project"
	"hypervigilant/internal/git"
	"hypervigilant/internal/problem"
)

// changedError ends a run whose setup is out of date. A run is never altered in place: a new one takes over.
type changedError struct {
	what    string
	project *project.Project // for the new run
}

func (c *changedError) Error() string { return c.what }

func changed(what string, next *project.Project) error {
	return problem.New("Run the command again; nothing is lost.", "%w", &changedError{what, next})
}

// checkSetup fails when the run must not go on as it was set up.
func (r *run) checkSetup(ctx context.Context) error {
	if err := r.checkConfig(ctx); err != nil {
		return err
	}
	if err := r.checkRepository(); err != nil {
		return err
	}
	if err := r.store.CheckInPlace(); err != nil {
		return err
	}
	return r.task.check(r)
}

// checkConfig fails while the configuration is invalid or not trusted, and when it has changed.
// Any goroutine may call it.
func (r *run) checkConfig(ctx context.Context) error {
	result := make(chan error, 1)
	go func() { // the file's drive may hang
		next, err := r.project.Reload()
		if err == nil && next != r.project {
			err = changed("the configuration has changed", next)
		}
		result <- err
	}()
	select {
	case err := <-result:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// checkRepository notices one that is made or removed, except on a drive that may hang.
func (r *run) checkRepository() error {
	if r.checkout.Network {
		return nil
	}
	if r.checkout.Repo != nil {
		if _, err := os.Lstat(r.checkout.Repo.GitDir); errors.Is(err, fs.ErrNotExist) {
			return changed("the git repository is gone", r.project)
		}
	} else if _, err := git.Find(r.project.Root); err == nil {
		return changed("the folder has become a git repository", r.project)
	}
	return nil
}
