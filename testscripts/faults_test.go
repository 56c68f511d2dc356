package testscripts

import (
	"bytes"
	"database/sql"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync/atomic"

	"hypervigilant/internal/testkit/standin"

	_ "modernc.org/sqlite" // the driver for damage
)

func init() {
	commands["pid"] = pid
	commands["cut-all"] = cutAll
	commands["cut-each-frame"] = cutEachFrame
	commands["damage"] = damage
}

func pid(w *world, neg bool, args []string) {
	w.need(!neg && len(args) == 2, "pid NAME VARIABLE")
	w.Setenv(args[1], strconv.Itoa(w.process(args[0]).cmd.Process.Pid))
}

func cutAll(w *world, neg bool, args []string) {
	w.need(!neg && len(args) < 2 && w.proxy != nil, "cut-all [RE], after proxy start")
	if len(args) == 0 {
		w.proxy.CutAll(nil)
		return
	}
	re := w.pattern(args[0])
	w.proxy.CutAll(func(f standin.Frame) bool { return re.Match(f.Text) })
}

// cutEachFrame goes on until a turn ends before its cut.
func cutEachFrame(w *world, neg bool, args []string) {
	w.need(!neg && len(args) == 1 && w.proxy != nil, "cut-each-frame FILE, after proxy start and watch")
	const fewest = 20 // frames in a turn with a tool call
	turns := 0
	for wasCut := true; wasCut; turns++ {
		var frames atomic.Int64
		frame := int64(turns)
		w.proxy.CutAt(func(standin.Frame) bool { return frames.Add(1) > frame })
		w.write(args[0], os.O_APPEND, fmt.Sprintf("line %d\n", turns))
		await(w, false, []string{"-count", strconv.Itoa(turns + 1), "output", "watch", `^turn \d+ done`})
		wasCut = frames.Load() > frame
	}
	w.proxy.CutAt(nil)
	if turns < fewest {
		w.Fatalf("a turn had only %d frames", turns)
	}
	history := joinLines(w.history())
	for n := range turns {
		if times := strings.Count(history, fmt.Sprintf("\n+line %d\n", n)); times != 1 {
			w.Fatalf("after a cut at frame %d its change stands %d times:\n%s", n, times, history)
		}
	}
}

func damage(w *world, neg bool, args []string) {
	w.need(!neg && len(args) == 1, "damage TABLE|header")
	path := w.MkAbs(".hypervigilant/state.db")
	page, size := 1, 100
	if args[0] != "header" {
		db, err := sql.Open("sqlite", path)
		w.Check(err)
		w.Check(db.QueryRow("SELECT rootpage, page_size FROM sqlite_schema, pragma_page_size WHERE name = ?", args[0]).Scan(&page, &size))
		w.Check(db.Close())
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	w.Check(err)
	defer file.Close()
	_, err = file.WriteAt(bytes.Repeat([]byte{0xAA}, size), int64((page-1)*size))
	w.Check(err)
}
