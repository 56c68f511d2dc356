//go:build full && unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"hypervigilant/demo/internal/demotest"
	"hypervigilant/internal/testkit/chromium"
)

func TestInChromiumTheCaretStaysBesideItsText(t *testing.T) {
	_, s, b := withAgent(t, "")
	b.typeAfter("Order soil", "")
	s.write(documentName, strings.NewReplacer("Rooftop", "🌱 Roof", "Rain tank ", "Water butt").Replace(s.onDisk()))
	b.has("Water butt")
	b.Press("!")
	b.has("Order soil! for six beds")

	release := s.hold(0)
	b.typeAfter("beds above", " all of teh hall and")
	b.typeAfter("mains", " or teh well")
	b.save()
	b.typeAfter("the roof's", "")
	release()
	b.has("all of the hall")
	b.has("or the well")
	b.Press(" full")
	b.has("Have the roof's full load checked")
}

func TestInChromiumTypingIsMergedWithTheAgentsEdits(t *testing.T) {
	_, s, b := withAgent(t, "")
	sample := s.onDisk()
	release := s.hold(1)
	b.typeAfter(invitation, "TODO: Borrow the ladder")
	b.save()
	b.Press("\nA second")
	b.has("- [ ] Borrow the ladder")
	b.Press(" thought")
	b.look("merged", "write preview activity")
	release()
	b.lacks("TODO: Borrow")
	b.Press(", typed on")
	b.save()
	expect(t, "the file", strings.Join(strings.Fields(s.onDisk()), " "), strings.Join(strings.Fields(strings.NewReplacer(
		invitation, invitation+"A second thought, typed on", "- [ ] Order", "- [ ] Borrow the ladder\n- [ ] Order").Replace(sample)), " "))
}

func TestInChromiumNoKeyIsLostWhileTheFileKeepsChanging(t *testing.T) {
	text := func(n int) string {
		return fmt.Sprintf("Above %d\n\nLeft %[1]d, mine: and right %[1]d\n\nBelow %[1]d\n", n)
	}
	s := newSite(t, text(0))
	b := open(s)
	b.typeAfter("mine:", "")
	typed := "mine:"
	for n := 1; n <= 40; n++ {
		s.write(documentName, text(n))
		s.page.document.latest()
		b.Press(fmt.Sprint(" word", n))
		typed += fmt.Sprint(" word", n)
	}
	b.save()
	expect(t, "the file", s.onDisk(), strings.Replace(text(40), "mine:", typed, 1))
}

func TestInChromiumASaveBetweenTwoEditsLosesNothing(t *testing.T) {
	_, s, b := withAgent(t, "")
	release := s.hold(1)
	b.typeAfter(invitation, "TODO: Borrow the ladder")
	b.save()
	b.Press(" and a rope")
	b.has("- [ ] Borrow the ladder\n")
	b.save()
	release()
	b.has("- [ ] Borrow the ladder and a rope\n")
	b.lacks("TODO: Borrow")
	expect(t, "the line above", strings.Contains(s.onDisk(), invitation), true)
}

func TestInChromiumAChoiceShowsWhatItDiscardsAndNoMore(t *testing.T) {
	_, s, b := withAgent(t, "")
	release := s.hold(1)
	b.typeAfter(invitation, "TODO: Borrow the ladder")
	b.save()
	b.Press(" and a rope")
	b.typeAfter("by May", " Day")
	release()
	b.Sees("#overlaps .draft", "TODO: Borrow the ladder and a rope")
	b.Sees("#overlaps .file", "Nothing")
	b.Control("s")
	b.look("conflict", "write preview activity")
	b.Screen(340, 640, "light")
	b.look("narrow-conflict", "write")
	expect(t, "saved before the choice", strings.Contains(s.onDisk(), "rope"), false)

	b.Click("#take-file")
	b.lacks("a rope")
	b.has("by May Day")
	b.Control("z")
	b.has("a rope")
	b.Control("y")
	b.lacks("a rope")

	b.typeAfter("840", "0")
	s.write(documentName, strings.NewReplacer("840", "850", "310", "320").Replace(s.onDisk()))
	b.Sees("#overlaps .draft", "8400")
	b.Sees("#overlaps .file", "850")
	b.Click("#keep-draft")
	b.Await(`conflict.hidden && saved.textContent == "Saved"`)
	for _, kept := range []string{"by May Day", "- [ ] Borrow the ladder\n", "8400", "320"} {
		expect(t, kept, strings.Contains(s.onDisk(), kept), true)
	}
}

func TestInChromiumUndoGoesByPhrases(t *testing.T) {
	_, s, b := withAgent(t, "")
	sample := s.onDisk()
	b.typeAfter("library", " by teh hall")
	b.typeAfter("mains", " or the well")
	b.Control("z")
	b.has("not the mains\n")
	b.has("library by teh hall")
	b.save()
	b.has("library by the hall")
	b.Control("z")
	b.has("library by teh hall")
	b.Control("z")
	b.Control("z") // there is nothing before the first text
	expect(t, "all undone", b.Value(`editor.value`), sample)
	b.Do(chromedp.KeyEvent("Z", chromedp.KeyModifiers(chromedp.ModifierCtrl)))
	b.Press("!")
	b.has("library by teh hall!,")
}

func TestInChromiumAnEditWaitsForAWordThatIsBeingComposed(t *testing.T) {
	s := newSite(t, "one\n\ntwo\n")
	b := open(s)
	b.typeAfter("two", "")
	chromium.Call(b.Tab, input.ImeSetComposition, input.ImeSetCompositionParams{Text: "にほ", SelectionStart: 2, SelectionEnd: 2})
	s.agentWrote("ONE\n\ntwo\n", "@@ -1 +1 @@\n-one\n+ONE\n")
	b.Sees("#entries", "The agent wrote")
	chromium.Call(b.Tab, input.InsertText, input.InsertTextParams{Text: "日本"})
	b.Await(`editor.value == "ONE\n\ntwo日本\n"`)
}

func TestInChromiumADeletedFileIsWrittenAgain(t *testing.T) {
	const mine = "# Mine\n\n## Next steps\n\n- [ ] One\n"
	run, s, b := withAgent(t, mine)
	remove := func() {
		demotest.Must(t, os.Remove(filepath.Join(s.dir, documentName)))
		b.Sees("#problem", "PROJECT.md")
	}
	remove()
	b.Click("#save")
	b.Await(`problem.hidden && saved.textContent == "Saved"`)
	expect(t, "the file", s.onDisk(), mine)

	remove()
	b.typeAfter("# Mine\n", "TODO: Two")
	b.save()
	b.has("- [ ] Two")
	b.lacks("TODO")
	last := s.onDisk()

	b.awaitState("Finished")
	demotest.Eventually(t, "the folder's end, while the watcher writes to it", func() bool { return os.RemoveAll(s.dir) == nil })
	b.Sees("#problem", "deleted")
	b.save()
	expect(t, "the file after its folder was deleted", s.onDisk(), last)

	remove()
	run.Interrupt()
	run.Finish(130)
	start(t, s.dir)
	expect(t, "the file after a restart", s.onDisk(), last)
	b.Await(`problem.hidden && saved.textContent == "Saved"`)
}

func TestInChromiumAnOversizedDraftIsKeptAndItsErrorClears(t *testing.T) {
	_, s, b := withAgent(t, "")
	sample := s.onDisk()
	b.typeAfter(invitation, "")
	chromium.Call(b.Tab, input.InsertText, input.InsertTextParams{Text: strings.Repeat("pasted ", 300_000/7)})
	b.Control("s")
	b.Sees("#problem", "256 KiB")
	b.Await(`saved.textContent == "Unsaved" && editor.value.length > 300_000`)
	b.Control("z")
	b.Await(`problem.hidden && saved.textContent == "Saved"`)
	expect(t, "the file", s.onDisk(), sample)
}

func TestInChromiumASuspendedProgramIsOffline(t *testing.T) {
	run, s, b := withAgent(t, "")
	run.Signal(syscall.SIGSTOP)
	t.Cleanup(func() { run.Signal(syscall.SIGCONT) })
	b.awaitState("Offline")
	b.typeAfter(invitation, "TODO: Typed while it sleeps")
	b.Control("s")
	b.look("offline", "write preview activity")
	run.Signal(syscall.SIGCONT)
	b.awaitState("Finished")
	expect(t, "filed", strings.Contains(s.onDisk(), "- [ ] Typed while it sleeps"), true)
}

func TestInChromiumEachTabsDraftOutlastsAReloadWhileOffline(t *testing.T) {
	run, s, b := withAgent(t, "")
	second := b.another(s)
	second.typeAfter("mains", " (second tab)")
	run.Interrupt()
	run.Finish(130)
	b.Front()
	b.awaitState("Offline")
	b.typeAfter("library", " (first tab)")
	b.Control("s")
	b.Await(`!problem.hidden && saved.textContent == "Unsaved"`)
	b.Value(`setTimeout(() => location.reload())`)
	b.Await(`!window.editor`)

	s.write(documentName, strings.Replace(s.onDisk(), "840", "850", 1))
	_, s = start(t, s.dir)
	b.visit(s)
	b.has("library (first tab)")
	b.has("850")
	b.lacks("second tab")
	b.Sees("article", "(first tab)")
	b.look("restored", "write preview activity")
	b.save()

	second.Front()
	second.has("library (first tab)")
	second.has("mains (second tab)")
	second.Do(chromedp.Navigate("about:blank"))
	b.Front()
	b.visit(s)
	b.has("mains (second tab)")
	b.Click("#discard")
	b.lacks("second tab")
	b.Await(`restored.hidden && localStorage.length == 0`)
}
