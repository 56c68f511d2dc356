package main

import (
	"fmt"
	"strings"

	"hypervigilant/demo/internal/patch"
	"hypervigilant/demo/internal/pretend"
	"hypervigilant/internal/finding"
	"hypervigilant/internal/testkit/standin"
)

// think has two rules. It corrects misspellings, and it reports a "Name: value" line that
// contradicts one from an earlier diff. Its only memory is the conversation that the server sends it.
func think(r standin.Request) standin.Step {
	if step, ok := standin.Trial(r); ok {
		return step
	}
	known := remembered(r.Messages)
	added, _ := patch.Lines(r.Prompt())
	var actions []pretend.Action
	for _, line := range added {
		actions = append(actions, pretend.Proofread(line)...)
		if name, value, ok := fact(line); ok && known[name] != value {
			message := fmt.Sprintf("%s is %s here, but an earlier save said %s.", name, value, known[name])
			actions = append(actions, pretend.Report(line, finding.Warning, message, "Please check "+name+"."))
		}
	}
	return pretend.Act(r, pretend.Summary(r.Prompt()), actions, "Nothing to fix.")
}

// remembered gives the first value of each name that the conversation's diffs added and did not remove.
func remembered(messages []standin.Message) map[string]string {
	known := map[string]string{}
	for _, message := range messages {
		added, removed := patch.Lines(message.Text)
		for _, line := range removed {
			if name, value, ok := fact(line); ok && known[name] == value {
				delete(known, name)
			}
		}
		for _, line := range added {
			if name, value, ok := fact(line); ok && known[name] == "" {
				known[name] = value
			}
		}
	}
	return known
}

func fact(line patch.Line) (name, value string, ok bool) {
	return strings.Cut(strings.TrimPrefix(line.Text, "- "), ": ")
}
