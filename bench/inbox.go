package main

import (
	"fmt"
	"time"

	"github.com/chromedp/chromedp"

	"hypervigilant/internal/store"
	"hypervigilant/internal/testkit/chromium"
)

// inboxPage times the page in Chromium, beside a watcher, with the history and the open findings at their bounds.
func inboxPage(b *bench) {
	p := b.newProject(b.notes(10_000), b.rig.URL)
	p.do("watch --once")
	fillHistory(p)
	p.watch()
	server := p.spawn(p.root, p.argv("inbox --no-open")...)
	address := p.await(server.output, server.started, "http://").text
	tab, stop, err := chromium.Start(b.ctx)
	check(err)
	defer stop()
	until := func(condition string) {
		for began := time.Now(); !must(chromedp.Run(tab, chromedp.Evaluate[bool]("Boolean("+condition+")"))); b.sleep(5 * ms) {
			if time.Since(began) > patience {
				fail("the inbox never showed %s", condition)
			}
		}
	}

	const painted = `performance.getEntriesByName("first-contentful-paint")[0]`
	firstView := median(9, func() time.Duration {
		check(chromedp.Do(tab, chromedp.Navigate(address)))
		until(fmt.Sprintf(`%s && document.querySelector(".marked") && parseInt(document.title.slice(1)) >= %d`, painted, store.MaxOpenFindings))
		took := must(chromedp.Run(tab, chromedp.Evaluate[float64](
			`Math.max(`+painted+`.startTime, performance.getEntriesByType("navigation")[0].domContentLoadedEventEnd)`)))
		b.sleep(time.Second) // the page checks once more for news
		return time.Duration(took * float64(ms))
	})
	row(b, "The inbox with 2,000 open findings and more, first view", firstView, atMost(200*ms))

	row(b, "The same, from a new finding's storing to its card", median(9, func() time.Duration {
		b.sleep(time.Second)
		id := storeFixes(p, 1)
		began := time.Now()
		until(fmt.Sprintf(`document.querySelector('.card[id$="-%s"]')`, id))
		return time.Since(began)
	}), atMost(300*ms))
}
