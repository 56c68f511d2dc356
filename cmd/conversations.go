package cmd

import (
	"hypervigilant/internal/display"
	"hypervigilant/internal/store"
)

type conversationsCmd struct {
	List  conversationsListCmd  `cmd:"" default:"withargs" help:"List each route's conversation."`
	Reset conversationsResetCmd `cmd:"" help:"Start new conversations. What was delivered is not sent again."`
}

func (conversationsCmd) Help() string {
	return examples("conversations list", "conversations reset", "conversations reset --name security")
}

type conversationsListCmd struct {
	projectArg
	JSON bool `name:"json" help:"Print a JSON array."`
}

func (conversationsListCmd) Help() string { return examples("conversations list ~/notes --json") }

func (c conversationsListCmd) Run(app *App) error {
	e, err := app.engine(c)
	if err != nil {
		return err
	}
	all, err := e.Conversations(app.Ctx)
	if err != nil {
		return err
	}
	if c.JSON {
		return app.Term.JSON(append([]store.Conversation{}, all...))
	}
	if len(all) == 0 {
		app.Term.Notef("No conversations yet: each starts with its first delivery.")
	}
	for _, one := range all {
		app.Term.Printf("%s\t%s\n", one.Route, one.ID)
	}
	return nil
}

type conversationsResetCmd struct {
	projectArg
	Name string `help:"Reset only this one: project, a rule's conversation, or a file's path."`
}

func (conversationsResetCmd) Help() string {
	return examples("conversations reset", "conversations reset --name notes/plan.md")
}

func (c conversationsResetCmd) Run(app *App) error {
	e, err := app.engine(c)
	if err != nil {
		return err
	}
	chosen, err := e.Reset(app.Ctx, c.Name)
	if err == nil {
		app.Term.Printf("Reset %s. The next delivery starts afresh.\n", display.Count(len(chosen), "conversation"))
	}
	return err
}
