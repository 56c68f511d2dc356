package mcp

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"hypervigilant/engine"
	"hypervigilant/internal/finding"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/report"
	"hypervigilant/internal/store"
)

// Many clients give a call up after a minute.
const (
	defaultWaitSeconds = 50
	maxWaitSeconds     = 3600
)

func (s *server) addTools(protocol *sdk.Server) {
	harmless := &sdk.ToolAnnotations{DestructiveHint: new(false), OpenWorldHint: new(false)}
	add(s, protocol, &sdk.Tool{Name: "findings", Annotations: &sdk.ToolAnnotations{ReadOnlyHint: true, OpenWorldHint: new(false)},
		Description: "List the reviewer's open findings, gravest first. With wait, it first waits for the review of what has been saved or committed. " +
			"Paths are from the project's root, and line 0 is a whole file. A fix is text to put in the place of the lines from line to end_line."}, s.findings)
	add(s, protocol, &sdk.Tool{Name: "review", Annotations: harmless,
		Description: "Have the uncommitted changes of the working tree reviewed now, untracked files included, or else a git range. " +
			"It may take minutes, and changes no file. Call it again after your fixes: it sends only what has changed, and closes what is fixed."}, review)
	add(s, protocol, &sdk.Tool{Name: "ask", Annotations: harmless,
		Description: "Ask the reviewer a question. It can read the project and recall past reviews. It will not edit files or remember a rule for you."}, ask)
	add(s, protocol, &sdk.Tool{Name: "reply", Annotations: harmless,
		Description: "Argue that a finding is wrong, or say that it is fixed. The reviewer checks the file, answers, and may withdraw the finding."}, replyTo)
}

type findingsInput struct {
	Wait     bool   `json:"wait,omitempty" jsonschema:"first wait for the changes that are under review"`
	Timeout  int    `json:"timeout_seconds,omitempty" jsonschema:"the longest wait; 50 by default"`
	File     string `json:"file,omitempty" jsonschema:"only in this file or folder"`
	Severity string `json:"severity,omitempty" jsonschema:"the lowest to list: note, warning or error"`
	Cursor   string `json:"cursor,omitempty" jsonschema:"the next_cursor of any tool's answer, to read its next page"`
}

func (s *server) findings(ctx context.Context, guest *engine.Guest, in findingsInput) (answer, error) {
	switch in.Severity = strings.ToLower(in.Severity); {
	case in.Cursor != "":
		return s.pages.at(in.Cursor)
	case in.Severity != "" && finding.Rank(in.Severity) == 0:
		return answer{}, problem.Setup("Give note, warning or error.", "there is no severity %q", in.Severity)
	case in.Timeout < 0 || in.Timeout > maxWaitSeconds:
		return answer{}, problem.Setup("Give 1 to 3600, or leave it out.", "timeout_seconds is %d", in.Timeout)
	}
	// This comes first, so that a turn which ends in between is not missed by both.
	a, err := pending(ctx, guest, in)
	if err != nil {
		return a, err
	}
	found, withheld, err := guest.Findings(ctx, in.File, in.Severity)
	a.Findings = make([]issue, len(found))
	for i, l := range found {
		a.Findings[i] = issueOf(l)
	}
	gravestFirst(a.Findings)
	a.noteWithheld(withheld)
	return a, err
}

// pending says what an empty list would not mean. A wait that runs out is no failure, since the findings so far still count.
func pending(ctx context.Context, guest *engine.Guest, in findingsInput) (a answer, _ error) {
	if in.Wait {
		waiting, cancel := context.WithTimeout(ctx, time.Duration(cmp.Or(in.Timeout, defaultWaitSeconds))*time.Second)
		defer cancel()
		_ = guest.AwaitReviews(waiting) // Pending says why it has failed
	}
	p, err := guest.Pending(ctx)
	switch a.Pending = p.Changes; {
	case !p.Changes:
	case p.Reason != "":
		a.note("Some changes cannot be reviewed for now, so tell the person: " + strings.TrimSuffix(p.Reason, ".") + ".")
	case p.Served:
		a.note("Some changes are still under review: call findings again with wait=true.")
	default:
		a.note("Some changes wait for a review, and nothing is running to send them.")
	}
	switch guest.Reviewing() {
	case engine.ReviewsNothing:
		a.note("Nothing is watching this project, so your changes are reviewed only when you call review.")
	case engine.ReviewsCommits:
		a.note("Only commits are reviewed here, so uncommitted changes are reviewed only when you call review.")
	}
	return a, err
}

func gravestFirst(all []issue) {
	slices.SortStableFunc(all, func(a, b issue) int { return finding.Rank(b.Severity) - finding.Rank(a.Severity) })
}

type reviewInput struct {
	Range string `json:"range,omitempty" jsonschema:"a commit, A..B or A...B; leave it out for the working tree"`
	About string `json:"about,omitempty" jsonschema:"what the changes are for"`
}

func review(ctx context.Context, guest *engine.Guest, in reviewInput) (answer, error) {
	r, withheld, err := guest.Review(ctx, strings.TrimSpace(in.Range), in.About)
	a := answer{Outcome: string(r.Outcome), Text: r.Summary, Findings: []issue{}, NotReviewed: r.Skipped, failed: r.Outcome == report.Failed}
	for _, f := range r.Findings {
		a.Findings = append(a.Findings, issue{Issue: f.Issue, State: string(store.FindingOpen)})
	}
	gravestFirst(a.Findings)
	if a.failed {
		a.note("The review failed: " + problem.Sentences(&problem.Problem{Err: errors.New(r.Error), Cure: r.Cure}))
	} else if r.Outcome == report.Empty {
		a.note("No changed file is selected for review. For work that is committed already, give a range.")
	}
	a.noteWithheld(withheld)
	return a, err
}

type askInput struct {
	Text string `json:"text"`
	File string `json:"file,omitempty" jsonschema:"the file that the question is about"`
}

func ask(ctx context.Context, guest *engine.Guest, in askInput) (answer, error) {
	text, err := guest.Ask(ctx, in.Text, in.File)
	return answer{Text: text}, err
}

type replyInput struct {
	ID   string `json:"id" jsonschema:"the finding's id"`
	Text string `json:"text"`
}

func replyTo(ctx context.Context, guest *engine.Guest, in replyInput) (answer, error) {
	text, after, err := guest.Reply(ctx, in.ID, in.Text)
	after.Thread = nil // it would repeat the answer
	a := answer{Text: text, Findings: []issue{issueOf(after)}}
	if after.State == store.FindingOpen {
		a.note("The finding stays open. Fix it, or tell the person why you have not.")
	}
	return a, err
}
