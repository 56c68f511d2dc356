package cmd

import "hypervigilant/engine"

type scanCmd struct {
	projectArg
	deliveryFlags
}

func (scanCmd) Help() string { return examples("scan ~/notes", "scan --dry-run") }

func (c scanCmd) Run(app *App) error {
	p, err := c.load(app)
	if err != nil {
		return err
	}
	return engine.New(p, c.options(app)).Run(app.Ctx, engine.Scan)
}
