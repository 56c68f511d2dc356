package deliver

import (
	"cmp"
	"context"
	"errors"
	"time"

	"hypervigilant/deliver/prompt"
	"hypervigilant/guard"
	"hypervigilant/internal/event"
	"hypervigilant/internal/finding"
	"hypervigilant/internal/letta"
	"hypervigilant/internal/memory"
	"hypervigilant/internal/route"
	"hypervigilant/internal/store"
	"hypervigilant/internal/tool"
)

// maxRefusals is when a conversation that refuses even a listing is given up.
const maxRefusals = 3

// attempt is one try at a job. It shows in the history as a turn.
type attempt struct {
	*Runner
	job          *store.Job
	conversation string
	workspace    Workspace
	turn         *store.Turn
	narrator     *narrator
	stop         func() // aborts the turn, which then counts as interrupted

	files    *guard.Tools
	findings *finding.Tools
	memory   *memory.Tools
	session  Session

	context store.Context // what the conversation holds
	message prompt.Message
	told    func(*store.Tx) error // records that the message's news has been passed on
	answer  string                // the reply to the last thing said
	lost    string                // why the model has lost sight of the message, or ""

	repeated    bool   // the message has been sent a second time
	owesFinding bool   // the model wrote one as text, and saying so is not reporting it
	failedCheck string // what the history says of a check that still fails, or ""
}

func (r *Runner) attempt(ctx context.Context, job *store.Job) (_ *store.Turn, err error) {
	a := &attempt{Runner: r, job: job}
	if a.conversation, err = r.conversationOf(ctx, job); err != nil {
		return nil, err
	}
	if a.workspace, err = r.Workspaces.Open(ctx, job); err != nil {
		return nil, err
	}
	a.turn = &store.Turn{Started: time.Now(), Trigger: job.Trigger, Route: job.Route, Commit: job.Commit, Files: event.Files(job.Changes)}
	if job.Trigger == store.Message {
		a.turn.Request, a.turn.ByPerson = job.Note, job.Teaches
	}
	resumed := job.MessageID != ""
	if err := a.begin(); err != nil {
		a.closeWorkspace()
		return nil, err
	}
	a.narrator = newNarrator(r.Events, r.Secrets, a.turn, job.Problem != "")

	ctx, a.stop = context.WithCancel(ctx)
	defer a.stop()
	if err = a.openSession(ctx); err == nil {
		err = a.checkWrites(ctx, a.converse(ctx, resumed))
		a.session.Close()
	}
	return a.turn, a.finish(outcomeOf(ctx, err), err)
}

// begin stores the message's id before it is sent, so that a kill leaves a trace to look up.
func (a *attempt) begin() (err error) {
	if a.job.MessageID == "" {
		a.job.MessageID = newMessageID()
	}
	err = a.Store.Update(func(tx *store.Tx) (err error) {
		a.context, err = tx.TakeContext(a.conversation)
		return errors.Join(err, tx.SaveAttempt(a.job), tx.StartTurn(a.turn))
	})
	if err != nil {
		return err
	}
	w := a.workspace
	a.memory = a.openMemory()
	a.files, err = w.Guard.Tools(guard.ToolOptions{ID: a.turn.ID, Route: a.job.Route, Changes: a.job.Changes,
		Files: w.Files, ReadOnly: route.IsNamed(a.job.Route) || IsGuest(a.job), Hold: w.Hold, OnReason: a.memory.LearnFromRefusal})
	return err
}

func (a *attempt) openSession(ctx context.Context) (err error) {
	a.findings = a.Findings.Tools(finding.ToolOptions{Turn: a.turn.ID, Route: a.job.Route, Commit: a.job.Commit, Branch: a.workspace.Branch,
		Precedes: a.precedes(ctx), Root: a.workspace.Guard.Root(), Files: a.files.Files(), Changes: a.job.Changes, Written: a.files.Written, OnReport: a.narrator.found})
	builtins := a.files.Builtins()
	if a.ForGuest || IsGuest(a.job) {
		builtins = nil // some of them write, on the server
	}
	a.session, err = a.Agent.Open(ctx, a.job, letta.SessionOptions{
		ConversationID: a.conversation, Builtins: builtins, OnReply: a.narrator.reply, Tools: a.toolbox(),
		MaxSteps: a.Limits.StepsPerTurn, Timeout: a.Limits.TurnTimeout.Duration(), Window: a.model().WindowToSet(),
	})
	return err
}

func (a *attempt) toolbox() toolbox {
	return toolbox{files: a.files, others: []tool.Box{a.findings, a.memory}, narrator: a.narrator, checkConfig: a.CheckConfig, stop: a.stop}
}

// finish records the turn, acknowledges the job if the route has taken it, and returns the failure.
func (a *attempt) finish(outcome store.Outcome, failure error) error {
	job, turn := a.job, a.turn
	turn.Edits, turn.Findings = a.files.Written(), a.narrator.findings()
	turn.Outcome, turn.Problem = outcome, cmp.Or(a.describe(failure), a.failedCheck)
	remarks := a.closeWorkspace()
	refused := errors.Is(failure, letta.ErrRefused)
	if refused || errors.Is(failure, letta.ErrDisconnected) {
		a.context = store.Context{} // there is no telling what the conversation holds
	}
	if refused {
		job.MessageID = ""
		// The first summary may be the history's fault, and has made room for the whole message.
		if !errors.Is(failure, letta.ErrSummarised) || job.Problem == turn.Problem || job.Refusals > 0 {
			job.Refusals++
		}
	}
	if a.lost != "" && !outcome.Taken() && !errors.Is(failure, letta.ErrDisconnected) {
		job.MessageID = "" // a request to carry on would be answered without the changes
	}
	if outcome == store.Failed {
		job.Problem = turn.Problem
	}
	err := a.Store.Update(func(tx *store.Tx) error {
		err := errors.Join(tx.FinishTurn(turn), tx.NoteConsulted(turn, a.files.Consulted()), tx.PutContext(a.conversation, a.context))
		if !outcome.Taken() {
			return errors.Join(err, tx.SaveAttempt(job))
		}
		return errors.Join(err, a.told(tx), tx.Acknowledge(job.ID))
	})
	if err == nil && outcome.Taken() {
		err = a.answerFinding()
	}
	a.narrator.end(failure, remarks)
	if err == nil && refused && job.Refusals == maxRefusals {
		err = a.renewConversation(job, "refuses even a list of files")
	}
	return cmp.Or(err, failure)
}

func (a *attempt) closeWorkspace() []event.Event {
	if a.workspace.Close == nil {
		return nil
	}
	return a.workspace.Close(a.turn)
}

// outcomeOf counts a turn that ran out of steps as taken: asking it to carry on would undo the limit.
func outcomeOf(ctx context.Context, failure error) store.Outcome {
	switch {
	case failure == nil:
		return store.Delivered
	case errors.Is(failure, letta.ErrStepLimit):
		return store.Stopped
	case errors.Is(failure, ErrUnread):
		return store.Unread
	case ctx.Err() != nil:
		return store.Interrupted
	}
	return store.Failed
}
