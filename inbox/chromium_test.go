//go:build full

package inbox

import (
	"context"
	"flag"
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"

	"hypervigilant/internal/testkit/chromium"
)

func init() {
	flag.StringVar(&chromium.Screenshots, "screenshots", "", "save screenshots in this folder")
	flag.DurationVar(&chromium.Patience, "patience", chromium.Patience, "how long to wait for a condition")
}

type tab struct{ chromium.Tab }

func openTab(browser context.Context, t *testing.T, address string) tab {
	t.Helper()
	b := tab{chromium.NewTab(browser, t)}
	b.Screen(1280, 900, "light")
	b.visit(address)
	return b
}

func (b tab) visit(address string) {
	b.T.Helper()
	b.Do(chromedp.Navigate(address))
	b.Await(`document.body.dataset.online == "true"`)
}

func (b tab) lacks(text string) {
	b.T.Helper()
	b.Await(fmt.Sprintf(`!$("main").innerText.includes(%q)`, text))
}

func (b tab) send() { b.Control("\r") }

// choose puts the focus on the card that holds a text.
func (b tab) choose(text string) {
	b.T.Helper()
	b.Sees(".card", text)
	b.Value(fmt.Sprintf(`[...document.querySelectorAll(".card")].find(e => e.innerText.includes(%q)).focus()`, text))
}

// look checks that the page fits, wide and narrow, in light and in dark.
func (b tab) look(name string) {
	b.T.Helper()
	for _, look := range []struct {
		width          int64
		scheme, ground string
	}{{390, "dark", "rgb(15, 17, 21)"}, {1280, "light", "rgb(246, 247, 249)"}} {
		b.Screen(look.width, 900, look.scheme)
		b.Await(fmt.Sprintf(`getComputedStyle(document.body).backgroundColor == %q`, look.ground))
		b.Await(`[document.documentElement, ...document.querySelectorAll(".file")].every(e => e.scrollWidth <= e.clientWidth)`)
		b.Screenshot(name + "-" + look.scheme)
	}
}
