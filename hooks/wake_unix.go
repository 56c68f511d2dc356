//go:build unix

package hooks

import (
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// wakePipe is a named pipe through which a worker tells a watcher of a commit, so that the watcher
// need not poll the queue.
func (p *Project) wakePipe() string { return filepath.Join(p.dir, "wake") }

// Listen calls look, then waits for Wake or for the longest time. It reports
// false, without waiting, where the drive or the system has no named pipes.
func (p *Project) Listen(longest time.Duration, look func()) bool {
	_ = syscall.Mkfifo(p.wakePipe(), 0o600) // it is usually there already
	pipe, err := os.OpenFile(p.wakePipe(), os.O_RDWR|syscall.O_NONBLOCK, 0)
	look() // only now, so that no Wake falls between the look and the wait
	if err != nil {
		return false
	}
	defer pipe.Close()
	if pipe.SetReadDeadline(time.Now().Add(longest)) != nil {
		return false
	}
	_, _ = pipe.Read(make([]byte, 64))
	return true
}

// Wake tells a watcher of a commit, if one listens.
func (p *Project) Wake() {
	if pipe, err := os.OpenFile(p.wakePipe(), os.O_WRONLY|syscall.O_NONBLOCK, 0); err == nil {
		_, _ = pipe.Write([]byte{0})
		_ = pipe.Close()
	}
}
