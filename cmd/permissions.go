package cmd

import (
	"hypervigilant/engine"
	"hypervigilant/guard"
	"hypervigilant/internal/config"
	"hypervigilant/internal/ui"
)

type permissionsCmd struct {
	Status permissionsStatusCmd `cmd:"" help:"Show the policy in force."`
	Review permissionsReviewCmd `cmd:"" help:"Let the agent read, and never write."`
	Ask    permissionsAskCmd    `cmd:"" help:"Ask on the terminal before each write."`
	Yolo   permissionsYoloCmd   `cmd:"" help:"Let the agent write without asking."`
	Reset  permissionsResetCmd  `cmd:"" help:"Return to the policy that the configuration's mode gives."`
}

func (permissionsCmd) Help() string {
	return "A running watcher obeys from its next tool call.\n\n" + examples("permissions status", "permissions yolo ~/notes", "permissions reset")
}

type (
	permissionsStatusCmd struct{ projectArg }
	permissionsReviewCmd struct{ projectArg }
	permissionsAskCmd    struct{ projectArg }
	permissionsYoloCmd   struct{ projectArg }
	permissionsResetCmd  struct{ projectArg }
)

func (permissionsStatusCmd) Help() string { return examples("permissions status ~/notes") }
func (permissionsReviewCmd) Help() string { return examples("permissions review ~/notes") }
func (permissionsAskCmd) Help() string    { return examples("permissions ask ~/notes") }
func (permissionsYoloCmd) Help() string   { return examples("permissions yolo ~/notes") }
func (permissionsResetCmd) Help() string  { return examples("permissions reset ~/notes") }

func (c permissionsReviewCmd) Run(app *App) error { return setPolicy(app, c.projectArg, guard.Review) }
func (c permissionsAskCmd) Run(app *App) error    { return setPolicy(app, c.projectArg, guard.Ask) }
func (c permissionsYoloCmd) Run(app *App) error   { return setPolicy(app, c.projectArg, guard.Yolo) }
func (c permissionsResetCmd) Run(app *App) error  { return setPolicy(app, c.projectArg, "") }

func (c permissionsStatusCmd) Run(app *App) error {
	e, err := app.engine(c)
	if err != nil {
		return err
	}
	return printPolicy(app, e)
}

func setPolicy(app *App, arg projectArg, policy guard.Policy) error {
	e, err := app.engine(arg)
	if err != nil {
		return err
	}
	if err := e.SetPolicy(app.Ctx, policy); err != nil {
		return err
	}
	return printPolicy(app, e)
}

func printPolicy(app *App, e *engine.Engine) error {
	policy, overridden, err := e.Policy(app.Ctx)
	if err != nil {
		return err
	}
	p := e.Project()
	if overridden {
		app.Term.Printf("Policy: %s (override; `permissions reset` returns to %s)\n", ui.Bold(policy), guard.ConfiguredPolicy(p.Config))
	} else {
		app.Term.Printf("Policy: %s (from mode = \"%s\")\n", ui.Bold(policy), p.Config.Mode)
	}
	app.Term.Printf("%s\n", policyMeaning(p.Config, policy))
	return nil
}

func policyMeaning(cfg *config.Config, policy guard.Policy) string {
	switch {
	case cfg.DiffOnly():
		return "The agent gets diffs, and no access to files."
	case policy == guard.Review:
		return "The agent reads files, and changes none."
	case policy == guard.Ask:
		return "Each write needs your approval. Without a terminal, turns are read-only."
	}
	return "The agent writes without asking. `hypervigilant undo` takes a turn's writes back."
}
