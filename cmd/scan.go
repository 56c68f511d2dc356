package cmd

import "hypervigilant/engine"

type scanCmd struct {
	projectArg
	File *string `placeholder:"PATH" help:"Send only this file or folder."`
	deliveryFlags
}

func (scanCmd) Help() string {
	return examples("scan ~/notes", "scan --file docs/plan.md", "scan --dry-run")
}

func (c scanCmd) Run(app *App) error {
	p, err := c.load(app)
	if err != nil {
		return err
	}
	top := "."
	if file, err := unlessBlank("--file", c.File); err != nil {
		return err
	} else if file != "" {
		if top, err = p.Path(file); err != nil {
			return err
		}
	}
	return engine.New(p, c.options(app)).Run(app.Ctx, engine.Scan(top))
}
