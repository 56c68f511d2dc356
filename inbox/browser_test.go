//go:build full

package inbox

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"hypervigilant/engine"
	"hypervigilant/guard"
	"hypervigilant/internal/store"
	"hypervigilant/internal/testkit/chromium"
	"hypervigilant/internal/testkit/standin"
	"hypervigilant/internal/webpage"
)

const cart = `package shop

// Total is the price of a cart, in cents.
func Total(items []Item, coupon *Coupon) int {
	total := 0
	for i := 0; i <= len(items); i++ {
		total += items[i].Price * items[i].Count
	}
	return total - coupon.Cents
}
`

const returns = "# Returns\n\nYou can send an order back within 30 days.\nRefunds reach your card in 5 days.\n\n## Gifts\n\nA gift can be returned for 14 days, like any order.\n"

// stage is two projects under one inbox: shop is watched in this process, as by the service, and nothing runs for handbook.
type stage struct {
	model          *standin.Model
	shop, handbook folder
	dir, address   string
	stop           func()
}

func newStage(t *testing.T) *stage {
	s := &stage{model: standin.NewModel(standin.OK), dir: t.TempDir()}
	t.Cleanup(s.model.Close)
	standin.SetLoopback(t.Setenv, s.model.URL)
	rig := must(standin.StartRig(t.Context(), t.TempDir(), s.model))
	t.Cleanup(rig.Kill)
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	s.shop = newFolder(t, "shop", must(rig.CreateAgent(t.Context(), "shop")), rig.URL, "")
	s.handbook = newFolder(t, "handbook", must(rig.CreateAgent(t.Context(), "handbook")), rig.URL, "worktree.enabled = true", "returns.md", returns)
	s.shop.Running = true
	s.shop.Must(s.shop.Engine.Run(t.Context(), engine.Once))
	watched := make(chan struct{})
	go func() {
		defer close(watched)
		if err := s.shop.Engine.Run(t.Context(), engine.Watch); t.Context().Err() == nil {
			t.Error(err)
		}
	}()
	t.Cleanup(func() { <-watched })
	s.start(t)
	return s
}

func (s *stage) start(t *testing.T) {
	s.address, s.stop = serve(t, s.dir, s.shop.Project, s.handbook.Project)
}

// play has the model take a second for each step.
func (s *stage) play(steps ...standin.Step) {
	script := standin.Play(steps...)
	s.model.SetScript(func(r standin.Request) standin.Step {
		time.Sleep(time.Second)
		return script(r)
	})
}

// TestInChromium is one day's use, in order.
func TestInChromium(t *testing.T) {
	s := newStage(t)
	browser, stop, err := chromium.Start(context.Background())
	s.shop.Must(err)
	t.Cleanup(stop)
	b := openTab(browser, t, must(webpage.Ticket(t.Context(), s.address)))
	for _, part := range []struct {
		name string
		run  func(tab)
	}{
		{"findings arrive", s.findingsArrive}, {"reply", s.reply}, {"apply and undo", s.applyAndUndo}, {"dismiss", s.dismiss},
		{"lessons", s.lessons}, {"ask and merge", s.askAndMerge}, {"hostile text", s.hostileText}, {"a message waits", s.messageWaits},
		{"typing outlasts its finding", s.typingOutlastsItsFinding}, {"eight tabs", func(b tab) { s.eightTabs(browser, b) }},
		{"restart", func(b tab) { s.restart(b, t) }},
	} {
		if !t.Run(part.name, func(t *testing.T) { part.run(tab{chromium.Tab{T: t, Ctx: b.Ctx}}) }) {
			return
		}
	}
}

func (s *stage) findingsArrive(b tab) {
	b.Sees(".empty", "No open findings")
	b.look("empty")
	b.Value("window.notReloaded = true")
	s.handbook.report(report{"returns.md", 8, "note", "Line 3 gives any order 30 days, not 14.", ""})
	s.play(standin.Use("ReportFinding", report{"cart.go", 9, "warning", "`coupon` is nil for most carts, so this panics.", ""}),
		standin.Use("ReportFinding", report{"cart.go", 6, "error", "The loop runs one past the end of `items`.", "\tfor i := 0; i < len(items); i++ {"}),
		standin.Say("Two problems in `Total`:\n\n1. The loop **reads past** the last item.\n2. A cart without a coupon panics."))
	s.shop.Write("cart.go", cart)
	b.Sees(".removed mark", "=")
	b.Sees(".marked", "return total - coupon.Cents")
	b.Sees(".marked", "A gift can be returned")
	b.Await(`window.notReloaded && document.title.startsWith("(3)")`)
	b.Await(`!$("[title=Waiting]")`)
	b.look("findings")
	b.Press("?")
	b.Sees("#help", "Apply the fix")
	b.Press("\x1b/gift\r")
	b.Sees(".tabs", "0 errors")
	b.lacks("cart.go")
	b.visit(s.address)
}

func (s *stage) reply(b tab) {
	answer := make(chan struct{})
	s.play(standin.Step{Text: "It stands: `Checkout` passes **nil** for guests.", Hold: answer})
	b.Press("jjrDoes the caller not check that?")
	b.send()
	b.Sees("#toast", "Sent")
	b.Sees(".said.person", "Does the caller not check that?")
	b.Sees(".waits", "Waiting for the agent")
	b.Press("rHalf a th")
	close(answer)
	b.Sees(".said.agent strong", "nil")
	b.Press("ought")
	b.Await(`document.activeElement.value == "Half a thought"`)
	b.look("thread")
	request := s.model.Requests()[0]
	holds(b.T, request.Prompt()+strings.Join(request.ToolNames(), " "), "Does the caller not check that?", "is nil for most carts", "Remember")
	b.Press(strings.Repeat("\b", len("Half a thought")) + "\x1b")
}

func (s *stage) applyAndUndo(b tab) {
	b.Press("ka")
	b.Sees("#toast", "Fixed cart.go:6")
	b.lacks("one past the end")
	holds(b.T, s.shop.Read("cart.go"), "i < len")
	b.Press("2")
	b.Sees(".turn .removed mark", "=")
	b.Sees(".turn li strong", "reads past")
	b.Await(`document.body.dataset.online == "true"`)
	b.look("timeline")
	b.choose("Fixed 1 file")
	b.Press("u")
	b.Sees(".pill", "undone")
	holds(b.T, s.shop.Read("cart.go"), "i <= len")
}

func (s *stage) dismiss(b tab) {
	b.visit(s.address)
	b.choose("one past the end")
	b.Press("d\r")
	b.Sees("#toast", "Dismissed")
	b.lacks("one past the end")
	b.Press("z")
	b.Sees(".card", "one past the end")
	b.choose("most carts")
	b.Press("dA cart always has a coupon here.\r")
	b.lacks("most carts")
	b.visit(s.address + "?state=closed")
	b.Sees(".card", "A cart always has a coupon here.")
}

func (s *stage) lessons(b tab) {
	b.visit(s.address + "lessons")
	b.Sees(".lesson", "Said when dismissing a finding on cart.go")
	b.Press("cPrices are in cents.\t[")
	b.send()
	b.Sees("#toast.failed", "glob")
	b.Press("\b**/*.go\r")
	b.Sees(".lesson .meta", "**/*.go")
	b.Await(`$("#teach textarea").value == ""`)
	b.look("lessons")
	b.choose("Prices are")
	b.Press("e")
	b.Value(`document.activeElement.select()`)
	b.Press("Never use floats for money.")
	b.send()
	b.Sees(".lesson .message", "Never use floats")
	b.lacks("Prices are")
	b.choose("always has a coupon")
	b.Press("d\r")
	b.lacks("always has a coupon")
	holds(b.T, fmt.Sprint(must(s.shop.Engine.Lessons(b.T.Context()))), "Never use floats for money. **/*.go", "!Prices", "!coupon")
}

func (s *stage) askAndMerge(b tab) {
	s.handbook.Must(s.handbook.Engine.SetPolicy(b.T.Context(), guard.Yolo))
	s.play(standin.Use("Edit", `{"file_path":"returns.md","old_string":"14 days","new_string":"30 days"}`), standin.Say("Gifts now have 30 days."))
	b.visit(s.address + "?project=" + s.handbook.Key())
	b.Click(`[action="do/request-fix"] button`)
	b.Sees(".said.agent", "Gifts now have 30 days.")
	holds(b.T, strings.Join(s.model.Requests()[0].ToolNames(), " "), "!Remember")

	s.play(standin.Say("| Topic | Days |\n|---|--:|\n| Gifts | 30 |"))
	b.visit(s.address + "timeline")
	b.Press("cWhich limits are there?\t")
	b.Await(`document.activeElement.name == "project"`)
	b.Press(kb.ArrowDown)
	b.Await(`document.activeElement.selectedOptions[0].text == "handbook"`)
	b.send()
	b.Sees(".markdown td", "Gifts")
	holds(b.T, must(s.handbook.Engine.Turns(b.T.Context(), store.TurnFilter{Limit: 1})).Turns[0].Request, "Which limits")

	b.visit(s.address + "status")
	b.Sees(".added mark", "30")
	b.Await(`parseInt($(".spend b").innerText) > 0`)
	b.look("status")
	holds(b.T, s.handbook.Read("returns.md"), "14 days")
	b.Click(`[action="do/merge"] button`)
	b.Sees("#toast", "Merged 1 commit")
	holds(b.T, s.handbook.Read("returns.md"), "!14 days")
}

func (s *stage) hostileText(b tab) {
	var fetched atomic.Int64
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { fetched.Add(1) }))
	defer elsewhere.Close()
	html := `</td></textarea><img src="` + elsewhere.URL + `/a" onerror="window.ran=1"><script>window.ran=1</script>`
	const name = `<img src=x onerror=ran=1>".md`
	s.play(standin.Use("ReportFinding", report{name, 1, "error", html, html + " \u202egone " + strings.Repeat("w", 300)}),
		standin.Say(html+"\n\n![picture]("+elsewhere.URL+"/b) [link]("+elsewhere.URL+"/c) [run](javascript:ran=1) <"+elsewhere.URL+"/d> The end."))
	const isInert = `!window.ran && !$("main :is(img, script, iframe), .markdown a")`
	b.visit(s.address)
	s.shop.Write(name, html+"\n")
	b.Sees(".path", name)
	b.Sees(".message", html)
	b.Sees(".added", html+` \u202egone`)
	b.Await(isInert)
	b.look("hostile")
	b.visit(s.address + "timeline")
	b.Sees(".markdown", "The end.")
	b.Sees(".markdown", html)
	b.Await(isInert)
	b.Await(`performance.getEntriesByType("resource").every(e => e.name.startsWith(location.origin))`)
	if n := fetched.Load(); n > 0 {
		b.T.Errorf("%d requests went elsewhere", n)
	}
}

func (s *stage) messageWaits(b tab) {
	s.model.SetScript(func(standin.Request) standin.Step { return standin.Fail(http.StatusUnauthorized, "the key is wrong") })
	b.Press("cAre you there?")
	b.send()
	b.Sees(".stuck", "Not answered yet")
	b.visit(s.address + "status")
	b.Sees(".status .stuck", "the key is wrong")
	b.look("waiting")
	s.play()
}

func (s *stage) typingOutlastsItsFinding(b tab) {
	s.shop.Write("gone.md", "Soon gone.\n")
	id := s.shop.report(report{"gone.md", 1, "note", "Too short.", ""})
	b.visit(s.address)
	b.choose("Too short.")
	b.Press("rBut I")
	must(s.shop.Engine.Dismiss(b.T.Context(), []string{id}, "", ""))
	b.Sees("[data-gone]", "Too short.")
	b.Press(" like it")
	b.visit(s.address)
	b.Click("#drafts summary")
	b.Sees("#drafts", "But I like it")
	b.Click("#drafts a")
	b.Await(`$("[data-open] textarea").value == "But I like it"`)
}

func (s *stage) eightTabs(browser context.Context, b tab) {
	b.visit(s.address)
	tabs := []tab{b}
	for len(tabs) < 8 {
		tabs = append(tabs, openTab(browser, b.T, s.address))
	}
	last := tabs[7]
	last.choose("one past the end")
	last.Press("rFrom the last tab\x1ba")
	last.Sees("#toast", "Fixed")
	last.Click("#drafts summary")
	for _, each := range tabs {
		each.Front()
		each.lacks("one past the end")
		each.Await(`document.body.dataset.online == "true" && $("#drafts").textContent.includes("From the last tab")`)
	}
	b.Front()
}

func (s *stage) restart(b tab, whole *testing.T) {
	b.Front()
	b.visit(s.address + "lessons")
	b.Press("cTyped before")
	b.Do(chromedp.Reload())
	b.Await(`document.body.dataset.online == "true" && $("#teach textarea").value == "Typed before"`)
	b.Value("window.notReloaded = true")
	s.stop()
	b.Sees("#offline", "Offline")
	b.Press("c and during a restart.")
	b.send()
	b.Sees("#toast.failed", "What you typed is kept")
	b.look("offline")
	_, _, err := s.shop.Engine.Teach(b.T.Context(), "Taught meanwhile.", "")
	s.shop.Must(err)
	s.start(whole)
	b.Sees(".lesson", "Taught meanwhile.")
	b.send()
	b.Sees(".lesson", "Typed before and during a restart.")
	b.Await(`window.notReloaded && $("#offline").hidden`)
}
