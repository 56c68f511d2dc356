package hooks

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/gofrs/flock"
)

// maxLog is the size at which the worker's log starts over.
const maxLog = 1 << 20

// StartWorker does what the hook does after queueing a commit.
func (p *Project) StartWorker(program string) error {
	log, err := os.OpenFile(p.Log(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := exec.CommandContext(context.Background(), program, "worker", p.repo.Root())
	if p.config != "" {
		cmd.Args = append(cmd.Args, "--config", p.config)
	}
	cmd.Dir, cmd.Stdout, cmd.Stderr = p.repo.Top, log, log
	if err := cmd.Start(); err != nil {
		return err
	}
	return cmd.Process.Release()
}

// BecomeWorker frees this process from the terminal that made the commit, and keeps the log short.
func (p *Project) BecomeWorker() {
	detach()
	if info, err := os.Stat(p.Log()); err == nil && info.Size() > maxLog {
		_ = os.Truncate(p.Log(), 0) // the turns stay in `hypervigilant log`
	}
}

// TryLock makes this process the project's one worker, unless there is one.
func (p *Project) TryLock() (unlock func(), ok bool, err error) {
	lock := flock.New(filepath.Join(p.dir, lockFile))
	ok, err = lock.TryLock()
	return func() { _ = lock.Unlock() }, ok, ignoreMissing(err)
}
