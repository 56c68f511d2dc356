package testscripts

import (
	"encoding/json"
	"os"
	"strings"
)

func init() {
	commands["capture"] = capture
	commands["valid-json"] = validJSON
	commands["snippet"] = snippet
}

// capture sets a variable to the first group of a match in stdout.
func capture(w *world, neg bool, args []string) {
	w.need(!neg && len(args) == 2, "capture VARIABLE RE")
	match := w.pattern(args[1]).FindStringSubmatch(w.ReadFile("stdout"))
	if len(match) < 2 {
		w.Fatalf("no match for %q in stdout", args[1])
	}
	w.Setenv(args[0], match[1])
}

func validJSON(w *world, neg bool, args []string) {
	w.need(!neg && len(args) == 0, "valid-json")
	if !json.Valid([]byte(w.ReadFile("stdout"))) {
		w.Fatalf("stdout is not one JSON document")
	}
}

// snippet saves the first fenced block of a page of the manual that matches.
func snippet(w *world, neg bool, args []string) {
	w.need(!neg && len(args) == 3, "snippet PAGE RE FILE")
	page, err := os.ReadFile("../docs/" + args[0])
	w.Check(err)
	for i, block := range strings.Split(string(page), "\n```") {
		if _, code, _ := strings.Cut(block, "\n"); i%2 == 1 && w.pattern(args[1]).MatchString(code) {
			w.write(args[2], os.O_TRUNC, code+"\n")
			return
		}
	}
	w.Fatalf("no block of %s matches %q", args[0], args[1])
}
