package testscripts

import (
	"time"

	"hypervigilant/internal/testkit/netdrive"
)

func init() { commands["mount"], commands["unmount"], commands["hang"] = mount, unmount, hang }

// mount shows a folder as a real network drive. It needs sshfs, so only scripts in testdata/full use it.
func mount(w *world, neg bool, args []string) {
	w.need(!neg && len(args) == 2, "mount SOURCE MOUNTPOINT")
	drive, err := netdrive.Mount(w.MkAbs(args[0]), w.MkAbs(args[1]), 2*time.Millisecond)
	w.Check(err)
	w.drives[w.MkAbs(args[1])] = drive
	w.Defer(func() { _ = drive.Unmount() })
}

func unmount(w *world, neg bool, args []string) {
	w.need(!neg && len(args) == 1 && w.drives[w.MkAbs(args[0])] != nil, "unmount MOUNTPOINT")
	w.Check(w.drives[w.MkAbs(args[0])].Unmount())
}

// hang holds back a drive's answers. Negated, it lets them through again.
func hang(w *world, neg bool, args []string) {
	w.need(len(args) == 1 && w.drives[w.MkAbs(args[0])] != nil && neg == (w.resumeDrive != nil), "[!] hang MOUNTPOINT")
	if neg {
		w.resumeDrive()
		w.resumeDrive = nil
		return
	}
	w.resumeDrive = w.drives[w.MkAbs(args[0])].Hang()
	w.Defer(w.resumeDrive)
}
