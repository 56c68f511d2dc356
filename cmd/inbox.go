package cmd

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/pkg/browser"

	"hypervigilant/engine"
	"hypervigilant/engine/project"
	"hypervigilant/inbox"
	"hypervigilant/internal/webpage"
	"hypervigilant/service"
)

type inboxCmd struct {
	projectArg
	NoOpen bool `help:"Only print the address."`
	Port   int  `help:"Serve the project's page here, on this port of 127.0.0.1. The default is the last one, or any that is free."`
}

func (inboxCmd) Help() string {
	return "The service serves the page for all its projects. Without it, this command stays and serves one.\n\n" +
		examples("inbox", "inbox ~/notes --no-open", "inbox --port 7300")
}

func (c inboxCmd) Run(app *App) error {
	address := service.InboxAddress()
	p, err := c.load(app)
	switch isNamed := c.Path != "" || c.Config != ""; {
	case address == "" || c.Port != 0 || isNamed && (err != nil || !isInService(p)):
		if err != nil {
			return err
		}
		return c.serve(app, p)
	case err == nil && !isInService(p):
		app.Term.Notef("This project is not in the service. `hypervigilant service add` adds it, and `hypervigilant inbox .` shows it alone.")
	}
	app.Term.Printf("%s\n", address)
	c.open(app, address)
	return nil
}

func isInService(p *project.Project) bool {
	status, _ := service.List() // a list that cannot be read has no projects
	return slices.ContainsFunc(status.Projects, func(listed service.Project) bool {
		return listed.Root == p.Root && listed.Config == p.OtherConfig()
	})
}

func (c inboxCmd) serve(app *App, p *project.Project) error {
	opts := engine.Options{Events: app.Term.Events(false)} // nobody is looking at the terminal, so nothing is asked there
	dir, err := project.UserFolder(filepath.Join("inbox", inbox.Project{Root: p.Root}.Key()))
	if err != nil {
		return err
	}
	server, err := inbox.Listen(inbox.Options{Dir: dir, Port: c.Port, Projects: inbox.Alone(engine.New(p, opts), opts)})
	if err != nil {
		return err
	}
	app.Term.Printf("%s\n", server.URL())
	app.Term.Notef("Serving the inbox of %s until Ctrl-C.", p.Config.Project)
	go c.open(app, server.URL())
	if err := server.Serve(app.Ctx); err != nil {
		return err
	}
	return app.Ctx.Err()
}

func (c inboxCmd) open(app *App, address string) {
	if c.NoOpen {
		return
	}
	ticket, err := webpage.Ticket(app.Ctx, address)
	if err == nil {
		browser.Stdout = os.Stderr // ours holds only the address
		err = browser.OpenURL(ticket)
	}
	if err != nil {
		app.Term.Notef("No browser could be started (%s). Open the address yourself.", err.Error())
	}
}
