package testscripts

import (
	"flag"
	"fmt"
	"os"
	"strconv"
	"time"
)

func init() {
	commands["await"] = await
	commands["count"] = count
}

func await(w *world, neg bool, args []string) {
	var times int
	args = w.options(args, func(f *flag.FlagSet) { f.IntVar(&times, "count", 1, "") })
	w.need(!neg && len(args) > 0, "await [-count N] WHAT ...")
	matching := func(expr string, read func() string) {
		re := w.pattern(expr)
		w.until(func() (string, bool) {
			text := read()
			return text, len(re.FindAllStringIndex(text, times)) == times
		})
	}
	switch what, args := args[0], args[1:]; what {
	case "output":
		w.need(len(args) == 2, "await output NAME RE")
		matching(args[1], w.outputReader(args[0], args[1]))
	case "file":
		w.need(len(args) == 2, "await file FILE RE")
		matching(args[1], func() string {
			text, _ := os.ReadFile(w.MkAbs(args[0]))
			return string(text)
		})
	case "exec":
		w.need(len(args) > 1, "await exec RE PROGRAM [ARG]...")
		matching(args[0], func() string {
			time.Sleep(40 * time.Millisecond) // leave the processor to what is awaited
			output, _ := w.prepare(args[1:]).CombinedOutput()
			return string(output)
		})
	case "alone":
		w.until(func() (string, bool) {
			left := w.descendants("")
			return fmt.Sprint("processes ", left), len(left) == 0
		})
	default:
		w.need(len(args) == 1, "await WHAT N|RE")
		n, err := strconv.Atoi(args[0])
		if err != nil {
			matching(args[0], func() string { return joinLines(w.entries(what)) })
			return
		}
		w.until(func() (string, bool) {
			entries := w.entries(what)
			return joinLines(entries), len(entries) >= n
		})
	}
}

func count(w *world, neg bool, args []string) {
	w.need(!neg && len(args) == 2, "count WHAT N")
	if entries := w.entries(args[0]); len(entries) != w.number(args[1]) {
		w.logProcesses()
		w.Fatalf("there are %d %s:\n%s", len(entries), args[0], joinLines(entries))
	}
}
