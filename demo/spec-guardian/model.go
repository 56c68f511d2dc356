package main

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"hypervigilant/demo/internal/patch"
	"hypervigilant/demo/internal/pretend"
	"hypervigilant/internal/finding"
	"hypervigilant/internal/testkit/standin"
)

var (
	declaration = regexp.MustCompile(`(?m)^\s*(\d+)\s+((\w+) += (\d+))$`) // as Read numbers it
	openFinding = regexp.MustCompile(`(?m)^\* (\w+) .* line (\d+): `)
)

// constant is a number that the code declares.
type constant struct {
	patch.Line
	name, value string
}

// think reads the file that the diff changed and the one to hold it against, and compares their numbers.
// Which of three parts it plays follows from the rule in the message.
func think(r standin.Request) standin.Step {
	added, _ := patch.Lines(r.Prompt())
	if len(added) == 0 {
		return pretend.Say("No line was added.")
	}
	path, reference, judge := added[0].Path, "SPEC.md", repair
	switch {
	case strings.Contains(r.Prompt(), `Rule "spec"`):
		judge = checkSpec
	case strings.Contains(r.Prompt(), `Rule "tests"`):
		reference, judge = strings.TrimSuffix(path, ".go")+"_test.go", checkTests
	case !slices.Contains(r.ToolNames(), "Edit"):
		return pretend.Say("I may not edit, so I leave this to the reviewers.")
	}
	actions := []pretend.Action{pretend.Read(path), pretend.Read(reference)}
	if results := r.Results(); len(results) >= len(actions) {
		for _, match := range declaration.FindAllStringSubmatch(results[0], -1) {
			number, _ := strconv.Atoi(match[1])
			c := constant{patch.Line{Path: path, Number: number, Text: match[2]}, match[3], match[4]}
			actions = append(actions, judge(r, c, results[1])...)
		}
	}
	return pretend.Act(r, "I held "+path+" against "+reference+".", actions, "They agree.")
}

// specified is the value that the specification's table gives, and whether the code departs from it.
func specified(c constant, spec string) (value string, drifted bool) {
	_, row, found := strings.Cut(spec, "| `"+c.name+"` | ")
	value, _, _ = strings.Cut(row, " ")
	return value, found && value != c.value
}

func checkSpec(_ standin.Request, c constant, spec string) []pretend.Action {
	want, drifted := specified(c, spec)
	if !drifted {
		return nil
	}
	message := fmt.Sprintf("%s is %s, but SPEC.md says %s.", c.name, c.value, want)
	return []pretend.Action{pretend.Report(c.Line, finding.Error, message, c.name+" has drifted.")}
}

func checkTests(_ standin.Request, c constant, tests string) []pretend.Action {
	if regexp.MustCompile(`\b` + c.value + `\b`).MatchString(tests) {
		return nil
	}
	message := fmt.Sprintf("No test expects %s to be %s.", c.name, c.value)
	return []pretend.Action{pretend.Report(c.Line, finding.Warning, message, c.name+" is untested.")}
}

func repair(r standin.Request, c constant, spec string) []pretend.Action {
	want, drifted := specified(c, spec)
	if !drifted {
		return nil
	}
	repaired := strings.TrimSuffix(c.Text, c.value) + want
	actions := []pretend.Action{pretend.Edit(c.Path, c.Text, repaired, fmt.Sprintf("%s is %s again.", c.name, want))}
	for _, open := range openFinding.FindAllStringSubmatch(r.Prompt(), -1) {
		if open[2] == strconv.Itoa(c.Number) {
			actions = append(actions, pretend.Action{Call: standin.Use(finding.ResolveTool, map[string]string{"id": open[1]})})
		}
	}
	return actions
}
