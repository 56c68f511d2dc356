package cmd

import (
	"fmt"
	"strings"

	"hypervigilant/engine/project"
	"hypervigilant/internal/change"
	"hypervigilant/internal/config"
	"hypervigilant/internal/display"
	"hypervigilant/internal/selection"
	"hypervigilant/internal/ui"
)

type promptsCmd struct {
	List promptsListCmd `cmd:"" help:"List the prompt rules and where each goes."`
	Test promptsTestCmd `cmd:"" help:"Show which rules a change to a file would match."`
}

func (promptsCmd) Help() string { return examples("prompts list", "prompts test src/auth/login.ts") }

type promptsListCmd struct{ projectArg }

func (promptsListCmd) Help() string { return examples("prompts list", "prompts list ~/notes") }

func (c promptsListCmd) Run(app *App) error {
	p, err := c.load(app)
	if err != nil {
		return err
	}
	if len(p.Config.PromptRules) == 0 {
		app.Term.Printf("No prompt rules. Add [[prompt_rules]] to %s.\n", p.Config.File)
	}
	for _, rule := range p.Config.PromptRules {
		printRule(app.Term, p.Config, rule)
	}
	return nil
}

type promptsTestCmd struct {
	File  string       `arg:"" predictor:"file" help:"A path in the project. It need not exist."`
	Event change.Event `enum:"add,change,delete" default:"change" help:"What happens to it: add, change or delete."`
	projectFlag
}

func (promptsTestCmd) Help() string {
	return examples("prompts test src/auth/login.ts", "prompts test plan.md --event delete --project ~/notes")
}

func (c promptsTestCmd) Run(app *App) error {
	p, err := c.load(app)
	if err != nil {
		return err
	}
	path, err := p.Path(c.File)
	if err != nil {
		return err
	}
	var matched []config.Rule
	for _, rule := range p.Config.PromptRules {
		if rule.Applies(path, c.Event) {
			matched = append(matched, rule)
		}
	}
	app.Term.Printf("%s (%s) matches %s.\n", path, c.Event, display.Count(len(matched), "rule"))
	for _, rule := range matched {
		printRule(app.Term, p.Config, rule)
	}
	return warnIfUnwatched(app, p, path)
}

// warnIfUnwatched tells of the usual reason why a matching rule never fires.
func warnIfUnwatched(app *App, p *project.Project, path string) error {
	files := p.Selection(p.Root)
	selected, reason := files.Selects(path)
	if selected {
		st, err := p.ReadStore(app.Ctx)
		if err != nil {
			return err
		}
		defer func() { _ = st.Close() }()
		closed, err := files.Access(st).Check(app.Ctx, []string{path})
		if err != nil || closed[0] == selection.Open {
			return err
		}
		if reason = string(closed[0]); closed[0] == selection.Ignored {
			reason = "git ignores it"
		}
	} else if reason == "" {
		reason = "include and exclude do not select it"
	}
	app.Term.Warnf("%s is not watched, so nothing would be sent: %s", path, reason)
	return nil
}

func printRule(term *ui.Terminal, cfg *config.Config, rule config.Rule) {
	route := fmt.Sprintf("the %s conversation", cfg.Routing)
	if rule.Conversation != "" {
		route = fmt.Sprintf("the named conversation %q (read-only)", rule.Conversation)
	}
	events := make([]string, len(rule.Events))
	for i, e := range rule.Events {
		events[i] = string(e)
	}
	term.Printf("%s\n  match   %s\n  events  %s\n  route   %s\n  prompt  %s\n", ui.Bold(rule.Name),
		strings.Join(rule.Match.Patterns(), ", "), strings.Join(events, ", "), route,
		ui.Text(strings.ReplaceAll(rule.Prompt, "\n", "\n          ")))
}
