//go:build full

package main

import (
	"context"
	"flag"
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"hypervigilant/demo/internal/demotest"
	"hypervigilant/internal/testkit/chromium"
)

func init() {
	flag.StringVar(&chromium.Screenshots, "screenshots", "", "save screenshots in this folder")
	flag.DurationVar(&chromium.Patience, "patience", chromium.Patience, "how long to wait for a condition")
}

// tab shows the page. In its JavaScript, an element is known by its id.
type tab struct {
	chromium.Tab
	browser context.Context
}

// open starts a browser.
func open(s *site) tab {
	s.t.Helper()
	browser, stop, err := chromium.Start(context.Background())
	demotest.Must(s.t, err)
	s.t.Cleanup(stop)
	return tab{browser: browser}.another(s)
}

func (b tab) another(s *site) tab {
	s.t.Helper()
	b.Tab = chromium.NewTab(b.browser, s.t)
	b.Screen(1440, 900, "light")
	b.visit(s)
	return b
}

func (b tab) visit(s *site) {
	b.T.Helper()
	b.Do(chromedp.Navigate(s.url + "/"))
	b.Await(`!editor.readOnly`)
}

// withAgent opens the whole demo on a document, or for "" on the sample.
func withAgent(t *testing.T, document string) (*demotest.Run, *site, tab) {
	t.Helper()
	s := &site{t: t, dir: t.TempDir()}
	if document != "" {
		s.write(documentName, document)
	}
	run, s := start(t, s.dir)
	b := open(s)
	b.awaitState("Listening")
	return run, s, b
}

func (b tab) awaitState(state string) {
	b.T.Helper()
	b.Await(fmt.Sprintf(`state.textContent == %q`, state))
}

func (b tab) has(text string) {
	b.T.Helper()
	b.Await(fmt.Sprintf(`editor.value.includes(%q)`, text))
}

func (b tab) lacks(text string) {
	b.T.Helper()
	b.Await(fmt.Sprintf(`!editor.value.includes(%q)`, text))
}

func (b tab) typeAfter(text, keys string) {
	b.T.Helper()
	b.has(text)
	b.Value(fmt.Sprintf(`(editor.focus(), editor.selectionStart = editor.selectionEnd = editor.value.indexOf(%q) + %d)`, text, len(text)))
	b.Press(strings.ReplaceAll(keys, "\n", "\r"))
}

func (b tab) save() {
	b.T.Helper()
	b.Control("s")
	b.Await(`saved.textContent == "Saved"`)
}

// inView is the condition that a pane shows a line with this text without scrolling.
func inView(pane, text string) string {
	return fmt.Sprintf(`[...document.querySelectorAll("#%[1]s :is(#lines div, p, li, h2)")].some(e => {
		const box = e.getBoundingClientRect(), frame = $("#%[1]s .scroll").getBoundingClientRect();
		return e.textContent.includes(%[2]q) && box.top >= frame.top - 1 && box.bottom <= frame.bottom + 1 })`, pane, text)
}

// look checks the layout, and which panes it shows.
func (b tab) look(name, panes string) {
	b.T.Helper()
	b.Await(`document.getAnimations().every(a => a.animationName != "arrive") && [...document.images].every(i => i.complete)`)
	expect(b.T, name+" panes", b.Value(`[...document.querySelectorAll(".pane")].filter(p => p.checkVisibility({visibilityProperty: true})).map(p => p.id).join(" ")`), panes)
	expect(b.T, name+" fits", b.Value(`[document.documentElement, ...document.querySelectorAll(".scroll")].every(e => e.scrollWidth <= e.clientWidth)`), "true")
	expect(b.T, name+" wraps as its copy does", b.Value(`editor.scrollHeight == editor.clientHeight`), "true")
	b.Screenshot(name)
}
