package cmd

import "hypervigilant/internal/watch"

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
	opts := c.options(app)
	opts.Poll = c.Poll
	if c.Once {
		return watch.Once(app.Ctx, p, opts)
	}
	return watch.Watch(app.Ctx, p, opts)
}

func (f deliveryFlags) options(app *App) watch.Options {
	opts := watch.Options{DryRun: f.DryRun, Events: app.Term.Events(f.JSON)}
	if app.Term.Interactive() {
		opts.Asker = app.Term
	}
	return opts
}
