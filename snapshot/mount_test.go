//go:build full

package snapshot

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"hypervigilant/internal/drive"
	"hypervigilant/internal/testkit/netdrive"
)

// mounted is a project of which one folder, perhaps the root, is a real network drive.
type mounted struct {
	*project
	*netdrive.Drive
	test          *testing.T
	source, point string
}

func newMounted(t *testing.T, folder string, files ...string) *mounted {
	t.Parallel()
	m := &mounted{project: newProject(t), test: t}
	m.disk = filepath.Join(m.root, "..", "far")
	m.source, m.point = m.at(folder), filepath.Join(m.root, folder)
	for _, path := range files {
		m.writeOld(path, textOf(path))
	}
	m.mount()
	m.options.Network, m.options.Interval = drive.IsNetwork(m.root), 200*time.Millisecond
	return m
}

func (m *mounted) mount() { m.Drive = netdrive.ForTest(m.test, m.source, m.point, 2*time.Millisecond) }

// removeFolder may need a second try from an SMB client: a deleted file stays in its folder while anyone reads it.
func (m *mounted) removeFolder(path string) {
	m.until(path+" is removed", func() bool { return os.RemoveAll(m.at(path)) == nil })
}

func (m *mounted) expectEmptyMountPoint() {
	if entries, err := os.ReadDir(m.point); err != nil || len(entries) > 0 {
		m.test.Errorf("the mount point holds %v, %v", entries, err)
	}
}

func TestSavesFromTheFarSide(t *testing.T) {
	for name, network := range map[string]bool{"as a network drive": true, "as a local disk": false} {
		t.Run(name, func(t *testing.T) {
			m := newMounted(t, ".", "a.md", "docs/b.md")
			if !m.options.Network {
				t.Fatal("the mount was not taken for a network drive")
			}
			m.options.Network = network
			m.watch().write("a.md", "a text that is longer than the cached size")
			m.expectPolled("a.md", "a text that is longer than the cached size", "change a.md")
			m.write("docs/new/c.md", "new")
			m.expectPolled("docs/new/c.md", "new", "add docs/new/c.md")
			m.remove("docs/b.md")
			m.awaitSaved("docs/b.md")
			m.expectDelivered("delete docs/b.md")
			m.expectWarnings()
		})
	}
}

// A read through the mount can stop at the size that was cached before the append.
func TestAppendFromTheFarSideIsNeverCut(t *testing.T) {
	m := newMounted(t, ".", "a.md")
	m.start().start()
	text := textOf("a.md")
	for i := range 20 {
		_, err := os.ReadFile(filepath.Join(m.point, "a.md"))
		m.must(err)
		// The first line changes too, so that a cut text is one that the file never had.
		text = strconv.Itoa(i) + text + strings.Repeat("more\n", 1000)
		m.write("a.md", text)
		m.must(m.Rehash(t.Context()))
		if got := m.expectDelivered("change a.md")[0].New; string(got.Text) != text {
			t.Fatalf("delivered %d bytes, %.20q, want %d, %.20q", got.Size, got.Text, len(text), text)
		}
	}
}

// The client still knows the old file or folder by its name, and may have it open.
func TestReplacingOnTheFarSideIsNoFailure(t *testing.T) {
	m := newMounted(t, ".", "a.md", "docs/b.md")
	m.include("**/*.md")
	m.watch()
	for i := range 5 {
		text := strings.Repeat("again\n", i+1)
		m.write("a.md~", text)
		m.move("a.md~", "a.md")
		m.expectPolled("a.md", text, "change a.md")
		m.removeFolder("docs")
		m.awaitSaved("docs/b.md")
		m.expectDelivered("delete docs/b.md")
		m.write("docs/b.md", text)
		m.expectPolled("docs/b.md", text, "add docs/b.md")
	}
	m.expectWarnings()
}

func TestTwoWritesInOneSecond(t *testing.T) {
	m := newMounted(t, ".", "a.md")
	m.watch().write("a.md", "cat")
	m.expectPolled("a.md", "cat", "change a.md")
	m.writeUnseen("a.md", "dog")
	m.expectPolled("a.md", "dog", "change a.md")
	m.stop()
	m.writeUnseen("a.md", "owl")
	m.start().expectDelivered("change a.md")
}

func TestUnmountIsNoDeletion(t *testing.T) {
	for name, c := range map[string]struct {
		folder string
		away   func(*mounted)
	}{
		"root":                  {".", func(m *mounted) { m.must(m.Unmount()) }},
		"folder":                {"share", func(m *mounted) { m.must(m.Unmount()) }},
		"root before a start":   {".", func(m *mounted) { m.stop(); m.must(m.Unmount()); m.watch() }},
		"folder before a start": {"share", func(m *mounted) { m.stop(); m.must(m.Unmount()); m.watch() }},
		"crash":                 {".", func(m *mounted) { m.Crash(); m.until("it shows", func() bool { return len(m.warnings()) > 0 }) }},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMounted(t, c.folder, "share/a.md", "share/b.md", "share/deep/c.md", "share/other/d.md")
			m.watch()
			c.away(m)
			m.expect()
			m.must(m.Unmount())
			m.expect()
			m.expectWarnings("nothing in it counts as deleted")
			m.expectEmptyMountPoint()
			m.write("share/deep/c.md", "edited")
			m.mount()
			m.expectPolled("share/deep/c.md", "edited", "change share/deep/c.md")
			m.expect()
			m.expectWarnings()
		})
	}
}

func TestMountPointThatVanishesOrHoldsAStray(t *testing.T) {
	m := newMounted(t, "media/disk", "media/disk/a.md", "media/disk/b.md")
	m.start().must(m.Unmount())
	m.must(os.WriteFile(filepath.Join(m.point, "stray.md"), nil, 0o644))
	m.expect()
	m.must(os.RemoveAll(filepath.Dir(m.point)))
	m.expect()
	m.start().expect()
	m.mount()
	m.write("media/disk/a.md", "edited")
	m.expect("change media/disk/a.md")
}

func TestDriveReplacedByACopy(t *testing.T) {
	m := newMounted(t, "share", "share/a.md", "share/b.md", "share/c.md")
	m.start().must(m.Unmount())
	m.remove("share/c.md")
	m.must(os.CopyFS(m.point, os.DirFS(m.source)))
	m.expect("delete share/c.md")
}

func TestEmptyingADriveIsDelivered(t *testing.T) {
	m := newMounted(t, ".", "a.md", "docs/b.md")
	m.watch().remove("a.md")
	m.removeFolder("docs")
	m.awaitSaved("a.md")
	m.awaitSaved("docs/b.md")
	m.expectDelivered("delete a.md", "delete docs/b.md")
}

func TestHungDriveBlocksNothing(t *testing.T) {
	m := newMounted(t, ".", "a.md")
	m.watch().write("a.md", "edited")
	m.awaitSaved("a.md")
	resume := m.Hang()
	defer resume()
	m.expectDelivered()
	if v, err := m.Recorded("a.md"); err != nil || string(v.Text) != textOf("a.md") || len(m.Summary().Changed) != 1 {
		t.Errorf("recorded %+v, %v; %+v", v, err, m.Summary())
	}
	m.expectWarnings("does not answer")
	resume()
	m.expectPolled("a.md", "edited", "change a.md")

	defer m.Hang()()
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	if err := m.Sweep(ctx); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("Sweep: %v", err)
	}
	m.stop()
}
