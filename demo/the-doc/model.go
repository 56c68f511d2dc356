package main

import (
	"fmt"
	"slices"
	"strings"

	"hypervigilant/demo/internal/patch"
	"hypervigilant/demo/internal/pretend"
	"hypervigilant/internal/testkit/standin"
)

// shelves says where a line with a known label belongs, and how it looks there.
var shelves = map[string]struct{ heading, bullet string }{
	"todo":     {"Next steps", "- [ ] "},
	"decision": {"Decisions", "- "},
}

// think corrects the lines that a save added, and files the labelled ones under their heading.
func think(r standin.Request) standin.Step {
	var actions []pretend.Action
	added, removed := patch.Lines(r.Prompt())
	for _, line := range added {
		label, rest, _ := strings.Cut(line.Text, ": ")
		shelf, known := shelves[strings.ToLower(label)]
		if !known {
			actions = append(actions, pretend.Proofread(line)...)
			continue
		}
		// The copy comes first: if its heading is gone, the turn stops and the line stays.
		item, _ := pretend.Respell(rest)
		heading := "## " + shelf.heading + "\n\n"
		left := ""
		if slices.Contains(removed, patch.Line{Path: line.Path, Number: line.Number}) {
			left = "\n" // it was typed on a blank line
		}
		actions = append(actions,
			pretend.Edit(line.Path, heading, heading+shelf.bullet+item+"\n", ""),
			pretend.Edit(line.Path, "\n"+line.Text, left, fmt.Sprintf("I filed a line under %s.", shelf.heading)))
	}
	return pretend.Act(r, pretend.Summary(r.Prompt()), actions, "Nothing to revise.")
}
