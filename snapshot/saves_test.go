package snapshot

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"hypervigilant/internal/change"
)

func TestAddEditDelete(t *testing.T) {
	bothWays(t, func(t *testing.T, next func(*project)) {
		p := newProject(t, "a.md", "docs/b.md", "docs/c.md").start()
		p.expect()
		p.write("a.md", "new\n")
		p.write("docs/deep/d.md", "d\n")
		p.remove("docs/b.md")
		next(p)
		changes := p.expect("change a.md", "add docs/deep/d.md", "delete docs/b.md")
		p.expectTexts(changes[0], textOf("a.md"), "new\n")
		next(p)
		p.expect()
		p.expectStored("docs/b.md", false)
	})
}

func TestEditorsTemporaryFilesAreNoChanges(t *testing.T) {
	p := newProject(t, "a.md").start()
	p.move("a.md", "a.md~")
	p.write(".a.md.swp", "swap")
	p.write("4913", "")
	p.must(p.Sweep(t.Context())) // in the middle of the save
	p.write("a.md", "saved\n")
	p.expectDelivered("change a.md")
	for _, name := range []string{".a.md.swp", "4913", "a.md~"} {
		p.remove(name)
	}
	p.expect()
}

func TestSaveByRenameIsOneEdit(t *testing.T) {
	p := newProject(t, "a.md").watch()
	p.write("a.md.tmp", "saved\n")
	p.move("a.md.tmp", "a.md")
	p.expectPolled("a.md", "saved\n", "change a.md")
}

func TestOnlyTheFinalTextCounts(t *testing.T) {
	p := newProject(t, "a.md").watch()
	for _, text := range []string{"", "half"} {
		p.write("a.md", text)
		p.awaitSaved("a.md")
	}
	p.write("a.md", "half and the rest")
	p.expectTexts(p.expectDelivered("change a.md")[0], textOf("a.md"), "half and the rest")
	p.write("a.md", "")
	p.expectTexts(p.expectPolled("a.md", "", "change a.md")[0], "half and the rest", "")
}

func TestEditWithRestoredTime(t *testing.T) {
	bothWays(t, func(t *testing.T, next func(*project)) {
		p := newProject(t)
		p.write("pet.md", "cat")
		time.Sleep(2 * fineTick) // so that the stamp is trusted
		p.start().writeUnseen("pet.md", "dog")
		next(p)
		p.expect("change pet.md")
	})
}

// Treated as a network drive, a local disk has no ctime to go by.
func TestEditThatLeavesTheStamp(t *testing.T) {
	newOld := func(t *testing.T) *project {
		p := newProject(t)
		p.options.Network = true
		p.writeOld("a.md", "cat")
		return p.start()
	}
	t.Run("rolling rehash", func(t *testing.T) {
		t.Parallel()
		p := newOld(t)
		p.writeUnseen("a.md", "dog")
		p.pollEverything(t.Context())
		p.expectDelivered()
		p.pollContent(t.Context())
		p.expectDelivered("change a.md")
	})
	t.Run("stopped", func(t *testing.T) {
		t.Parallel()
		p := newOld(t)
		p.writeUnseen("a.md", "dog")
		p.start().expectDelivered("change a.md")
	})
	t.Run("twice in one tick of a clock that is wrong", func(t *testing.T) {
		t.Parallel()
		p := newOld(t)
		p.writeOld("a.md", "first")
		p.pollEverything(t.Context())
		p.expectDelivered("change a.md")
		p.writeUnseen("a.md", "again")
		p.pollEverything(t.Context())
		p.expectDelivered("change a.md")
	})
}

func TestNoNetChangeIsNoChange(t *testing.T) {
	bothWays(t, func(t *testing.T, next func(*project)) {
		p := newProject(t, "touched.md", "reverted.md", "back.md").start()
		p.write("reverted.md", "other")
		p.write("brief.md", "here")
		p.remove("back.md")
		p.must(p.Sweep(t.Context()))
		p.must(os.Chtimes(p.at("touched.md"), time.Time{}, time.Now().Add(time.Hour)))
		p.must(os.Chmod(p.at("touched.md"), 0o600))
		p.write("reverted.md", textOf("reverted.md"))
		p.write("back.md", textOf("back.md"))
		p.remove("brief.md")
		next(p)
		p.expect()
		if p.Pending() {
			t.Error("something is pending")
		}
	})
}

func TestSavesDuringATurnComeNext(t *testing.T) {
	p := newProject(t, "a.md", "b.md").start()
	p.write("a.md", "one")
	p.write("new.md", "short-lived")
	p.must(p.Sweep(t.Context()))
	taken, err := p.Changes(t.Context(), nil)
	p.must(err)
	p.write("a.md", textOf("a.md"))
	p.write("b.md", "two")
	p.remove("new.md")
	p.must(p.Sweep(t.Context()))
	p.must(p.Advance(taken, nil))
	p.expectTexts(p.expectDelivered("change a.md", "change b.md", "delete new.md")[0], "one", textOf("a.md"))
}

func TestFileThatOutgrowsTheLimit(t *testing.T) {
	bothWays(t, func(t *testing.T, next func(*project)) {
		p := newProject(t, "a.md")
		p.options.MaxFileSize = 100
		p.start().write("a.md", strings.Repeat("x", 101))
		next(p)
		p.expect()
		p.write("a.md", strings.Repeat("x", 102))
		p.expect()
		p.expectWarnings("a.md is skipped: larger than")
		p.expectSkipped("a.md: larger than max_file_size_bytes (100)")
		p.write("a.md", strings.Repeat("x", 100))
		next(p)
		p.expectTexts(p.expect("change a.md")[0], textOf("a.md"), strings.Repeat("x", 100))
	})
}

func TestLargeFiles(t *testing.T) {
	p := newProject(t)
	line, image := bytes.Repeat([]byte("x"), 900_000), make([]byte, 900_000)
	p.write("line.md", string(line))
	p.write("image.png", string(image))
	p.start()
	line[899_999], image[899_999] = 'y', 1
	p.write("line.md", string(line))
	p.write("image.png", string(image))
	changes := p.expect("change image.png", "change line.md")
	if got := changes[0].New; !change.Same(got, change.NewVersion(image)) || !got.Binary || got.Text != nil || !changes[0].Old.Binary {
		t.Errorf("the image is %+v", got)
	}
	p.expectTexts(changes[1], strings.Repeat("x", 900_000), string(line))
	p.expectStored("image.png", false)
}

func TestManyFilesAndAMovedFolder(t *testing.T) {
	p := newProject(t).start()
	var adds, renames []string
	for i := range 5000 {
		path := fmt.Sprintf("d%d/%d.md", i/200, i)
		p.write(path, textOf(path))
		if adds = append(adds, "add "+path); i < 200 {
			renames = append(renames, fmt.Sprintf("rename %s d1/moved/%d.md", path, i))
		}
	}
	p.expect(adds...)
	p.move("d0", "d1/moved")
	// Polling has seen one half only.
	p.poll(t.Context(), []visit{{folder: p.Tree.root, check: listAlways}})
	p.expectDelivered(renames...)
	p.start().expect()
}

func TestRemovingEverythingIsDelivered(t *testing.T) {
	bothWays(t, func(t *testing.T, next func(*project)) {
		p := newProject(t, "a.md", "docs/b.md", "docs/deep/c.md").start()
		p.remove("docs")
		next(p)
		p.expect("delete docs/b.md", "delete docs/deep/c.md")
		p.remove("a.md")
		next(p)
		p.expect("delete a.md")
		p.write("docs/b.md", "again")
		next(p)
		p.expect("add docs/b.md")
		p.expectWarnings()
	})
}

func TestFileAndFolderSwapPlaces(t *testing.T) {
	bothWays(t, func(t *testing.T, next func(*project)) {
		p := newProject(t, "a", "b/c").start()
		p.remove("a")
		p.remove("b")
		p.write("a/x", "1")
		p.write("b", "2")
		next(p)
		p.expect("delete a", "delete b/c", "add a/x", "add b")
	})
}

func TestNamesKeepTheirSpelling(t *testing.T) {
	const decomposed, escape = "cafe\u0301/e\u0301.md", "caf\u00e9/\x1b[31m.md"
	p := newProject(t, decomposed)
	p.include("caf\u00e9/*.md")
	p.start().write(decomposed, "new")
	p.write(escape, "red")
	p.expect("change "+decomposed, "add "+escape)
}

func TestSixtyLevels(t *testing.T) {
	path := strings.Repeat("level/", 60) + "a.md"
	p := newProject(t).watch()
	p.write(path, "one")
	p.expectPolled(path, "one", "add "+path)
	p.write(path, "two")
	p.expectPolled(path, "two", "change "+path)
}

func TestFileCaughtMidWriteIsNotTaken(t *testing.T) {
	p := newProject(t, "a.md")
	h, err := anywhere.openFolder(p.root)
	p.must(err)
	defer h.close()
	for _, text := range []string{"shorter", "a good deal longer than it was"} {
		before, err := h.stat("a.md")
		p.must(err)
		p.write("a.md", text)
		if v, err := (reader{handle: h, buffer: new([]byte)}).readVersion("a.md", &before, false); !errors.Is(err, errMidWrite) {
			t.Errorf("read %+v, %v", v, err)
		}
	}
}

// A network drive's cache can answer for a file whose folder a listing has just missed.
func TestFolderThatVanishesWhileAFileInItIsRead(t *testing.T) {
	p := newProject(t, "docs/deep/a.md").start()
	p.remove("docs")
	p.locked(func() {
		f, _ := p.find("docs/deep/a.md")
		listing := p.tickets.Add(1)
		f.ticket = p.tickets.Add(1)
		p.folderVanished(p.Tree.root.folders["docs"], listing)
	})
	p.expect("delete docs/deep/a.md")
}
