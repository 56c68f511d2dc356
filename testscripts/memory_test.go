package testscripts

import (
	"fmt"
	"strings"
)

func init() {
	commands["many-saves"] = manySaves
	commands["every"] = every
}

// manySaves saves notes of 4 kB under a project's first `watch`, and lets each have its turn before the next.
func manySaves(w *world, neg bool, args []string) {
	w.need(!neg && len(args) == 2, "many-saves N N-WHEN-FULL")
	n := w.number(args[0])
	if full {
		n = w.number(args[1])
	}
	for i := range n {
		name := fmt.Sprintf("note-%d.md", i+1)
		w.write(name, 0, strings.Repeat("A line of "+name+", to take up room.\n", 100))
		done := fmt.Sprintf("turn %d done", i+1)
		read := w.outputReader("watch", done)
		w.until(func() (string, bool) {
			output := read()
			return output, strings.Contains(output, done)
		})
	}
}

// every checks that there are entries, and that each of them matches.
func every(w *world, neg bool, args []string) {
	w.need(!neg && len(args) == 2, "every WHAT RE")
	entries, pattern := w.entries(args[0]), w.pattern(args[1])
	if len(entries) == 0 {
		w.Fatalf("there are no %s", args[0])
	}
	for i, entry := range entries {
		if !pattern.MatchString(entry) {
			w.Fatalf("number %d of %d %s does not match:\n%s", i+1, len(entries), args[0], entry)
		}
	}
	w.Logf("all %d %s match", len(entries), args[0])
}
