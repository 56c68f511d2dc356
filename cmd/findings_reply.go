package cmd

import (
	"strings"

	"hypervigilant/engine"
	"hypervigilant/internal/event"
	"hypervigilant/internal/store"
)

type findingsReplyCmd struct {
	ID   string   `arg:"" help:"The id that the finding is listed with."`
	Text []string `arg:"" help:"What to say."`
	projectFlag
}

func (findingsReplyCmd) Help() string {
	return examples(`findings reply 3fa9c1 "The caller checks for nil already."`)
}

func (c findingsReplyCmd) Run(app *App, parent *findingsCmd) error {
	if _, err := unlessBlank("the id", &c.ID); err != nil {
		return err
	}
	p, err := c.load(app)
	if err != nil {
		return err
	}
	opts := app.engineOptions(false)
	if parent.JSON {
		opts.Events = func(event.Event) {} // the thread will hold the answer
	}
	e := engine.New(p, opts)
	if err := e.Ask(app.Ctx, engine.Question{Text: strings.Join(c.Text, " "), Finding: c.ID, Teaches: true}); err != nil {
		return err
	}
	l, err := e.Finding(app.Ctx, c.ID)
	switch {
	case err != nil:
		return err
	case parent.JSON:
		return app.Term.JSON(listed(l))
	case l.State == store.FindingOpen:
		app.Term.Notef("Finding %s stays open. `hypervigilant findings dismiss %s` closes it.", l.ID, l.ID)
	default:
		app.Term.Notef("Finding %s is %s.", l.ID, string(l.State))
	}
	return nil
}
