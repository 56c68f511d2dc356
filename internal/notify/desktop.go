package notify

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gen2brain/beeep"
	"golang.org/x/time/rate"

	"hypervigilant/internal/display"
	"hypervigilant/internal/event"
	"hypervigilant/internal/finding"
)

// The desktop gets up to desktopBurst notifications at once, and then one each desktopPause, which sums up the rest.
const (
	desktopBurst = 3
	desktopPause = time.Minute
	maxLines     = 3
	maxLineBytes = 200
)

var nameApp = sync.OnceFunc(func() { beeep.AppName = "Hypervigilant" })

// inert swaps the characters that a desktop may take for markup, an escape or a script for ones that look alike.
// Escaping them would show the escapes on a desktop that reads no markup.
var inert = strings.NewReplacer("<", "‹", ">", "›", "&", "＆", `\`, "∖", "$", "＄", "`", "'", `"`, "'")

func desktopOutlet() *outlet {
	send := func(_ context.Context, events []event.Event) error {
		nameApp()
		title, body := describe(events)
		if err := beeep.Notify(title, body, ""); err != nil {
			return fmt.Errorf("there is no desktop to notify, so set it to false or use notify.command: %w", err)
		}
		return nil
	}
	return &outlet{name: "notify.desktop", pace: rate.NewLimiter(rate.Every(desktopPause), desktopBurst), batch: maxQueued, send: send}
}

// describe puts the gravest first. Both texts begin with a word of ours, so that no program takes them for an option.
func describe(events []event.Event) (title, body string) {
	events = slices.SortedStableFunc(slices.Values(events), func(a, b event.Event) int { return urgency(b) - urgency(a) })
	title = "Delivery is stuck"
	if events[0].Finding != nil {
		title = display.Count(len(events), "new finding")
	}
	var lines []string
	for _, e := range events[:min(len(events), maxLines)] {
		line := "waiting: " + e.Text
		if f := e.Finding; f != nil {
			line = fmt.Sprintf("%s in %s: %s", f.Severity, f.Place(), f.Message)
		}
		lines = append(lines, plain(line))
	}
	if more := len(events) - maxLines; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return plain(title + " in " + events[0].Project), strings.Join(lines, "\n")
}

func urgency(e event.Event) int {
	if e.Finding == nil {
		return finding.Rank(finding.Error) + 1
	}
	return finding.Rank(e.Finding.Severity)
}

func plain(text string) string {
	return inert.Replace(display.Escape(display.ClipLine(text, maxLineBytes)))
}
