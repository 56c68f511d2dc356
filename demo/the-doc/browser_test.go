//go:build full

package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"hypervigilant/demo/internal/demotest"
)

// long has its Inbox at the top, and all else far down.
var long = func() string {
	text := "# Plan\n\n[Budget](#budget) [Activity](#activity) [Again](#größe--2-1) [None](#none) [Unsafe](javascript:x)\n\n## Inbox\n\n"
	for i := range 120 {
		text += fmt.Sprintf("Paragraph %d. %s\n\n", i, strings.Repeat("Some more words. ", i%7*3))
		text += map[int]string{20: "## Größe & 2\n\n", 40: "## Größe & 2\n\nThe second.\n\n", 60: "## Activity\n\n", 80: "## Budget\n\n", 100: "## Next steps\n\n- [ ] One\n\n"}[i]
	}
	return text
}()

func TestInChromiumTheAgentsEditAppearsHighlighted(t *testing.T) {
	_, s, b := withAgent(t, "")
	b.Await(`article.querySelector("img").naturalWidth > 0`)
	b.Value(`window.notReloaded = true`)

	b.typeAfter(invitation, "TODO: Borrow teh ladder\nDecision: Herbs go nearest the door\n")
	b.Await(`article.textContent.includes("teh ladder") && saved.textContent == "Unsaved"`)
	expect(t, "saved by typing alone", strings.Contains(s.onDisk(), "ladder"), false)
	b.Do(chromedp.KeyEvent("s", chromedp.KeyModifiers(chromedp.ModifierMeta)))
	b.awaitState("Finished")
	b.lacks("Decision: Herbs")
	const revised = `[...%s.querySelectorAll(".revised")].map(e => e.textContent.trim()).join("|") == %q`
	b.Await(fmt.Sprintf(revised, "lines", "- [ ] Borrow the ladder|- Herbs go nearest the door"))
	b.Await(fmt.Sprintf(revised, "article", "Borrow the ladder|Herbs go nearest the door"))
	expect(t, "the draft", b.Value(`editor.value`), s.onDisk())
	expect(t, "the same page", b.Value(`window.notReloaded`), "true")
	expect(t, "model output or paths in the panel", b.Value(`/ladder|filed|\//.test(entries.textContent)`), "false")

	b.look("wide", "write preview activity")
	b.Screen(900, 760, "light")
	b.look("tablet", "write activity")
	b.Screen(390, 800, "light")
	for _, view := range []string{"preview", "activity", "write"} {
		b.Click(`nav [data-view="` + view + `"]`)
		b.look("narrow-"+view, view)
	}
	b.Screen(1440, 900, "dark")
	b.look("dark", "write preview activity")
}

func TestInChromiumALinkToAHeadingScrolls(t *testing.T) {
	_, s, b := withAgent(t, long)
	tabs := func() int {
		all, err := chromedp.Targets(b.Ctx)
		demotest.Must(t, err)
		n := 0
		for _, target := range all {
			if strings.HasPrefix(target.URL, s.url) {
				n++
			}
		}
		return n
	}
	for i, text := range []string{"Budget", "Activity", "The second.", "Inbox", "Inbox"} {
		b.Click(fmt.Sprintf(`article a:nth-of-type(%d)`, i+1))
		b.Await(inView("preview", text))
	}
	expect(t, "tabs", tabs(), 1)
}

func TestInChromiumEightTabsCanSave(t *testing.T) {
	_, s, first := withAgent(t, "")
	last := first
	for range 7 {
		last = first.another(s)
	}
	last.typeAfter(invitation, "TODO: From the eighth tab")
	last.save()
	first.Front()
	first.has("- [ ] From the eighth tab")
}

func TestInChromiumTablesAreReadable(t *testing.T) {
	_, _, b := withAgent(t, "| Count | Item | Middle |\n|--:|:--|:-:|\n| 840 | Beds and soil for the roof | x |\n\n"+
		strings.Repeat("| Responsibility ", 8)+"|\n"+strings.Repeat("|---", 8)+"|\n"+strings.Repeat("| Administrator ", 8)+"|\n")
	b.Sees("td", "840")
	const textOf = `(cell => { const range = new Range(); range.selectNodeContents(cell); return range })`
	b.Await(`(range => range($("td + td")).getBoundingClientRect().left - range($("td")).getBoundingClientRect().right >= 16)(` + textOf + `)`)
	expect(t, "alignment", b.Value(`[...$("tbody tr").cells].map(cell => getComputedStyle(cell).textAlign)`), "right,left,center")
	b.look("tables", "write preview activity")
	b.Screen(390, 800, "light")
	b.Click(`nav [data-view="preview"]`)
	b.look("narrow-tables", "preview")
	expect(t, "a word is whole", b.Value(textOf+`($("table + table td")).getClientRects().length`), "1")
	expect(t, "the wide table scrolls", b.Value(`($("table + table").scrollLeft = 50, $("table + table").scrollLeft)`), "50")
}

func TestInChromiumAnEditFarDownCanBeFound(t *testing.T) {
	_, _, b := withAgent(t, long)
	b.typeAfter("## Inbox\n", "TODO: Far down")
	b.save()
	b.lacks("TODO")
	b.Await(inView("preview", "Far down"))
	b.Await(inView("write", "## Inbox"))
	b.Press("typing")
	b.Await(inView("preview", "typing"))

	b.Click("#legend")
	b.Await(inView("write", "Far down") + "&&" + inView("preview", "Far down"))
	b.look("far-down", "write preview activity")

	b.typeAfter("Paragraph 30.", " teh")
	b.save()
	b.has("Paragraph 30. the")
	b.Screen(390, 800, "light")
	b.Value(`$("#write .scroll").scrollTop = 0`)
	b.Click(`nav [data-view="preview"]`)
	b.Click("#legend")
	b.Await(inView("preview", "Paragraph 30. the"))
}

func TestInChromiumThePreviewFollowsTheEditor(t *testing.T) {
	b := open(newSite(t, long))
	for _, text := range []string{"Paragraph 70.", "Paragraph 119.", "Paragraph 14.", "Inbox"} {
		b.Value(fmt.Sprintf(`[...lines.children].find(e => e.textContent.includes(%q)).scrollIntoView({block: "center"})`, text))
		b.Await(inView("preview", text))
	}
}

func TestInChromiumThePortAloneGivesNothing(t *testing.T) {
	_, s, b := withAgent(t, "Private.\n")
	b.Do(chromedp.Navigate(b.Value(`location.origin`)))
	b.Sees("body", "The secret in this address is missing")
	expect(t, "a save", (&site{t: t, url: b.Value(`location.origin`)}).save("Theirs.\n", s.revision()).status, 403)
	expect(t, "the file", s.onDisk(), "Private.\n")
}

func TestInChromiumNoScriptRuns(t *testing.T) {
	s := newSite(t, "<script>window.ran = 1</script>\n\na <img src=x onerror=\"window.ran = 1\">\n\n![](a.svg)\n")
	s.write("a.svg", scriptedSVG)
	b := open(s)
	b.Await(`article.querySelector("img").naturalWidth == 9`)
	expect(t, "shown as text", b.Value(`article.textContent.includes("<script>") && article.querySelectorAll("img, script").length`), "1")
	expect(t, "script in the page", b.Value(`window.ran`), "undefined")

	b.Do(chromedp.Navigate(s.url + "/a.svg"))
	expect(t, "the open document", b.Value(`document.documentElement.tagName`), "svg")
	expect(t, "script in the SVG", b.Value(`window.ran`), "undefined")
}
