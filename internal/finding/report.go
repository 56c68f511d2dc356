package finding

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"hypervigilant/internal/event"
	"hypervigilant/internal/store"
	"hypervigilant/internal/tool"
)

// A report is the arguments of ReportFinding.
type report struct {
	Path      string `json:"path"`
	Severity  string `json:"severity"`
	Message   string `json:"message"`
	Quote     string `json:"quote"`
	Line      int    `json:"line"`
	EndLine   int    `json:"end_line"`
	Fix       string `json:"fix"`
	Different bool   `json:"different"`
}

// A refusal is a report that could not be kept.
type refusal struct {
	report
	reason string
}

// isSentAgainAs allows for a model that rewords a report as it corrects it.
func (r refusal) isSentAgainAs(next report) bool {
	if strings.TrimSpace(r.Message) == "" {
		return r.Path == "" || r.Path == next.Path
	}
	return sharedWords(r.Message, next.Message) >= 0.5 || r.Quote != "" && r.Quote == next.Quote
}

// report keeps whatever can be made of a call. An argument that cannot be read is done without.
func (t *Tools) report(call tool.Call) (string, error) {
	var r report
	unread := reportSpec().Parse(call.Input, &r)
	t.refused = slices.DeleteFunc(t.refused, func(earlier refusal) bool { return earlier.isSentAgainAs(r) })
	text, err := t.accept(r, unread)
	if err != nil {
		t.refused = append(t.refused, refusal{r, t.tracker.clean(err.Error(), maxMessageBytes)})
	}
	return text, err
}

func (t *Tools) accept(r report, unread error) (string, error) {
	f := store.Finding{State: store.FindingOpen, Time: now(), Commit: t.opts.Commit, Branch: t.opts.Branch, Route: t.opts.Route,
		Turn: t.opts.Turn, Branches: []string{t.opts.Branch}}
	f.Severity, f.Message = severityOf(r.Severity), t.tracker.clean(r.Message, maxMessageBytes)
	if f.Message == "" {
		return "", fmt.Errorf("%w; say what is wrong and call again", cmp.Or(unread, errors.New("message is empty")))
	}
	remarks, err := t.place(&f, r)
	if err != nil {
		return "", err
	}
	kept, folded, err := t.record(f, r.Different)
	if err != nil {
		return "", err
	}
	t.announce(kept)
	switch {
	case kept.State == store.FindingDismissed:
		remarks = []string{fmt.Sprintf("A person dismissed this finding (%q): %q. Do not raise it again.", kept.Why, kept.Message)}
	case folded:
		remarks = []string{fmt.Sprintf("Taken as the open finding on these lines: %q.", kept.Message)}
	case !strings.EqualFold(strings.TrimSpace(r.Severity), f.Severity):
		remarks = append(remarks, "Its severity is "+kept.Severity+".")
	}
	if folded {
		remarks = append(remarks, "If yours is another problem, call again with different: true.")
	}
	landed := "It is on " + describePlace(kept)
	if first, _, _ := strings.Cut(f.Quote, "\n"); first != "" {
		landed += fmt.Sprintf(": %q", strings.TrimSpace(first))
	}
	return t.tracker.receipt(recorded, kept) + "\n" + t.tracker.secrets.Mask("", strings.Join(append([]string{landed + "."}, remarks...), " ")), nil
}

func (t *Tools) announce(f store.Finding) {
	if t.hasReported(f.ID) {
		return
	}
	t.reported = append(t.reported, f.Issue)
	if f.State == store.FindingOpen && t.opts.OnReport != nil {
		t.opts.OnReport(f.Issue)
	}
}

func (t *Tools) hasReported(id string) bool {
	return slices.ContainsFunc(t.reported, func(known event.Issue) bool { return known.ID == id })
}
