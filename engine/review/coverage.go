package review

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"

	"hypervigilant/internal/change"
	"hypervigilant/internal/event"
	"hypervigilant/internal/store"
)

// This file lets a run skip what an earlier one reviewed. Each conversation has a note, outside its messages and
// out of the model's reach, with a mark for each change that a turn with a valid verdict covered. A runner without
// state finds it there, and it is lost together with the findings of that conversation.

const (
	coveragePrefix = "Reviewed by Hypervigilant:"
	// maxMarks keeps a note under 12 kB. The files past it are sent in every run.
	maxMarks = 500
)

// coverage is the marks of each conversation, by its id.
type coverage map[string][]string

func (c coverage) read(conversation, note string) {
	if marks, ours := strings.CutPrefix(note, coveragePrefix); ours {
		c[conversation] = strings.Fields(marks)
	}
}

// note is "" for a conversation that never had one.
func (c coverage) note(conversation string) string {
	marks, ok := c[conversation]
	if !ok {
		return ""
	}
	return strings.Join(append([]string{coveragePrefix}, marks...), " ")
}

// markOf identifies a change as it was reviewed. Whoever wrote the change must not be able to make two alike.
func markOf(terms []byte, c change.Change) string {
	h := sha256.New()
	fmt.Fprintf(h, "%x %q %q\n", terms, c.From(), c.Path)
	for _, v := range []*change.Version{c.Old, c.New} {
		if v != nil {
			fmt.Fprintf(h, "%o %v %d\n%s", v.Mode, v.Hash, len(v.Text), v.Text)
		}
		fmt.Fprintln(h)
	}
	return base64.RawURLEncoding.EncodeToString(h.Sum(nil)[:16])
}

// terms identifies what the model is told about how to review, beside the brief.
func (r *Review) terms() []byte {
	h, cfg := sha256.New(), r.Config
	fmt.Fprintf(h, "%q\n", []string{cfg.Model, cfg.Instructions, r.subject.about})
	fmt.Fprintf(h, "%q\n", cfg.Secrets.Allow.Patterns())
	// Only the findings raised on what is staged count there, so no other run can stand in for that one.
	if r.subject.staged {
		fmt.Fprintln(h, "staged on", r.subject.Base)
	}
	for _, rule := range cfg.PromptRules {
		fmt.Fprintf(h, "%q %q %q %q %q\n", rule.Name, rule.Prompt, rule.Conversation, rule.Match.Patterns(), rule.Events)
	}
	// A dismissal has closed its finding already, which is not worth reading everything again for.
	for _, lesson := range r.lessons {
		if lesson.Source != event.FromDismissal {
			fmt.Fprintf(h, "%q %q\n", lesson.Text, lesson.For)
		}
	}
	return h.Sum(nil)
}

// marks gives the mark of each of a job's changes, by path.
func (r *Review) marks(ctx context.Context, job *store.Job) map[string]string {
	terms, briefs, marks := r.terms(), r.writer.BriefDigests(ctx, job), map[string]string{}
	for _, c := range job.Changes {
		marks[c.Path] = markOf(fmt.Appendf(nil, "%x %q %q", terms, briefs[c.Path], r.writer.Shortened(c)), c)
	}
	return marks
}

func (r *Review) isCovered(route, mark string) bool {
	return slices.Contains(r.onServer.covered[r.onServer.byRoute[r.onServer.key(route)]], mark)
}

// forgetOtherMarks drops the marks of changes that are not in this run. Its turns may resolve
// the findings of those, so a push that brings one back must be reviewed again.
func (r *Review) forgetOtherMarks(ctx context.Context, byRoute map[string]map[string]string) error {
	for route, conversation := range r.onServer.byRoute {
		wanted, had := slices.Collect(maps.Values(byRoute[route])), r.onServer.covered[conversation]
		kept := slices.DeleteFunc(slices.Clone(had), func(mark string) bool { return !slices.Contains(wanted, mark) })
		if len(kept) == len(had) {
			continue
		}
		r.onServer.covered[conversation] = kept
		if err := r.writeServer(ctx, route); err != nil {
			return err
		}
	}
	return nil
}

// cover records marks. A server that does not take them only makes the next run send more.
func (r *Review) cover(ctx context.Context, route string, marks []string) {
	if len(marks) == 0 || r.IsNameless() {
		return
	}
	conversation, before := r.onServer.byRoute[r.onServer.key(route)], maps.Clone(r.onServer.covered)
	all := slices.Concat(before[conversation], marks)
	r.onServer.covered[conversation] = all[:min(len(all), maxMarks)]
	if err := r.writeServer(ctx, route); err != nil {
		r.onServer.covered = before
		r.Events(event.Event{Kind: event.Warning, Text: "the next run will send these files again: " + r.Secrets.Mask("", err.Error())})
	}
}
