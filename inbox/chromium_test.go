//go:build full

package inbox

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

var (
	screenshots = flag.String("screenshots", "", "save screenshots in this folder")
	patience    = flag.Duration("patience", 2*time.Minute, "how long to wait for a condition")
)

type tab struct {
	t   *testing.T
	ctx context.Context
}

func openTab(browser context.Context, t *testing.T, address string) tab {
	t.Helper()
	ctx, cancel := chromedp.NewContext(browser)
	t.Cleanup(cancel)
	b := tab{t, ctx}
	b.do(chromedp.EmulateViewport(1280, 900))
	b.front()
	b.visit(address)
	return b
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

func (b tab) front() { must(chromedp.Call(b.ctx, cdppage.BringToFront, cdp.Empty{})) }

func (b tab) visit(address string) {
	b.t.Helper()
	b.do(chromedp.Navigate(address))
	b.await(`document.body.dataset.online == "true"`)
}

// value evaluates JavaScript, with $ for querySelector. It fails while a page loads.
func (b tab) value(expression string) string {
	text, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String(($ => "+expression+")(s => document.querySelector(s)))"))
	if err != nil {
		return err.Error()
	}
	return text
}

func (b tab) await(condition string) {
	b.t.Helper()
	for deadline := time.Now().Add(*patience); b.value(condition) != "true"; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.t.Fatalf("never true: %s\nIt is %s, and the page says:\n%s", condition, b.value(condition), b.value("document.body.innerText"))
		}
	}
}

func (b tab) sees(selector, text string) {
	b.t.Helper()
	b.await(fmt.Sprintf(`[...document.querySelectorAll(%q)].some(e => e.checkVisibility() && e.innerText.includes(%q))`, selector, text))
}

func (b tab) lacks(text string) {
	b.t.Helper()
	b.await(fmt.Sprintf(`!$("main").innerText.includes(%q)`, text))
}

// press sends each key with its text in one event, as a keyboard does, so that a shortcut can hold the text back.
func (b tab) press(keys string) {
	for _, key := range keys {
		events := kb.Encode(key)
		down, up := *events[0], *events[len(events)-1]
		down.Text = events[1].Text
		must(chromedp.Call(b.ctx, input.DispatchKeyEvent, down))
		must(chromedp.Call(b.ctx, input.DispatchKeyEvent, up))
	}
}

func (b tab) send()                 { b.do(chromedp.KeyEvent("\r", chromedp.KeyModifiers(chromedp.ModifierCtrl))) }
func (b tab) click(selector string) { b.do(chromedp.Click(chromedp.CSS(selector))) }

// choose puts the focus on the card that holds a text.
func (b tab) choose(text string) {
	b.t.Helper()
	b.sees(".card", text)
	b.value(fmt.Sprintf(`[...document.querySelectorAll(".card")].find(e => e.innerText.includes(%q)).focus()`, text))
}

// look checks that the page fits, wide and narrow, in light and in dark.
func (b tab) look(name string) {
	b.t.Helper()
	for _, look := range []struct {
		width          int64
		scheme, ground string
	}{{390, "dark", "rgb(15, 17, 21)"}, {1280, "light", "rgb(246, 247, 249)"}} {
		b.do(chromedp.EmulateViewport(look.width, 900))
		must(chromedp.Call(b.ctx, emulation.SetEmulatedMedia,
			emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: look.scheme}}}))
		b.await(fmt.Sprintf(`getComputedStyle(document.body).backgroundColor == %q`, look.ground))
		b.await(`[document.documentElement, ...document.querySelectorAll(".file")].every(e => e.scrollWidth <= e.clientWidth)`)
		if *screenshots != "" {
			picture := must(chromedp.Run(b.ctx, chromedp.CaptureScreenshot()))
			if err := os.WriteFile(filepath.Join(*screenshots, name+"-"+look.scheme+".png"), picture, 0o600); err != nil {
				b.t.Fatal(err)
			}
		}
	}
}
