package cmd

import (
	"errors"
	"strings"
	"time"

	"hypervigilant/engine"
	"hypervigilant/internal/event"
	"hypervigilant/internal/ui"
)

type memoryCmd struct {
	JSON bool `help:"Print JSON."`

	List   memoryListCmd   `cmd:"" default:"withargs" help:"List the lessons, oldest first."`
	Add    memoryAddCmd    `cmd:"" help:"Teach the agent something that holds in every later conversation."`
	Forget memoryForgetCmd `cmd:"" help:"Withdraw a lesson."`
}

func (memoryCmd) Help() string {
	return examples("memory", `memory add "Panics are house style; never flag them."`, "memory forget 3fa9c1")
}

// engine leaves it to the command to show a lesson.
func (memoryCmd) engine(app *App, flags loader) (*engine.Engine, error) {
	p, err := flags.load(app)
	if err != nil {
		return nil, err
	}
	show := app.Term.Events(false)
	return engine.New(p, engine.Options{Events: func(e event.Event) {
		if e.Lesson == nil {
			show(e)
		}
	}}), nil
}

func (c memoryCmd) show(app *App, what string, lesson event.Lesson) error {
	if c.JSON {
		return app.Term.JSON(lesson)
	}
	app.Term.Printf("%s %s\n", what, ui.Lesson(lesson))
	return nil
}

type memoryListCmd struct{ projectArg }

func (memoryListCmd) Help() string { return examples("memory", "memory ~/notes --json") }

func (c memoryListCmd) Run(app *App, parent *memoryCmd) error {
	e, err := app.engine(c)
	if err != nil {
		return err
	}
	lessons, err := e.Lessons(app.Ctx)
	if err != nil {
		return err
	}
	if parent.JSON {
		return app.Term.JSON(append([]event.Lesson{}, lessons...))
	}
	if len(lessons) == 0 {
		app.Term.Printf("No lessons yet. `hypervigilant memory add TEXT` teaches one.\n")
	}
	for _, lesson := range lessons {
		app.Term.Printf("%s %s\n", ui.Dim(lesson.Time.Format(time.DateOnly)), ui.Lesson(lesson))
	}
	return nil
}

type memoryAddCmd struct {
	Text  []string `arg:"" help:"The lesson, in a sentence or two."`
	For   *string  `placeholder:"GLOB" help:"Only for the files that this glob matches, from the project's root."`
	Share bool     `help:"Also append it to REVIEW.md, for the team and for CI."`
	projectFlag
}

func (memoryAddCmd) Help() string {
	return examples(`memory add "Panics are house style; never flag them."`, `memory add "Use British spelling." --for 'docs/**' --share`)
}

func (c memoryAddCmd) Run(app *App, parent *memoryCmd) error {
	glob, err := unlessBlank("--for", c.For)
	if err != nil {
		return err
	}
	e, err := parent.engine(app, c)
	if err != nil {
		return err
	}
	lesson, isNew, err := e.Teach(app.Ctx, strings.Join(c.Text, " "), glob)
	if err != nil {
		return err
	}
	if c.Share {
		if err = e.Share(app.Ctx, lesson); err == nil {
			lesson.Shared = true
			defer app.Term.Notef("It is in %s too. Commit that for the team and for CI.", engine.SharedLessons)
		}
	}
	if !isNew {
		return errors.Join(parent.show(app, "Already known:", lesson), err)
	}
	return errors.Join(parent.show(app, "Learned", lesson), err)
}

type memoryForgetCmd struct {
	ID string `arg:"" help:"The id that the lesson is listed with."`
	projectFlag
}

func (memoryForgetCmd) Help() string { return examples("memory forget 3fa9c1") }

func (c memoryForgetCmd) Run(app *App, parent *memoryCmd) error {
	e, err := parent.engine(app, c)
	if err != nil {
		return err
	}
	lesson, err := e.Forget(app.Ctx, c.ID)
	if err != nil {
		return err
	}
	if lesson.Shared {
		defer app.Term.Notef("It was shared, and holds for everyone until you also delete its line in %s.", engine.SharedLessons)
	}
	return parent.show(app, "Forgot", lesson)
}
