package guard

import (
	"crypto/rand"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"hypervigilant/internal/change"
	"hypervigilant/internal/store"
)

func (p *project) undoes(turn int64, want ...UndoneFile) {
	p.Helper()
	undone, err := p.undo(turn)
	p.check(err)
	if !slices.Equal(undone.Files, want) {
		p.Fatalf("undid %+v, want %+v", undone.Files, want)
	}
}

func (p *project) cannotUndo(turn int64, why string) {
	p.Helper()
	if _, err := p.undo(turn); err == nil || !strings.Contains(err.Error(), why) {
		p.Fatalf("got %v, want an error with %q", err, why)
	}
}

func TestUndoGoesBackTurnByTurn(t *testing.T) {
	p := newProject(t, files{"a.md": "one\r\ntwo"})
	first, second := p.agent(), p.agent()
	first.does("Edit", edit("a.md", "one", "1"))
	first.does("Write", write("new/deep/b.md", "b\n"))
	first.does("Write", write("new/c.md", "c\n"))
	first.does("Edit", edit("new/c.md", "c", "C"))
	first.does("Edit", edit("a.md", "1", "I"))
	second.does("Edit", edit("a.md", "two", "2"))

	p.undoes(0, UndoneFile{Path: "a.md"})
	p.expect("a.md", "I\r\ntwo")
	p.cannotUndo(2, "already undone")
	p.undoes(0, UndoneFile{Path: "a.md"}, UndoneFile{Path: "new/deep/b.md", Removed: true}, UndoneFile{Path: "new/c.md", Removed: true})
	p.expect("a.md", "one\r\ntwo")
	p.expectGone("new")
	p.cannotUndo(0, "no edit")
	p.cannotUndo(9, "wrote nothing")
	p.expectJournal(10)
}

func TestUndoKeepsThePersonsLines(t *testing.T) {
	for _, form := range []func(string) string{
		strings.Clone,
		func(text string) string { return utf16Text(text, false) },
		func(text string) string { return utf16Text(text, true) },
	} {
		p := newProject(t, files{"a.md": form("one\ntwo\nthree\n")})
		p.agent().does("Edit", edit("a.md", "two", "2\n2b"))
		p.agent().does("Edit", edit("a.md", "three", "3"))
		p.save("a.md", form("mine\n2\n2b\n3\nmore"))
		p.undoes(1, UndoneFile{Path: "a.md", Merged: true})
		p.expect("a.md", form("mine\ntwo\n3\nmore"))
	}
}

func TestUndoIsAllOrNothing(t *testing.T) {
	p := newProject(t, files{"a.md": "a\n", "b.md": "b\n"})
	a := p.agent()
	a.does("Edit", edit("a.md", "a", "A"))
	a.does("Edit", edit("b.md", "b", "B"))
	a.does("Write", write("new/c.md", "C\n"))

	p.save("a.md", "A, and mine\n")
	p.cannotUndo(0, "a.md: the same lines")
	p.check(os.Remove(p.path("a.md")))
	p.cannotUndo(0, "a.md: was deleted")

	// The save comes when the other files are already reverted.
	p.save("a.md", "A\n")
	at(t, "cleaned", func() { p.save("a.md", "mine\n\nA\n") })
	p.cannotUndo(0, "nothing was changed")
	p.expect("b.md", "B\n")
	p.expect("new/c.md", "C\n")
	if notice, _, err := p.store.UndoNotice("project"); notice != "" || err != nil {
		t.Fatalf("the agent would be told %q, %v", notice, err)
	}

	p.save("b.md", "b\n")
	p.save("new/mine.md", "mine\n")
	p.undoes(0, UndoneFile{Path: "a.md", Merged: true}, UndoneFile{Path: "new/c.md", Removed: true})
	p.expect("a.md", "mine\n\na\n")
	p.expect("new/mine.md", "mine\n")
}

func TestTheAgentIsToldOfAnUndoOnce(t *testing.T) {
	p := newProject(t, files{"a.md": "a\n"})
	p.agent().does("Edit", edit("a.md", "a", "A"))
	p.undoes(0, UndoneFile{Path: "a.md"})
	elsewhere, _, err1 := p.store.UndoNotice("other")
	first, told, err2 := p.store.UndoNotice("project")
	err3 := p.store.Update(told)
	second, _, err4 := p.store.UndoNotice("project")
	p.check(errors.Join(err1, err2, err3, err4))
	if !strings.Contains(first, `undid your edits to "a.md"`) || elsewhere+second != "" {
		t.Fatalf("told %q, then %q, and elsewhere %q", first, second, elsewhere)
	}
}

func TestTheJournalKeepsWholeTurnsWithinItsBounds(t *testing.T) {
	p := newProject(t, nil)
	record := func(turn int64, writes int, text []byte) {
		p.check(p.store.Update(func(tx *store.Tx) error {
			w := &store.Write{Turn: turn, Kind: store.AgentWrite, Root: p.root, Path: "a.md", After: &change.Version{Text: text}}
			for range writes {
				if err := errors.Join(tx.BeginWrite(w), tx.SetStage(w, store.Done)); err != nil {
					return err
				}
			}
			return tx.EndWrite(w.ID)
		}))
	}
	record(1, 2, nil)
	record(2, store.MaxWrites-2, nil)
	p.expectJournal(store.MaxWrites)
	record(3, 1, nil)
	p.expectJournal(store.MaxWrites - 1)

	noise := make([]byte, store.MaxJournalBytes/2+1)
	_, _ = rand.Read(noise)
	record(4, 2, noise)
	p.expectJournal(2)
	record(5, 1, nil)
	p.expectJournal(1)
}
