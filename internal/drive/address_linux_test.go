package drive

import "testing"

func TestAddressIsTheSameAtEveryMountPoint(t *testing.T) {
	const table = `1 0 8:1 / / rw - ext4 /dev/sda1 rw
2 1 0:40 / /mnt/my\040team rw - cifs //nas/team rw
3 1 0:40 /docs /mnt/docs rw - cifs //nas/team rw
4 1 0:41 / /mnt/deep rw - cifs //nas/team/docs rw
5 1 0:42 / /mnt/gvfs rw - fuse.gvfsd-fuse gvfsd-fuse rw
`
	for dir, want := range map[string]string{
		"/mnt/my team/docs/a": "/nas/team/docs/a", "/mnt/docs/a": "/nas/team/docs/a", "/mnt/deep/a": "/nas/team/docs/a",
		"/mnt/docs": "/nas/team/docs", "/mnt/docs2": "", "/mnt/gvfs/a": "",
	} {
		if got := addressIn(table, dir); got != want {
			t.Errorf("%s: got %q, want %q", dir, got, want)
		}
	}
}
