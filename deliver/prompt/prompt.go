// Package prompt writes everything that the model is told of a job.
//
// That has two parts. The brief (brief.go) is what must always be in the model's context: how to review, and
// the project's conventions. Its fixed wording is in texts/. A conversation is sent only the parts that it does
// not hold. The message (message.go) is the job itself: the request, the changed files, their patches, and some
// uses of what changed.
//
// No line from a file or from git can pass for one of ours. Conventions start with "| ", other quoted text
// with "> ", names are quoted, and each line of a patch has its prefix.
package prompt

import (
	"context"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"time"

	"hypervigilant/guard"
	"hypervigilant/internal/change"
	"hypervigilant/internal/config"
	"hypervigilant/internal/secret"
	"hypervigilant/internal/selection"
	"hypervigilant/internal/store"
)

// Writer writes for one workspace, as it is at one moment. It is not safe for concurrent use.
type Writer struct {
	Config  *config.Config
	Secrets *secret.Filter
	Guard   *guard.Guard
	// Base returns the tree whose version of a file counts, if that file says how to review.
	// Without it a change could choose how it is judged.
	Base   func(path string) fs.FS
	Window int // the model's, in tokens; 0 if unknown

	attributes *selection.Attributes
}

// Input is what one message is about.
type Input struct {
	Job    *store.Job
	Guest  bool // the job is a message from a coding agent
	Files  *guard.Tools
	Rules  []Rule
	News   []string // lessons, open findings, dismissals and undone writes
	Budget int      // bytes for the patches and the uses
	Now    time.Time
	Held   store.Context // what the conversation holds
}

// Rule is a prompt rule, with the changes that it matches.
type Rule struct {
	config.Rule
	Changes []change.Change
}

// Message is what is sent.
type Message struct {
	Text   string
	Listed []string      // the files whose patch did not fit
	Held   store.Context // what the conversation holds once it has the text
}

// Write returns the parts of the brief that are due, and the message.
func (w *Writer) Write(ctx context.Context, t Input) Message {
	if t.Job.Trigger == store.Dismissal {
		return Message{Text: w.paragraphs(append([]string{w.dismissal(t.Job)}, t.News...)), Held: t.Held}
	}
	held := t.Held
	held.Told, held.Seen = copyOf(held.Told), copyOf(held.Seen)
	brief, files := tell(w.brief(ctx, t.Job), held.Told), w.arrange(t, held.Seen)
	text := w.paragraphs(slices.Concat(brief, w.preamble(t), files.lists(t.Job.LeftOut)))
	for _, part := range []string{files.patches(), w.uses(ctx, t, files)} {
		if part != "" {
			text += "\n" + part
		}
	}
	return Message{Text: text, Listed: files.unfittedPaths(), Held: held}
}

// CarryOn follows a message that the conversation holds but did not finish.
func (w *Writer) CarryOn(ctx context.Context, t Input) Message {
	const request = "Your turn on the last changes was cut short. Carry on from where it stopped, and reply. " +
		"A call that got no result has not run, so make it again. Diff shows those changes again."
	m, parts := Message{Held: t.Held}, append([]string{request}, t.News...)
	if t.Job.Trigger == store.Message {
		parts = append([]string{"Your answer to this message was cut short. Carry on from where it stopped."}, w.question(t)...)
	}
	if t.Job.Trigger != store.Dismissal {
		m.Held.Told = copyOf(t.Held.Told)
		m.Listed, parts = w.arrange(t, sightings{}).unfittedPaths(), append(tell(w.brief(ctx, t.Job), m.Held.Told), parts...)
	}
	m.Text = w.paragraphs(parts)
	return m
}

func (w *Writer) paragraphs(parts []string) string {
	var kept []string
	for _, part := range parts {
		if part = strings.TrimSpace(part); part != "" {
			kept = append(kept, part)
		}
	}
	return w.Secrets.Mask("", strings.Join(kept, "\n\n")) + "\n"
}

func copyOf(held map[string]string) map[string]string {
	own := map[string]string{}
	maps.Copy(own, held)
	return own
}
