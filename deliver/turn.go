package deliver

import (
	"context"
	"errors"
	"strings"
	"time"

	"hypervigilant/guard"
	"hypervigilant/internal/event"
	"hypervigilant/internal/finding"
	"hypervigilant/internal/letta"
	"hypervigilant/internal/route"
	"hypervigilant/internal/store"
)

// maxRefusals is when a conversation that refuses even a listing is given up.
const maxRefusals = 3

// turn is one attempt at a job.
type turn struct {
	*Sender
	job       *store.Job
	workspace Workspace
	record    *store.Turn
	files     *guard.Turn
	voice     *narrator
	message   message
	told      func(*store.Tx) error // records that the message's news has been passed on
}

func (s *Sender) newTurn(ctx context.Context, p *store.Job) (*turn, error) {
	workspace, err := s.Workspace(ctx, p)
	if err != nil {
		return nil, err
	}
	t := &turn{Sender: s, job: p, workspace: workspace}
	t.record = &store.Turn{Started: time.Now(), Trigger: p.Trigger, Route: p.Route, Commit: p.Commit, Files: event.Files(p.Changes)}
	if s.Backend != nil {
		if err := s.Store.Update(t.begin); err != nil {
			return nil, err
		}
	}
	t.files, err = workspace.Guard.Turn(guard.TurnOptions{ID: t.record.ID, Route: p.Route, Changes: p.Changes,
		Files: workspace.Files, ReadOnly: route.IsNamed(p.Route), Hold: workspace.Hold, Skipped: workspace.Skipped})
	return t, err
}

// runTurn takes p through one turn and records what came of it.
func (s *Sender) runTurn(ctx context.Context, client *letta.Client, p *store.Job) (*store.Turn, error) {
	conversation, err := s.conversation(ctx, client, p)
	if err != nil {
		return nil, err
	}
	resumed := p.MessageID != ""
	t, err := s.newTurn(ctx, p)
	if err != nil {
		return nil, err
	}
	t.voice = newNarrator(s.Events, s.Secrets, t.record, p.Problem != "")
	if err = t.compose(); err == nil {
		err = t.converse(ctx, client, conversation, resumed)
	}
	return t.record, t.finish(ctx, err)
}

// begin stores the message's id before it is sent, so that a kill leaves a trace to look up.
func (t *turn) begin(tx *store.Tx) error {
	if t.job.MessageID == "" {
		t.job.MessageID = NewMessageID()
	}
	return errors.Join(tx.SaveAttempt(t.job), tx.StartTurn(t.record), t.spendTurn(tx, t.record.Started))
}

func (t *turn) compose() error {
	findings, toldFindings, err := t.Findings.Brief(t.job.Route, t.job.Changes)
	if err != nil {
		return err
	}
	undone, toldUndone, err := t.undoNotice()
	if err != nil {
		return err
	}
	t.message = message{cfg: t.Config, secrets: t.Secrets, job: t.job, policy: t.files.Policy(), news: []string{undone, findings},
		onShown: t.files.Shown}
	if t.job.Refusals == 0 {
		t.message.budget = t.Budget()
	}
	t.told = func(tx *store.Tx) error { return errors.Join(toldFindings(tx), toldUndone(tx)) }
	return nil
}

// undoNotice is for the conversation that made the writes, which a review's is not.
func (t *turn) undoNotice() (text string, told func(*store.Tx) error, err error) {
	if t.job.Trigger == store.Review {
		return "", func(*store.Tx) error { return nil }, nil
	}
	return t.Store.UndoNotice(t.job.Route)
}

func (t *turn) converse(ctx context.Context, client *letta.Client, conversation string, resumed bool) error {
	findings := t.Findings.Tools(finding.Turn{Route: t.job.Route, Root: t.workspace.Guard.Root(), Files: t.files.Files(),
		Changes: t.job.Changes, OnReport: t.voice.found})
	session, err := client.Open(ctx, letta.SessionOptions{
		AgentID: t.Config.AgentID, ConversationID: conversation, Model: t.Config.Model,
		Tools: toolbox{t.files, findings, t.voice}, Builtins: t.files.Builtins(),
		MaxSteps: t.Config.Limits.StepsPerTurn, Timeout: t.Config.Limits.TurnTimeout.Duration(), OnReply: t.voice.reply,
	})
	if err != nil {
		return err
	}
	defer session.Close()
	if resumed {
		return t.resume(ctx, client, session, conversation)
	}
	return t.say(ctx, session, t.job.MessageID, t.message.String())
}

func (t *turn) say(ctx context.Context, session *letta.Session, id, text string) error {
	outcome, err := session.Send(ctx, id, text)
	t.note(outcome)
	return err
}

func (t *turn) note(outcome letta.Outcome) {
	t.record.Reply = t.Secrets.Mask("", outcome.Reply)
	t.record.Usage.Add(outcome.Usage)
}

// finish acknowledges the job or keeps it, and returns the turn's failure.
func (t *turn) finish(ctx context.Context, failure error) error {
	p, record := t.job, t.record
	record.Edits, record.Findings = t.files.Written(), t.voice.findings()
	record.Outcome, record.Problem = outcomeOf(ctx, failure), t.describe(failure)
	if t.workspace.Finished != nil {
		t.workspace.Finished(record, p)
	}
	if errors.Is(failure, letta.ErrRefused) {
		p.MessageID = ""
		// The first summary may be the history's fault, and has made room for the whole message.
		if !errors.Is(failure, letta.ErrSummarised) || p.Problem == record.Problem || p.Refusals > 0 {
			p.Refusals++
		}
	}
	if record.Outcome == store.Failed {
		p.Problem = record.Problem
	}
	err := t.Store.Update(func(tx *store.Tx) error {
		if !record.Outcome.Taken() {
			return errors.Join(tx.FinishTurn(record), tx.SaveAttempt(p))
		}
		return errors.Join(tx.FinishTurn(record), t.told(tx), tx.Acknowledge(p.ID))
	})
	t.voice.end(failure)
	if err == nil && errors.Is(failure, letta.ErrRefused) && p.Refusals == maxRefusals {
		t.warn(p, "the conversation of %s refuses even a list of files; starting a new one", p.Route)
		err = t.renewConversation(p)
	}
	if err != nil {
		return err
	}
	return failure
}

// outcomeOf counts a turn that ran out of steps as taken: asking it to carry on would undo the limit.
func outcomeOf(ctx context.Context, failure error) store.Outcome {
	switch {
	case failure == nil:
		return store.Delivered
	case errors.Is(failure, letta.ErrStepLimit):
		return store.Stopped
	case ctx.Err() != nil:
		return store.Interrupted
	}
	return store.Failed
}

// describe words a failure for the history, where no secret may stand.
func (s *Sender) describe(failure error) string {
	const maxBytes = 1000
	if failure == nil {
		return ""
	}
	text := s.Secrets.Mask("", failure.Error())
	return strings.ToValidUTF8(text[:min(len(text), maxBytes)], "")
}
