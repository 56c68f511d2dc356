//go:build unix

package hooks

import (
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// The bell is a named pipe, by which a worker tells a watcher of a commit so that it need not poll quickly all day.
func (p *Project) bell() string { return filepath.Join(p.dir, "bell") }

// Listen calls look, then waits for Ring or for the longest time. It reports
// false, without waiting, where the drive or the system has no such bell.
func (p *Project) Listen(longest time.Duration, look func()) bool {
	_ = syscall.Mkfifo(p.bell(), 0o600) // it is usually there already
	pipe, err := os.OpenFile(p.bell(), os.O_RDWR|syscall.O_NONBLOCK, 0)
	look() // only now, so that no ring falls between the look and the wait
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

// Ring wakes a watcher, if one listens.
func (p *Project) Ring() {
	if pipe, err := os.OpenFile(p.bell(), os.O_WRONLY|syscall.O_NONBLOCK, 0); err == nil {
		_, _ = pipe.Write([]byte{0})
		_ = pipe.Close()
	}
}
