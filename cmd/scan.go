package cmd

import "hypervigilant/internal/watch"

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
	return watch.Scan(app.Ctx, p, c.options(app))
}
