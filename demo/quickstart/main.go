// Quickstart shows the main job from start to end, with no account, key or terminal.
package main

import (
	"errors"

	"hypervigilant/demo/internal/stage"
	"hypervigilant/internal/testkit/standin"
	"hypervigilant/internal/ui"
)

const (
	plan    = "plan.md"
	heading = "# Spring release\n"
	date    = "Launch: 12 March\n"
	typo    = "Tell teh beta testers a week ahead.\n"
	clash   = "Launch: 19 March\n"
)

const forReal = `  make install

  # With Letta Cloud; keys come from https://app.letta.com
  export LETTA_API_KEY=sk-let-...
  hypervigilant init ~/notes --create-agent
  hypervigilant watch ~/notes

  # With Ollama, all on this machine
  hypervigilant runtime connect ollama
  hypervigilant init ~/notes --backend local --create-agent
  hypervigilant watch ~/notes
`

type quickstart struct{ watcher *stage.Watcher }

func main() { stage.Main("quickstart", "Shows the main job in a scratch folder.", &quickstart{}) }

func (q *quickstart) Play(s *stage.Stage) error {
	s.Title("Hypervigilant gives a folder a reviewer with a memory.", "These are the real commands, run in a scratch folder that is removed afterwards.")
	if err := s.Steps(setUp, q.watch, q.firstSave, q.secondSave, undo); err != nil {
		return err
	}
	s.Scene("Now with a real model")
	s.Term.Printf("%s", ui.Text(forReal))
	return nil
}

func setUp(s *stage.Stage) error {
	if err := errors.Join(s.UseStandIn(think), s.Enter("notes", map[string]string{plan: heading})); err != nil {
		return err
	}
	s.Scene("Give a folder an agent")
	if err := s.Run("init", "--backend", "local", "--create-agent", "--model", standin.Handle); err != nil {
		return err
	}
	return s.Run("permissions", "yolo")
}

func (q *quickstart) watch(s *stage.Stage) (err error) {
	q.watcher, err = s.Watch(stage.Watch{})
	return err
}

func (q *quickstart) firstSave(s *stage.Stage) error {
	s.Scene("Save a file: the agent gets the diff")
	return q.addAfter(s, heading, date)
}

func (q *quickstart) secondSave(s *stage.Stage) error {
	s.Scene("Save again: it fixes a typo, and remembers the first save")
	return q.addAfter(s, date, typo+clash)
}

func (q *quickstart) addAfter(s *stage.Stage, line, more string) error {
	if err := s.Edit(plan, line, line+more); err != nil {
		return err
	}
	return q.watcher.AwaitTurns(1)
}

func undo(s *stage.Stage) error {
	s.Scene("Take the agent's edit back")
	if err := s.Run("undo"); err != nil {
		return err
	}
	text, err := s.Read(plan)
	if err != nil {
		return err
	}
	if text != heading+date+typo+clash {
		return errors.New("undo did not bring back what was saved")
	}
	s.Say("%s is again what you saved, byte for byte, typo and all.", plan)
	return nil
}
