package netdrive

import (
	"cmp"
	"os"
	"strings"
	"sync"
	"testing"
)

// SSHFS is the kind of drive outside the guest.
const SSHFS = "sshfs"

// Kind is SSHFS, or one of the kinds that scripts/drives/guest/share knows.
func Kind() string { return cmp.Or(os.Getenv("HYPERVIGILANT_TEST_DRIVE"), SSHFS) }

// share is a mount in the guest. All mounts have one server and one link, so tests there run one at a time.
type share struct{ source, mountPoint string }

func mountInGuest(source, mountPoint string) (connection, error) {
	return share{source, mountPoint}, run("share", "mount", source, mountPoint)
}

func (share) Hang() (resume func()) {
	mustShare("unplug")
	return sync.OnceFunc(func() { mustShare("plug") })
}

func (share) Crash() { mustShare("stop") }

// StartServer brings the guest's server back after a Crash.
func StartServer() { mustShare("start") }

// OnServer is where a file of the far side lies on the server's own disk, which works while the server is down.
func OnServer(path string) string { return "/export" + strings.TrimPrefix(path, "/tmp") }

// HoldOpen keeps a file on a mount open for the rest of a test. On NFS 4 it first gets a delegation for it.
func HoldOpen(t *testing.T, path string) {
	t.Helper()
	if err := run("share", "delegate", path); err != nil {
		t.Fatal(err)
	}
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = file.Close() })
}

func (s share) close() error { return run("share", "unmount", s.source, s.mountPoint) }

// mustShare ends the run on a failure, after which no test could trust the guest.
func mustShare(command string) {
	if err := run("share", command); err != nil {
		panic(err)
	}
}
