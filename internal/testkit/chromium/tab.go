package chromium

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// A test may bind these to flags.
var (
	Patience    = 2 * time.Minute // how long Await waits
	Screenshots string            // the folder for them, or "" for none
)

// Tab is a page that a test uses as a person would. What goes wrong ends the test.
type Tab struct {
	T   *testing.T
	Ctx context.Context
}

// NewTab opens a tab in front of the others. It answers yes when a page asks whether to leave it.
func NewTab(browser context.Context, t *testing.T) Tab {
	t.Helper()
	ctx, cancel := chromedp.NewContext(browser)
	t.Cleanup(cancel)
	b := Tab{t, ctx}
	b.Front()
	dialogs := chromedp.Events(ctx, page.JavascriptDialogOpening)
	go func() {
		for _, err := range dialogs {
			if err != nil {
				return
			}
			_, _ = chromedp.Call(ctx, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: true}) // the tab may be gone
		}
	}()
	return b
}

func (b Tab) must(err error) {
	b.T.Helper()
	if err != nil {
		b.T.Fatal(err)
	}
}

// Call sends a command of the DevTools protocol.
func Call[P, R any](b Tab, command cdp.Command[P, R], params P) {
	b.T.Helper()
	_, err := chromedp.Call(b.Ctx, command, params)
	b.must(err)
}

// Do runs chromedp's actions.
func (b Tab) Do(steps ...chromedp.Action[chromedp.Void]) {
	b.T.Helper()
	b.must(chromedp.Do(b.Ctx, steps...))
}

// Front makes it the tab that is looked at.
func (b Tab) Front() { Call(b, page.BringToFront, cdp.Empty{}) }

// Value evaluates JavaScript, with $ for querySelector. While a page loads, it gives an error's text.
func (b Tab) Value(expression string) string {
	text, err := chromedp.Run(b.Ctx, chromedp.Evaluate[string]("String(($ => "+expression+")(s => document.querySelector(s)))"))
	if err != nil {
		return err.Error()
	}
	return text
}

// Await waits until a condition in JavaScript is true.
func (b Tab) Await(condition string) {
	b.T.Helper()
	for deadline := time.Now().Add(Patience); b.Value(condition) != "true"; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.T.Fatalf("never true: %s\nIt is %s, and the page says:\n%.3000s", condition, b.Value(condition), b.Value("document.body.innerText"))
		}
	}
}

// Sees waits for a visible element that holds a text.
func (b Tab) Sees(selector, text string) {
	b.T.Helper()
	b.Await(fmt.Sprintf(`[...document.querySelectorAll(%q)].some(e => e.checkVisibility() && e.innerText.includes(%q))`, selector, text))
}

// Press sends each key with its text in one event, as a keyboard does, so that a shortcut can hold the text back.
func (b Tab) Press(keys string) {
	for _, key := range keys {
		events := kb.Encode(key)
		down, up := *events[0], *events[len(events)-1]
		down.Text = events[1].Text
		Call(b, input.DispatchKeyEvent, down)
		Call(b, input.DispatchKeyEvent, up)
	}
}

// Control presses a key with Ctrl.
func (b Tab) Control(key string) {
	b.Do(chromedp.KeyEvent(key, chromedp.KeyModifiers(chromedp.ModifierCtrl)))
}

// Click uses the mouse.
func (b Tab) Click(selector string) { b.Do(chromedp.Click(chromedp.CSS(selector))) }

// Screen sets the window's size, and "light" or "dark".
func (b Tab) Screen(width, height int64, scheme string) {
	b.Do(chromedp.EmulateViewport(width, height))
	Call(b, emulation.SetEmulatedMedia,
		emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}})
}

// Screenshot saves name.png in Screenshots.
func (b Tab) Screenshot(name string) {
	b.T.Helper()
	if Screenshots != "" {
		picture, err := chromedp.Run(b.Ctx, chromedp.CaptureScreenshot())
		b.must(err)
		b.must(os.WriteFile(filepath.Join(Screenshots, name+".png"), picture, 0o600))
	}
}
