//go:build full

package guard

import (
	"os"
	"testing"
	"time"

	"hypervigilant/internal/drive"
	"hypervigilant/internal/testkit/netdrive"
)

// A network drive cannot exchange files, and answers from a cache of their sizes.
func TestWritesOnANetworkDrive(t *testing.T) {
	farSide := newProject(t, files{"a.md": "one\r\n", "b.md": "one\n"})
	p := newProject(t, nil)
	p.root = drive.RealPath(t.TempDir())
	netdrive.ForTest(t, farSide.root, p.root, time.Millisecond)

	holdingFor(t, 0)
	a := p.agent()
	a.does("Edit", edit("a.md", "one", "1"))
	a.does("Write", write("new/c.md", "c\n"))
	farSide.expect("a.md", "1\r\n")
	p.undoes(0, UndoneFile{Path: "a.md"}, UndoneFile{Path: "new/c.md", Removed: true})
	farSide.expect("a.md", "one\r\n")
	farSide.expectGone("new")

	for _, saved := range []string{"one\nappended\n", "one\nAPPENDED\n"} {
		at(t, "staged", func() { farSide.save("b.md", saved) })
		a.isRefused("saved it since", "Edit", edit("b.md", "one", "1"))
		farSide.expect("b.md", saved)
	}
	_, err := os.Stat(p.path("b.md")) // as the poller does
	p.check(err)
	farSide.save("b.md", "longer than the cached size\n")
	a.gets("1\tlonger than the cached size\n", "Read", file("b.md"))
	open, err := os.Open(p.path("b.md")) // SMB then trusts the text that it has cached
	p.check(err)
	farSide.save("b.md", "LONGER than the cached size\n")
	a.gets("1\tLONGER than the cached size\n", "Read", file("b.md"))
	farSide.saveByRename("b.md", "another file\n")
	a.gets("1\tanother file\n", "Read", file("b.md"))
	p.check(open.Close())

	at(t, "staged", func() { farSide.save("d.md", "saved\n") })
	a.isRefused("saved it since", "Write", write("d.md", "agent\n"))
	farSide.expect("d.md", "saved\n")
	p.checkReplaced()
	p.expectJournal(4)
}

func TestADriveThatFailsInAWriteIsMendedWhenItIsBack(t *testing.T) {
	holdingFor(t, 0)
	for step, writes := range map[string]int{"aside": 0, "linked": 1, "placed": 1, "moved": 1, "lingering": 1} {
		t.Run(step, func(t *testing.T) {
			farSide, p := newProject(t, files{"a.md": "old\n"}), newProject(t, nil)
			p.root = drive.RealPath(t.TempDir())
			mount := netdrive.ForTest(t, farSide.root, p.root, time.Millisecond)
			at(t, step, mount.Crash)
			if result := p.agent().call("Edit", edit("a.md", "old", "agent")); !result.IsError {
				t.Fatal("the write was reported as made")
			}
			p.check(mount.Unmount())
			p.check(p.guard().Recover()) // finds an empty mount point

			netdrive.ForTest(t, farSide.root, p.root, time.Millisecond)
			p.check(p.guard().Recover())
			p.checkReplaced()
			farSide.expect("a.md", []string{"old\n", "agent\n"}[writes])
			p.expectJournal(writes)
		})
	}
}
