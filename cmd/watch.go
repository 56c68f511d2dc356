package cmd

import "hypervigilant/engine"

type watchCmd struct {
	projectArg
	Once bool `help:"Deliver what changed since the last run, and exit."`
	Poll bool `help:"Treat the folder as a network drive, where that is not detected."`
	deliveryFlags
}

// deliveryFlags are shared by watch and scan.
type deliveryFlags struct {
	DryRun bool `help:"Print each message and its route; contact nobody and store nothing."`
	JSON   bool `name:"json" help:"Print one JSON event a line."`
}

func (watchCmd) Help() string {
	return examples("watch ~/notes", "watch --once --json", "watch --dry-run", "watch /mnt/team/docs --poll")
}

func (c watchCmd) Run(app *App) error {
	load := c.loadOrInit
	if c.DryRun {
		load = c.load
	}
	p, err := load(app)
	if err != nil {
		return err
	}
	opts, task := c.options(app), engine.Watch
	if opts.Poll = c.Poll; c.Once {
		task = engine.Once
	}
	e := engine.New(p, opts)
	if !c.Once && !c.DryRun {
		app.submitTyped(e)
	}
	return e.Run(app.Ctx, task)
}

func (f deliveryFlags) options(app *App) engine.Options {
	opts := app.engineOptions(f.JSON)
	opts.DryRun = f.DryRun
	return opts
}
