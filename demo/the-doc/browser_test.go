//go:build full

package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"hypervigilant/demo/internal/demotest"
	"hypervigilant/internal/event"
)

var screenshots = flag.String("screenshots", "", "save screenshots in this folder")

type browser struct {
	t   *testing.T
	ctx context.Context
}

// open shows a page in Chromium, which is kept from calling home.
func open(t *testing.T, url string) browser {
	t.Helper()
	program, err := exec.LookPath("chromium")
	demotest.Must(t, err)
	options := []chromedp.ExecAllocatorOption{chromedp.ExecPath(program), chromedp.Headless, chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")}
	for name := range strings.FieldsSeq("disable-gpu disable-quic no-first-run disable-background-networking disable-component-update disable-sync no-proxy-server") {
		options = append(options, chromedp.Flag(name, true))
	}
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	b := browser{t, ctx}
	b.do(chromedp.EmulateViewport(1440, 900), chromedp.Navigate(url))
	b.await(`!editor.readOnly`)
	return b
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	demotest.Must(b.t, chromedp.Do(b.ctx, steps...))
}

// value evaluates JavaScript, in which an element is known by its id.
func (b browser) value(expression string) string {
	b.t.Helper()
	text, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	demotest.Must(b.t, err)
	return text
}

func (b browser) await(condition string) {
	b.t.Helper()
	demotest.Eventually(b.t, condition, func() bool { return b.value(condition) == "true" })
}

func (b browser) typeAfter(text, keys string) {
	b.t.Helper()
	b.value(fmt.Sprintf(`(editor.focus(), editor.selectionStart = editor.selectionEnd = editor.value.indexOf(%q) + %d)`, text, len(text)))
	b.do(chromedp.KeyEvent(strings.ReplaceAll(keys, "\n", "\r")))
}

func (b browser) click(selector string) { b.do(chromedp.Click(chromedp.CSS(selector))) }
func (b browser) controlS() {
	b.do(chromedp.KeyEvent("s", chromedp.KeyModifiers(chromedp.ModifierCtrl)))
}
func (b browser) commandS() {
	b.do(chromedp.KeyEvent("s", chromedp.KeyModifiers(chromedp.ModifierMeta)))
}

// look checks the layout, and which panes it shows.
func (b browser) look(name, panes string) {
	b.t.Helper()
	b.await(`document.getAnimations().every(a => a.animationName != "arrive") && [...document.images].every(i => i.complete)`)
	expect(b.t, name+" panes", b.value(`[...document.querySelectorAll(".pane")].filter(p => p.offsetWidth).map(p => p.id).join(" ")`), panes)
	expect(b.t, name+" fits", b.value(`[document.documentElement, ...document.querySelectorAll(".scroll")].every(e => e.scrollWidth <= e.clientWidth)`), "true")
	expect(b.t, name+" wraps as its copy does", b.value(`editor.scrollHeight == editor.clientHeight`), "true")
	if *screenshots != "" {
		picture, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
		demotest.Must(b.t, err)
		demotest.Must(b.t, os.WriteFile(filepath.Join(*screenshots, name+".png"), picture, 0o600))
	}
}

func TestInChromiumTheAgentsEditAppearsHighlighted(t *testing.T) {
	run, s := start(t, t.TempDir())
	b := open(t, s.url)
	b.await(`state.textContent == "Listening"`)
	b.await(`article.querySelector("img").naturalWidth > 0`)
	b.value(`window.notReloaded = true`)

	b.typeAfter(invitation, "TODO: Borrow teh ladder\nDecision: Herbs go nearest the door\n")
	b.await(`article.textContent.includes("teh ladder") && saved.textContent == "Unsaved"`)
	expect(t, "saved by typing alone", strings.Contains(s.onDisk(), "ladder"), false)
	b.controlS()
	b.await(`state.textContent == "Finished" && !editor.value.includes("TODO: Borrow")`)
	const revised = `[...%s.querySelectorAll(".revised")].map(e => e.textContent.trim()).join("|")`
	expect(t, "the editor", b.value(fmt.Sprintf(revised, "lines")), "- [ ] Borrow the ladder|- Herbs go nearest the door")
	expect(t, "the preview", b.value(fmt.Sprintf(revised, "article")), "Borrow the ladder|Herbs go nearest the door")
	expect(t, "the draft", b.value(`editor.value`), s.onDisk())
	expect(t, "the same page", b.value(`window.notReloaded`), "true")
	expect(t, "model output or paths in the panel", b.value(`/ladder|filed|\//.test(entries.textContent)`), "false")

	b.look("wide", "write preview activity")
	b.do(chromedp.EmulateViewport(900, 760))
	b.look("tablet", "write activity")
	b.do(chromedp.EmulateViewport(390, 800))
	for _, view := range []string{"preview", "activity", "write"} {
		b.click(`nav [data-view="` + view + `"]`)
		b.look("narrow-"+view, view)
	}
	b.do(chromedp.EmulateViewport(1440, 900))
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia,
		emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: "dark"}}})
	demotest.Must(t, err)
	b.look("dark", "write preview activity")

	run.Interrupt()
	run.Finish(130)
	b.await(`state.textContent == "Offline"`)
	b.typeAfter(invitation, "late")
	b.controlS()
	b.await(`problem.textContent.includes("not running") && editor.value.includes("late") && saved.textContent == "Unsaved"`)
}

func TestInChromiumTypingIsNeverOverwritten(t *testing.T) {
	s := newSite(t, "# Plan\n\nfirst\n")
	s.page.hear(event.Event{Kind: event.TurnStart})
	b := open(t, s.url)
	b.typeAfter("first", " draft")
	s.agentWrote("# Plan\n\nsecond\n", "@@ -3 +3 @@\n-first\n+second\n")
	b.await(`!conflict.hidden && article.querySelector(".revised")?.textContent == "second"`)
	expect(t, "the draft", b.value(`editor.value`), "# Plan\n\nfirst draft\n")
	b.controlS()
	b.look("conflict", "write preview activity")
	b.do(chromedp.EmulateViewport(340, 640))
	b.look("narrow-conflict", "write")
	expect(t, "the file before the choice", s.onDisk(), "# Plan\n\nsecond\n")

	b.click("#keep-draft")
	b.await(`conflict.hidden && saved.textContent == "Saved"`)
	expect(t, "the file", s.onDisk(), "# Plan\n\nfirst draft\n")

	b.typeAfter("draft", " again")
	s.write(documentName, "third\n")
	b.await(`!conflict.hidden`)
	b.click("#take-file")
	b.await(`conflict.hidden && editor.value == "third\n"`)

	// With nothing unsaved the file simply appears, and the caret stays with its word.
	b.typeAfter("thi", "")
	s.write(documentName, "above\nthird\n")
	b.await(`editor.value.startsWith("above")`)
	b.do(chromedp.KeyEvent("!"))
	b.commandS()
	b.await(`saved.textContent == "Saved"`)
	expect(t, "the file after Cmd+S", s.onDisk(), "above\nthi!rd\n")
}

func TestInChromiumAnOversizedDraftIsKept(t *testing.T) {
	full := strings.Repeat(strings.Repeat("a", 63)+"\n", maxDocument/64)
	s := newSite(t, full)
	b := open(t, s.url)
	b.typeAfter("a", "b")
	b.controlS()
	b.await(`problem.textContent.includes("256 KiB") && saved.textContent == "Unsaved" && editor.value.startsWith("ab")`)
	expect(t, "the file is untouched", s.onDisk() == full, true)
}

func TestInChromiumNoScriptRuns(t *testing.T) {
	s := newSite(t, "<script>window.ran = 1</script>\n\na <img src=x onerror=\"window.ran = 1\">\n\n![](a.svg)\n")
	s.write("a.svg", scriptedSVG)
	b := open(t, s.url)
	b.await(`article.querySelector("img").naturalWidth == 9`)
	expect(t, "shown as text", b.value(`article.textContent.includes("<script>") && article.querySelectorAll("img, script").length`), "1")
	expect(t, "script in the page", b.value(`window.ran`), "undefined")

	b.do(chromedp.Navigate(s.url + "/a.svg"))
	expect(t, "the open document", b.value(`document.documentElement.tagName`), "svg")
	expect(t, "script in the SVG", b.value(`window.ran`), "undefined")
}
