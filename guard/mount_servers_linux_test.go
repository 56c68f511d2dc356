//go:build full && drives

package guard

import (
	"bufio"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"hypervigilant/internal/drive"
	"hypervigilant/internal/testkit/netdrive"
)

// These tests need the guest of `make test-drives`.

// NFS waits for the server. SMB gives up after ten seconds, and leaves the write to recovery.
func TestAServerThatGoesAwayInAWriteLosesNothing(t *testing.T) {
	holdingFor(t, 0)
	for _, step := range []string{"aside", "placed"} {
		t.Run(step, func(t *testing.T) {
			farSide, p := newProject(t, files{"a.md": "old\n"}), newProject(t, nil)
			p.root = drive.RealPath(t.TempDir())
			mount := netdrive.ForTest(t, farSide.root, p.root, 0)
			var outage sync.WaitGroup
			at(t, step, func() {
				mount.Crash()
				outage.Go(func() {
					time.Sleep(12 * time.Second)
					netdrive.StartServer()
				})
			})
			result := p.agent().call("Edit", edit("a.md", "old", "agent"))
			outage.Wait()
			t.Log(result.Text)
			p.check(p.guard().Recover())
			p.checkReplaced()
			if step == "aside" && result.IsError {
				farSide.expect("a.md", "old\n")
				p.expectJournal(0)
			} else {
				farSide.expect("a.md", "agent\n")
				p.expectJournal(1)
			}
		})
	}
}

// A file that is open while an NFS 4 server restarts keeps its old size on the client, whatever is saved meanwhile.
func TestASaveBehindAServerThatGoesAwayIsReadWhole(t *testing.T) {
	holdingFor(t, 0)
	saves := files{"shorter.md": "teh\n", "longer.md": "teh text is longer\n"}
	farSide, p := newProject(t, files{"shorter.md": "old text\n", "longer.md": "old text\n"}), newProject(t, nil)
	p.root = drive.RealPath(t.TempDir())
	mount := netdrive.ForTest(t, farSide.root, p.root, 0)
	for name := range saves {
		netdrive.HoldOpen(t, p.path(name))
	}
	mount.Crash()
	func() {
		defer netdrive.StartServer()
		for name, text := range saves {
			p.check(os.WriteFile(netdrive.OnServer(farSide.path(name)), []byte(text), 0o644))
		}
	}()
	a := p.agent()
	for name, text := range saves {
		a.gets("1\t"+text, "Read", file(name))
		a.does("Edit", edit(name, "teh", "the"))
		farSide.expect(name, strings.Replace(text, "teh", "the", 1))
	}
}

func TestAWriteOnAServerKeepsAttributes(t *testing.T) {
	if netdrive.Kind() == "nfs3" {
		t.Skip("NFS 3 has no extended attributes")
	}
	holdingFor(t, 0)
	farSide, p := newProject(t, files{"a.md": "old\n"}), newProject(t, nil)
	onServer := netdrive.OnServer(farSide.path("a.md"))
	p.check(unix.Setxattr(onServer, "user.tag", []byte("red"), 0))
	p.root = drive.RealPath(t.TempDir())
	netdrive.ForTest(t, farSide.root, p.root, 0)
	p.agent().does("Edit", edit("a.md", "old", "agent"))
	farSide.expect("a.md", "agent\n")
	if tag := attribute(func(into []byte) (int, error) { return unix.Getxattr(onServer, "user.tag", into) }); string(tag) != "red" {
		t.Errorf("the attribute is %q", tag)
	}
}

// Like most programs on Windows, smbclient lets nobody rename a file that it has open.
func TestSMBFileThatMayNotBeRenamedIsLeftAlone(t *testing.T) {
	if !strings.HasPrefix(netdrive.Kind(), "smb") {
		t.Skip("only SMB has such a rule")
	}
	holdingFor(t, 0)
	farSide, p := newProject(t, files{"a.md": "old\n"}), newProject(t, nil)
	p.root = drive.RealPath(t.TempDir())
	netdrive.ForTest(t, farSide.root, p.root, 0)

	editor := exec.CommandContext(t.Context(), "share", "open", farSide.path("a.md"))
	input, err := editor.StdinPipe()
	p.check(err)
	output, err := editor.StdoutPipe()
	p.check(err)
	p.check(editor.Start())
	for lines := bufio.NewScanner(output); !strings.Contains(lines.Text(), "fnum"); {
		if !lines.Scan() {
			t.Fatal("smbclient did not open the file")
		}
	}
	a := p.agent()
	a.isRefused("another program has it open", "Edit", edit("a.md", "old", "agent"))
	farSide.expect("a.md", "old\n")
	p.expectJournal(0)

	p.check(input.Close())
	p.check(editor.Wait())
	a.does("Edit", edit("a.md", "old", "agent"))
	farSide.expect("a.md", "agent\n")
}
