package deliver

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	"hypervigilant/deliver/prompt"
	"hypervigilant/internal/display"
	"hypervigilant/internal/letta"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/store"
)

// ErrUnread means that the agent ended its turn without having read all of the changes.
var ErrUnread = errors.New("the agent did not read everything")

// converse sends the job's message, and follows it up until the answer counts or cannot.
func (a *attempt) converse(ctx context.Context, resumed bool) (err error) {
	if resumed {
		err = a.resume(ctx)
	} else {
		err = a.start(ctx)
	}
	if err := a.seeThrough(ctx, err); err != nil {
		return err
	}
	if err := a.checkAnswer(ctx); err != nil {
		return err
	}
	return a.checkOpened()
}

// seeThrough takes how a message ended. It succeeds only if the model answered with the changes before it.
func (a *attempt) seeThrough(ctx context.Context, err error) error {
	if err = a.noteNoRoom(err); err == nil && a.lost != "" && !a.repeated {
		err = a.noteNoRoom(a.repeat(ctx))
	}
	if errors.Is(err, letta.ErrRefused) && a.job.Refusals >= maxRefusals {
		return a.giveUp(err)
	} else if err != nil {
		return err
	}
	if a.lost != "" {
		return problem.New("Choose a model with a larger window, or lower max_batch_bytes.", "%w: %s", ErrUnread, a.lost)
	}
	return nil
}

// noteNoRoom takes a window that ran out as the loss of the changes. To carry on would fail for ever.
func (a *attempt) noteNoRoom(err error) error {
	if !errors.Is(err, letta.ErrNoRoom) {
		return err
	}
	a.lost = ranOutOfRoom
	return nil
}

// giveUp ends a job whose listing even a new conversation has refused, so that those behind it can go.
func (a *attempt) giveUp(refusal error) error {
	if err := a.renewConversation(a.job, "holds a message that is always refused"); err != nil {
		return err
	}
	a.context = store.Context{}
	return problem.New("Run `hypervigilant doctor`, and `hypervigilant scan` to send the files again.", "%w: %s", ErrUnread, refusal.Error())
}

func (a *attempt) start(ctx context.Context) error {
	a.checkContext(ctx)
	if a.isFull() {
		if err := a.summarise(ctx); err != nil {
			return err
		}
	}
	return a.sendMessage(ctx, a.job.MessageID, "")
}

// repeat sends the brief and the changes once more, after the model has lost sight of them.
func (a *attempt) repeat(ctx context.Context) error {
	if a.lost != wasSummarised {
		if err := a.summarise(ctx); err != nil {
			return err
		}
	}
	a.lost, a.turn.Reply, a.repeated = "", "", true
	return a.sendMessage(ctx, a.followUpID(), prompt.Again)
}

// sendMessage writes the whole message for what the conversation holds now, and sends it.
func (a *attempt) sendMessage(ctx context.Context, id, preface string) error {
	if err := a.compose(ctx, (*prompt.Writer).Write); err != nil {
		return err
	}
	return a.say(ctx, id, preface+a.message.Text)
}

// followUpID starts with the id of the job's message, so that finding it proves that the message arrived.
func (a *attempt) followUpID() string { return a.job.MessageID + "-" + rand.Text()[:8] }

func (a *attempt) say(ctx context.Context, id, text string) error {
	// Starting a server, or an earlier turn, takes long enough for the configuration to change.
	if err := a.CheckConfig(ctx); err != nil {
		a.stop()
		return err
	}
	if a.answer != "" {
		a.narrator.reply("\n")
	}
	stop := a.showWait("Waiting for the model")
	outcome, err := a.session.Send(ctx, id, text)
	stop()
	if held := a.context.Tokens; held > 0 && outcome.Context > 0 {
		outcome.Wanted = max(outcome.Wanted, held+letta.EstimateTokens(text))
	}
	a.noteSize(outcome, len(text))
	a.note(outcome)
	return err
}

// Why a model has lost sight of the changes.
const (
	wasSummarised = "the conversation was summarised in the middle of the turn"
	promptWasCut  = "the model's provider cut the prompt to fit its window"
	ranOutOfRoom  = "the model ran out of room before it had answered"
)

// note adds what came of one message to the turn.
func (a *attempt) note(outcome letta.Outcome) {
	a.answer = a.Secrets.Mask("", outcome.Reply)
	a.turn.Reply = strings.TrimSpace(a.turn.Reply + "\n\n" + a.answer)
	a.turn.Usage.Add(outcome.Usage)
	if outcome.Summarised {
		a.lost, a.context = wasSummarised, store.Context{}
	} else if isCut(a.model(), outcome.LastPrompt, outcome.Wanted) {
		a.lost, a.context = promptWasCut, store.Context{Tokens: outcome.Context}
	}
}

// checkOpened fails if the message only listed a file, and the agent never looked at it.
func (a *attempt) checkOpened() error {
	unopened := slices.DeleteFunc(slices.Clone(a.message.Listed), a.files.Opened)
	if len(unopened) == 0 {
		return nil
	}
	which := fmt.Sprintf("%q", unopened[0])
	if len(unopened) > 1 {
		which += " and " + display.Count(len(unopened)-1, "other file")
	}
	return problem.New("Raise max_batch_bytes if the model's window allows.", "%w: %s did not fit the message, and it never opened that", ErrUnread, which)
}
