// Package netdrive mounts a local folder as a real network drive, for tests and benchmarks.
// A write in the source folder is another machine's save.
//
// The drive is sshfs, except in the guest of `make test-drives`, which has the kernel's NFS and SMB clients.
package netdrive

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"
)

// Drive is a mounted folder.
type Drive struct {
	connection
	unmount func() error
}

type connection interface {
	// Hang holds back all answers until resume is called, as a dead link does.
	Hang() (resume func())
	// Crash takes the server away, and leaves the mount.
	Crash()
	close() error
}

// Mount shows source at mountPoint, which it creates.
// The round trip and the options, as in "dcache_timeout=20", are for sshfs alone.
func Mount(source, mountPoint string, roundTrip time.Duration, options ...string) (*Drive, error) {
	source, err := filepath.Abs(source)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(mountPoint, 0o755); err != nil {
		return nil, err
	}
	var c connection
	if Kind() == SSHFS {
		c, err = mountSSHFS(source, mountPoint, roundTrip, options)
	} else {
		c, err = mountInGuest(source, mountPoint)
	}
	if err != nil {
		return nil, err
	}
	return &Drive{c, sync.OnceValue(c.close)}, nil
}

// ForTest is Mount for the length of a test.
func ForTest(t testing.TB, source, mountPoint string, roundTrip time.Duration, options ...string) *Drive {
	t.Helper()
	d, err := Mount(source, mountPoint, roundTrip, options...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := d.Unmount(); err != nil {
			t.Error(err)
		}
	})
	return d
}

// Unmount leaves the empty mount point, even while the drive is in use. A second call does nothing.
func (d *Drive) Unmount() error { return d.unmount() }

func run(program string, args ...string) error {
	if out, err := exec.Command(program, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s %q: %w: %s", program, args, err, out)
	}
	return nil
}
