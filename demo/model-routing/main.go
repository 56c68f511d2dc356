// Model-routing runs two watchers on one folder and one agent, each with its own model.
package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/fatih/color"

	"hypervigilant/demo/internal/pretend"
	"hypervigilant/demo/internal/stage"
	"hypervigilant/internal/config"
	"hypervigilant/internal/letta"
	"hypervigilant/internal/testkit/standin"
	"hypervigilant/internal/ui"
)

type routing struct {
	stage.Agent  `embed:""`
	PrimaryModel string `placeholder:"HANDLE" help:"The model for code. With a real agent the default is letta/auto."`
	EconomyModel string `placeholder:"HANDLE" help:"The model for notes. With a real agent the default is openai/gpt-5.6-luna."`
	PrepareOnly  bool   `help:"Write the folder and both configurations, keep them, and contact nobody."`
}

// setup is one configuration, and the save that shows it at work.
type setup struct {
	name, model, include, instructions string
	file, text, old, replacement       string
	paint                              color.Attribute
}

func (c setup) configFile() string { return c.name + ".toml" }

func main() {
	stage.Main("model-routing", "Sends code to one model and notes to another, with one folder and one agent.", &routing{})
}

func (r *routing) setups() []setup {
	primary, economy := "letta/auto", "openai/gpt-5.6-luna"
	if r.StandIn {
		primary, economy = standin.Handle, standin.SmallHandle
	}
	return []setup{{
		name: "code", model: cmp.Or(r.PrimaryModel, primary), include: "src/**", paint: color.FgMagenta,
		instructions: "Review the code for mistakes.",
		file:         "src/retry.go", text: "package retry\n\nconst Attempts = 3\n", old: "= 3", replacement: "= 0",
	}, {
		name: "notes", model: cmp.Or(r.EconomyModel, economy), include: "notes/**", paint: color.FgBlue,
		instructions: "Sort each note in one line: to do, to decide, or for the record.",
		file:         "notes/inbox.md", text: "# Inbox\n", old: "\n", replacement: "\n- Renew the certificate.\n- Ask about the invoice.\n",
	}}
}

func (r *routing) Play(s *stage.Stage) error {
	s.Title("Model routing", "One folder and one agent. Two configurations send code to one model and notes to a cheaper one.")
	if r.PrepareOnly {
		r.ID = cmp.Or(r.ID, config.PlaceholderAgent)
		return s.Steps(r.prepare, r.handOver)
	}
	if err := s.Cast(&r.Agent, think); err != nil {
		return err
	}
	return s.Steps(r.prepare, r.watch, r.showConversations)
}

// think names the model that the server asked for, which is what this demo is about.
func think(r standin.Request) standin.Step {
	return pretend.Say(fmt.Sprintf("Asked as %q. %s", r.Model, pretend.Summary(r.Prompt())))
}

func (r *routing) prepare(s *stage.Stage) error {
	s.Scene("Two configurations")
	files := map[string]string{}
	for _, c := range r.setups() {
		keys := fmt.Sprintf("model = %q\ninclude = [%q]\nstate_dir = %q\n", c.model, c.include, ".hypervigilant/"+c.name)
		files[c.file] = c.text
		files[c.configFile()] = r.Config(c.name, keys+fmt.Sprintf("mode = \"review\"\ninstructions = %q\n", c.instructions))
		s.Term.Printf("%s\n%s", ui.Bold(c.configFile()), ui.Text(keys))
	}
	return s.Enter("project", files)
}

func (r *routing) handOver(s *stage.Stage) error {
	s.Keep = true
	s.Scene("Run them yourself, once both name your agent")
	s.Show("cd", s.Dir)
	for _, c := range r.setups() {
		s.Show("hypervigilant", "watch", "--config", c.configFile(), "&")
	}
	return nil
}

func (r *routing) watch(s *stage.Stage) error {
	s.Scene("Two watchers")
	var watchers []*stage.Watcher
	for _, c := range r.setups() {
		w, err := s.Watch(stage.Watch{Args: []string{"--config", c.configFile()}, Prefix: color.New(c.paint).Sprintf("%-5s │ ", c.name)})
		if err != nil {
			return err
		}
		defer w.Stop()
		watchers = append(watchers, w)
	}
	s.Scene("Each save goes to one of them")
	for i, c := range r.setups() {
		if err := s.Edit(c.file, c.old, c.replacement); err != nil {
			return err
		}
		if err := watchers[i].AwaitTurns(1); err != nil {
			return err
		}
	}
	return nil
}

func (r *routing) showConversations(s *stage.Stage) error {
	s.Scene("What the server has on record")
	return s.Connect(&r.Agent, func(client *letta.Client) error {
		all, err := client.Conversations(s.Ctx, r.ID)
		for _, c := range r.setups() {
			ours, listErr := s.Conversations("--config", c.configFile())
			err = errors.Join(err, listErr)
			for _, held := range all {
				if slices.Contains(ours, held.ID) {
					s.Term.Printf("%-5s  %s  %s\n", c.name, held.ID, ui.Bold(held.Model))
				}
			}
		}
		return err
	})
}
