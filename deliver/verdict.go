package deliver

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"

	"hypervigilant/deliver/prompt"
	"hypervigilant/internal/event"
	"hypervigilant/internal/finding"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/store"
	"hypervigilant/internal/tool"
)

// The verdicts that end a reply in a review.
const (
	verdictClean    = "clean"
	verdictProblems = "problems"
)

// ErrNoVerdict means that a review's turn ended in a way that shows neither problems nor their absence.
var ErrNoVerdict = errors.New("the model gave no usable verdict")

// A fault is what keeps an answer from counting.
type fault struct {
	cause string // for the person
	cure  string // for the model
}

var (
	callAsText     = &fault{"it wrote a tool call as text", prompt.CallAsText}
	findingRefused = &fault{"a finding was refused, and it did not send it again", prompt.FindingRefused}
	noVerdict      = &fault{"its reply does not end with a verdict", prompt.NoVerdict}
	noFinding      = &fault{"it says that there are problems, and reported none", prompt.NoFinding}
)

// checkAnswer gives the model one chance to put a faulty answer right. Only a review fails after that.
func (a *attempt) checkAnswer(ctx context.Context) error {
	f, err := a.fault()
	if f == nil || err != nil || a.isSettled() {
		return err
	}
	isReview, request := a.job.Trigger == store.Review, f.cure
	if isReview {
		request += prompt.AskForVerdict
	}
	a.owesFinding = holdsFinding(a.answer)
	if err := a.seeThrough(ctx, a.say(ctx, a.followUpID(), request+"\n")); err != nil {
		return err
	}
	if f, err = a.fault(); f == nil || err != nil || a.isSettled() {
		return err
	}
	if !isReview {
		a.narrator.warn("the agent may have found more than it reported: " + f.cause)
		return nil
	}
	return problem.New("Run the review again, or choose a model that follows instructions and calls tools.", "%w: %s", ErrNoVerdict, f.cause)
}

// fault judges the last answer, and records its verdict if that is valid.
func (a *attempt) fault() (*fault, error) {
	_, verdict := CutVerdict(a.answer)
	switch {
	case holdsCall(a.answer, a.toolbox().Specs()), a.owesFinding && len(a.findings.Reported()) == 0:
		return callAsText, nil
	case len(a.findings.Refused()) > 0:
		return findingRefused, nil
	case a.job.Trigger != store.Review:
		return nil, nil
	case verdict == "":
		return noVerdict, nil
	case verdict == verdictProblems && len(a.findings.Reported()) == 0:
		open, err := a.findings.Open()
		if err != nil || !slices.ContainsFunc(open, func(f finding.Located) bool { return strings.Contains(a.turn.Reply, f.ID) }) {
			return noFinding, err
		}
	}
	a.turn.Verdict = verdict
	return nil, nil
}

// isSettled reports a review that fails on this turn's findings, whatever else the model says.
func (a *attempt) isSettled() bool {
	least := finding.Rank(a.FailOn)
	return least > 0 && slices.ContainsFunc(a.narrator.findings(), func(f event.Issue) bool { return finding.Rank(f.Severity) >= least })
}

// verdictLine also takes a verdict that ends the last sentence's line, but not one inside a quote.
var verdictLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("(?i)(^|^[^>].*[.!] )[ \t#*_`-]*verdict[ *_`]*:[ *_`]*(clean|problems)[ .!*_`]*$")
})

// CutVerdict splits a reply into its prose and the verdict at its end, which is "" if it has none.
func CutVerdict(reply string) (prose, verdict string) {
	reply = strings.TrimSpace(reply)
	last := strings.LastIndexByte(reply, '\n') + 1
	match := verdictLine().FindStringSubmatch(reply[last:])
	if match == nil {
		return reply, ""
	}
	if verdict = verdictProblems; strings.EqualFold(match[2], verdictClean) {
		verdict = verdictClean
	}
	return strings.TrimSpace(reply[:last] + match[1]), verdict
}

// callShapes matches the ways in which models write a call out, and captures the tool's name.
var callShapes = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`["'](?:name|tool|tool_name|function)["']\s*:\s*["'](?:functions\.)?(\w+)["']` + // JSON
		`|<(?:function[= ]|invoke |tool_call>\s*)(?:name=)?"?(\w+)` + // tags
		`|\b(\w+)(?:\[ARGS\]|\(|:)?\s*(?:` + "```" + `\w*\s*)?\{\s*"?(?:path|file_path|id|pattern|severity|message)"?\s*:` + // a name, then arguments
		`|\b(\w+)\(\s*(?:path|file_path|id|pattern|severity|message)\s*[=:]`) // keyword arguments
})

// holdsCall reports a reply in which a call of one of these tools stands as text.
func holdsCall(reply string, tools []tool.Spec) bool {
	for _, match := range callShapes().FindAllStringSubmatch(reply, -1) {
		name := strings.Join(match[1:], "")
		if slices.ContainsFunc(tools, func(t tool.Spec) bool { return t.Name == name }) {
			return true
		}
	}
	return holdsFinding(reply)
}

// holdsFinding reports the arguments of ReportFinding as JSON text, with the tool's name or without.
func holdsFinding(reply string) bool {
	return strings.Contains(reply, `"severity":`) && strings.Contains(reply, `"message":`) && strings.Contains(reply, `"path":`)
}
