package deliver

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"hypervigilant/deliver/prompt"
	"hypervigilant/internal/change"
	"hypervigilant/internal/config"
	"hypervigilant/internal/finding"
	"hypervigilant/internal/git"
	"hypervigilant/internal/selection"
	"hypervigilant/internal/store"
)

// Writer writes messages for a workspace.
func (r *Runner) Writer(w Workspace) *prompt.Writer {
	return &prompt.Writer{Config: r.Config, Secrets: r.Secrets, Guard: w.Guard, Base: w.Base, Window: int(r.window())}
}

// Budget is the most patch text in one message: max_batch_bytes, or a quarter of the model's window.
func (r *Runner) Budget() int {
	if window := int(r.window()); window > 0 {
		return min(r.Config.MaxBatchBytes, window/4*prompt.BytesPerToken)
	}
	return r.Config.MaxBatchBytes
}

// Tokens estimates what a text of that size costs.
func Tokens(bytes int64) int64 { return (bytes + prompt.BytesPerToken - 1) / prompt.BytesPerToken }

// compose writes the job's message, or a request to carry on with it, for what the conversation holds now.
func (a *attempt) compose(ctx context.Context, write func(*prompt.Writer, context.Context, prompt.Input) prompt.Message) error {
	findings, toldFindings, err := a.Findings.Brief(a.job.Route, finding.Tree{Branch: a.workspace.Branch, Commit: a.job.Commit, Changes: a.job.Changes,
		Precedes: a.precedes(ctx), Closed: a.closed(ctx)})
	if err != nil {
		return err
	}
	undone, toldUndone, err := a.Conversations.UndoNotice(a.job.Route)
	if err != nil {
		return err
	}
	lessons, err := a.lessons(ctx)
	if err != nil {
		return err
	}
	subject, err := a.subject()
	if err != nil {
		return err
	}
	turn := prompt.Input{Job: a.job, Guest: IsGuest(a.job), Files: a.files, Rules: rulesFor(a.Config, a.job), News: []string{lessons, undone, findings, subject}, Now: time.Now(), Held: a.context}
	if a.job.Refusals == 0 {
		turn.Budget = a.Budget()
	}
	a.message = write(a.Writer(a.workspace), ctx, turn)
	a.context = a.message.Held
	a.context.Message = a.job.MessageID
	a.told = func(tx *store.Tx) error { return errors.Join(toldFindings(tx), toldUndone(tx), a.memory.Heard(tx)) }
	return nil
}

func (a *attempt) precedes(ctx context.Context) func(commit string) bool {
	return git.Precedes(ctx, a.workspace.Guard.Root(), a.job.Commit)
}

// closed takes a file for closed when the rules cannot be read.
func (a *attempt) closed(ctx context.Context) func(path string) bool {
	checker := sync.OnceValue(func() *selection.Checker { return a.workspace.Guard.Access().Checker(ctx, nil) })
	return func(path string) bool {
		// The job's own files have just been screened, by the rules for its kind.
		if slices.ContainsFunc(a.job.Changes, func(c change.Change) bool { return c.Path == path }) {
			return false
		}
		reason, _ := checker().Check(path)
		return reason != selection.Open
	}
}

func rulesFor(cfg *config.Config, job *store.Job) (rules []prompt.Rule) {
	for _, rule := range rulesOf(cfg, job.Route) {
		if matched := matching([]config.Rule{rule}, job.Changes); len(matched) > 0 {
			rules = append(rules, prompt.Rule{Rule: rule, Changes: matched})
		}
	}
	return rules
}

// checkContext forgets what a review's conversation holds if another machine has used it since, and may have summarised it.
func (a *attempt) checkContext(ctx context.Context) {
	if a.job.Trigger != store.Review && a.job.Trigger != store.Dismissal || a.context.Message == "" {
		return
	}
	for m, err := range a.Agent.Sent(ctx, a.conversation) {
		if err == nil && strings.HasPrefix(m.ID, a.context.Message) {
			return
		}
		break
	}
	a.context.Told, a.context.Seen = nil, nil
}
