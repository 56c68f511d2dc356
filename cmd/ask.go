package cmd

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"hypervigilant/engine"
	"hypervigilant/internal/ui"
)

type askCmd struct {
	Text []string `arg:"" optional:"" help:"What to say. Without it, standard input is read."`
	File string   `xor:"to" placeholder:"PATH" predictor:"file" help:"Ask about this file, in its own conversation if it has one."`
	Name string   `xor:"to" help:"Ask in this conversation of a prompt rule."`
	projectFlag
}

func (askCmd) Help() string {
	return "With no text, on a terminal, the conversation goes on until Ctrl-D.\n\n" +
		examples(`ask "Why is the retry in sync.go a problem?"`, `ask --file plan.md "Tighten the second section."`, "ask --name security")
}

func (c askCmd) Run(app *App) (err error) {
	e, err := app.engine(c)
	if err != nil {
		return err
	}
	q := engine.Question{Text: strings.Join(c.Text, " "), Name: c.Name, Teaches: true}
	if c.File != "" {
		if q.File, err = e.Project().Path(c.File); err != nil {
			return err
		}
	}
	if len(c.Text) == 0 && app.Term.Interactive() {
		app.Term.Notef("Type a message, or Ctrl-D to end.")
		return e.Converse(app.Ctx, q, app.nextMessage)
	}
	if len(c.Text) == 0 {
		// Enough is read to pass the limit in any encoding.
		text, err := io.ReadAll(transform.NewReader(io.LimitReader(os.Stdin, 4*engine.MaxQuestionBytes), unicode.BOMOverride(transform.Nop)))
		if err != nil {
			return err
		}
		q.Text = string(text)
	}
	return e.Ask(app.Ctx, q)
}

// nextMessage asks again after a message that cannot be sent, so that a slip does not end the conversation.
func (app *App) nextMessage(ctx context.Context) (string, error) {
	for {
		text, err := app.Term.Message(ctx, ">")
		if errors.Is(err, ui.ErrNoAnswer) {
			return "", io.EOF
		} else if err != nil {
			return "", err
		}
		if err = (engine.Question{Text: text}).Check(); err == nil {
			return text, nil
		}
		app.Term.Error(app.printable(err))
	}
}

// submitTyped sends what the person types into a running watcher.
func (app *App) submitTyped(e *engine.Engine) {
	app.Term.Listen(app.Ctx, func(text string) {
		if err := e.Submit(app.Ctx, engine.Question{Text: text, Teaches: true}); err != nil {
			app.Term.Error(app.printable(err))
		}
	})
}
