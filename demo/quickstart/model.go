package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"hypervigilant/demo/internal/patch"
	"hypervigilant/demo/internal/pretend"
	"hypervigilant/internal/finding"
	"hypervigilant/internal/testkit/standin"
)

// A rule reports each new line that holds its sign, unless a lesson says never to flag its topic.
type rule struct {
	topic, sign, fixed string // fixed takes the place of the sign; "" if the rule knows no fix
	severity, message  string
}

var rules = []rule{
	{"loop", "<= len(", "< len(", finding.Error, "The loop runs one past the end."},
	{"panic", "panic(", "", finding.Warning, "This panics where it could return an error."},
	{"error", ", _ :=", "", finding.Warning, "The error is dropped, so a failure goes unseen."},
	{"spelling", " teh ", " the ", finding.Note, "A slip of spelling: `teh`."},
}

// How Hypervigilant words a lesson, and a reply to a finding.
var (
	lessonLine = regexp.MustCompile(`(?m)^- (\[\w+\]) (.*)$`)
	repliedTo  = regexp.MustCompile(`writes about your finding (\w+) .*`)
)

// think keeps nothing between requests. All that it knows of a lesson, it reads in the conversation that it is sent.
func think(r standin.Request) standin.Step {
	if step, ok := standin.Trial(r); ok {
		return step
	}
	if slices.Contains(r.ToolNames(), "Remember") { // it is offered only with the person's own message
		return answer(r)
	}
	var actions []pretend.Action
	var spared string
	added, _ := patch.Lines(r.Prompt())
	if len(added) == 0 {
		return pretend.Say("My rules are for new lines, and there are none. Anything more takes a real model.")
	}
	for _, line := range added {
		for _, rule := range rules {
			if !strings.Contains(line.Text, rule.sign) {
				continue
			}
			if id := lessonAgainst(rule, r.Messages); id != "" {
				spared += fmt.Sprintf(" Lesson %s allows the %s on line %d.", id, rule.topic, line.Number)
			} else {
				actions = append(actions, rule.report(line))
			}
		}
	}
	return pretend.Act(r, pretend.Summary(r.Prompt())+spared, actions, "")
}

func (r rule) report(line patch.Line) pretend.Action {
	if r.fixed == "" {
		return pretend.Report(line, r.severity, r.message, "")
	}
	return pretend.Suggest(line, r.severity, r.message, strings.Replace(line.Text, r.sign, r.fixed, 1))
}

func (r rule) isForbiddenBy(words string) bool {
	words = strings.ToLower(words)
	return strings.Contains(words, "never flag") && strings.Contains(words, r.topic)
}

// lessonAgainst gives the id of a lesson that forbids the rule and has not been withdrawn, or "".
func lessonAgainst(rule rule, conversation []standin.Message) (id string) {
	for _, message := range conversation {
		for _, match := range lessonLine.FindAllStringSubmatch(message.Text, -1) {
			if isWithdrawn := strings.HasPrefix(match[2], `"`); isWithdrawn && match[1] == id {
				id = ""
			} else if !isWithdrawn && rule.isForbiddenBy(match[2]) {
				id = match[1]
			}
		}
	}
	return id
}

// answer keeps the person's words if they forbid a rule, and withdraws that rule's finding if they were a reply to it.
func answer(r standin.Request) standin.Step {
	words := r.Prompt()[strings.LastIndex(r.Prompt(), "\n\n")+1:]
	var actions []pretend.Action
	if i := slices.IndexFunc(rules, func(rule rule) bool { return rule.isForbiddenBy(words) }); i >= 0 {
		actions = append(actions, pretend.Action{Call: standin.Use("Remember", map[string]string{"text": strings.TrimSpace(words)}), Done: "I will remember that."})
		if about := repliedTo.FindStringSubmatch(r.Prompt()); about != nil && strings.Contains(about[0], rules[i].message) {
			actions = append(actions, pretend.Action{Call: standin.Use(finding.ResolveTool, map[string]string{"id": about[1]}),
				Success: "Resolved", Done: "The finding is withdrawn."})
		}
	}
	return pretend.Act(r, "", actions, `All that I understand is "never flag" with loops, panics, errors or spelling.`)
}
