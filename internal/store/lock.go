package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"hypervigilant/internal/problem"
)

// The locks in a state folder. Each dies with its process. Take them in this order.
const (
	OwnerLock    = "owner.lock"    // the one watch or scan
	WorkerLock   = "worker.lock"   // the one hook worker
	WorktreeLock = "worktree.lock" // the turns that work in the worktree, or a change to it
	CheckLock    = "check.lock"    // one run of the [check] command
	QueueLock    = "queue.lock"    // moving commits from the hook's queue to the outbox
	WritesLock   = "writes.lock"   // a journalled write, or the reading of a batch
)

const (
	ownerFile = "owner"
	lockRetry = 5 * time.Millisecond
	// probeGrace outlasts the moment for which IsLocked holds a lock.
	probeGrace = 150 * time.Millisecond
)

// Lock waits for the named lock.
func (s *Store) Lock(ctx context.Context, name string) (unlock func(), err error) {
	if s.scratch {
		return func() {}, nil
	}
	lock := flock.New(filepath.Join(s.dir, name))
	if _, err := lock.TryLockContext(ctx, lockRetry); err != nil {
		return nil, Explain(s.dir, err)
	}
	return func() { _ = lock.Unlock() }, nil
}

// Locked runs work under the named lock.
func (s *Store) Locked(ctx context.Context, name string, work func() error) error {
	unlock, err := s.Lock(ctx, name)
	if err != nil {
		return err
	}
	defer unlock()
	return work()
}

// Own makes this process the folder's one owner, or names the one it has.
func (s *Store) Own(command string) (release func(), err error) {
	if s.scratch {
		return func() {}, nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), probeGrace)
	defer cancel()
	release, err = s.Lock(ctx, OwnerLock)
	if errors.Is(err, context.DeadlineExceeded) {
		owner, cure := ownerName(s.dir), "Stop it first, or give this configuration a state_dir of its own."
		if strings.HasPrefix(owner, "hypervigilant service ") {
			cure = "Run `hypervigilant service remove` here first; the service goes on with its other projects."
		}
		return nil, problem.New(cure, "%s is in use by %s", s.dir, owner)
	} else if err != nil {
		return nil, err
	}
	host, _ := os.Hostname()
	name := fmt.Sprintf("hypervigilant %s (pid %d on %s)", command, os.Getpid(), host)
	if err := os.WriteFile(filepath.Join(s.dir, ownerFile), []byte(name), 0o600); err != nil {
		release()
		return nil, Explain(s.dir, err)
	}
	return release, nil
}

// Owner names the process that owns dir, or is "" when none does.
func Owner(dir string) string {
	if !IsLocked(dir, OwnerLock) {
		return ""
	}
	return ownerName(dir)
}

// ErrOwned means that another process delivers for the project.
var ErrOwned = errors.New("it is already being watched")

// CheckUnowned is for a process that stands by while dir has an owner.
func CheckUnowned(dir string) error {
	if owner := Owner(dir); owner != "" {
		return problem.New("The service takes over when that ends.", "%w, by %s", ErrOwned, owner)
	}
	return nil
}

// IsLocked reports whether a process holds the named lock in dir. It creates nothing.
func IsLocked(dir, name string) bool {
	lock := flock.New(filepath.Join(dir, name), flock.SetFlag(os.O_RDONLY))
	defer func() { _ = lock.Unlock() }()
	free, err := lock.TryRLock()
	return err == nil && !free
}

func ownerName(dir string) string {
	name, _ := os.ReadFile(filepath.Join(dir, ownerFile))
	return cmp.Or(string(name), "another hypervigilant")
}

// IsDelivering reports whether a watcher, a scan or the hook's worker is using the state in dir.
func IsDelivering(dir string) bool { return IsLocked(dir, OwnerLock) || IsLocked(dir, WorkerLock) }
