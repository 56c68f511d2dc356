package drive

import (
	"path/filepath"
	"testing"
)

func TestLocalPathThatDoesNotExistYet(t *testing.T) {
	if IsNetwork(filepath.Join("/proc", "no", "such", "folder")) {
		t.Error("/proc was taken for a network drive")
	}
}

func TestTypeOfDevice(t *testing.T) {
	const mountinfo = `22 1 254:0 / / rw,relatime shared:1 - ext4 /dev/vda rw
61 22 0:45 / /mnt/a\040-\040b rw,nosuid - fuse.sshfs host:/notes rw,user_id=0
62 22 0:4 / /mnt/vault rw - fuse.gocryptfs /vault rw
`
	for device, want := range map[string]string{"254:0": "ext4", "0:45": "fuse.sshfs", "0:4": "fuse.gocryptfs", "0:9": ""} {
		if got := typeOfDevice(mountinfo, device); got != want {
			t.Errorf("%s is %q, want %q", device, got, want)
		}
	}
}
