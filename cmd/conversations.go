package cmd

import (
	"slices"

	"hypervigilant/internal/display"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/route"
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
	p, st, err := c.loadWithStore(app, toRead)
	if err != nil {
		return err
	}
	defer func() { _ = st.Close() }()
	all, err := p.Conversations(st)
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
	p, st, err := c.loadWithStore(app, toWrite)
	if err != nil {
		return err
	}
	defer func() { _ = st.Close() }()
	all, err := p.Conversations(st)
	if err != nil {
		return err
	}
	chosen, err := c.choose(all)
	if err != nil {
		return err
	}
	err = st.Update(func(tx *store.Tx) error {
		for _, one := range chosen {
			if err := tx.ForgetConversation(one.Route); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil {
		app.Term.Printf("Reset %s. The next delivery starts afresh.\n", display.Count(len(chosen), "conversation"))
	}
	return err
}

func (c conversationsResetCmd) choose(all []store.Conversation) ([]store.Conversation, error) {
	if c.Name == "" {
		return all, nil
	}
	for _, name := range []string{c.Name, route.Named(c.Name), route.File(c.Name)} {
		if i := slices.IndexFunc(all, func(one store.Conversation) bool { return one.Route == name }); i >= 0 {
			return all[i : i+1], nil
		}
	}
	return nil, problem.Setup("Run `hypervigilant conversations list` for the names.", "no conversation is named %q", c.Name)
}
