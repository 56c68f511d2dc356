// Spec-guardian lets code drift from its SPEC.md, and has the agent report and repair that.
package main

import (
	"embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"hypervigilant/demo/internal/stage"
	"hypervigilant/internal/config"
	"hypervigilant/internal/git"
	"hypervigilant/internal/problem"
)

const (
	code = "shipping.go"
	// routes is how many turns a save of the code takes: the project's, and one for each named reviewer.
	routes = 3
)

//go:embed shipping
var sample embed.FS

//go:embed rules.toml
var rules string

type guardian struct {
	stage.Agent `embed:""`

	watcher *stage.Watcher
}

func main() {
	stage.Main("spec-guardian", "Lets a Go package drift from its SPEC.md, and has the agent report and repair that.", &guardian{})
}

func (g *guardian) Play(s *stage.Stage) error {
	s.Title("Spec Guardian", "A Go package drifts from its SPEC.md. Named reviewers report it, and the agent repairs it.")
	return s.Steps(g.setUp, g.start, g.report, g.repairAsking, g.repairUnasked, g.startWorktree, g.repairCommit, g.merge)
}

func (g *guardian) setUp(s *stage.Stage) error {
	if err := s.Cast(&g.Agent, think); err != nil {
		return err
	}
	files, err := fs.Sub(sample, "shipping")
	if err != nil {
		return err
	}
	err = s.Enter("shipping", map[string]string{
		"go.mod":        "module shipping\n\ngo 1.21\n",
		config.FileName: g.Config("shipping", rules),
	})
	// The person's own git settings could ask for a signature, or keep the hook from running.
	settings := filepath.Join(s.Scratch, "gitconfig")
	err = errors.Join(err, os.CopyFS(s.Dir, files), os.Setenv("GIT_CONFIG_GLOBAL", settings),
		os.WriteFile(settings, []byte("[user]\nname = Demo\nemail = demo@example.invalid\n"), 0o600))
	if err != nil {
		return err
	}
	if _, err := git.Run(s.Ctx, s.Dir, "init", "--initial-branch", "main"); err != nil {
		return err
	}
	return commitAll(s, "Price shipping")
}

func (g *guardian) start(s *stage.Stage) (err error) {
	s.Scene("A package that follows its specification")
	if err := errors.Join(test(s), s.Run("prompts", "list"), s.Run("permissions", "review")); err != nil {
		return err
	}
	g.watcher, err = s.Watch(stage.Watch{Asks: true})
	return err
}

func (g *guardian) report(s *stage.Stage) error {
	s.Scene("It drifts, and two reviewers report it")
	if err := g.save(s, "= 5000", "= 7500"); err != nil {
		return err
	}
	return testFails(s)
}

func (g *guardian) repairAsking(s *stage.Stage) error {
	s.Scene("Under ask, the next save brings a repair for you to approve")
	if !s.Term.Interactive() {
		s.Say("There is no terminal, so the demo types the answer.")
	}
	return g.repairUnder(s, "ask", "// Amounts in cents.", "// Amounts in cents, with tax.")
}

func (g *guardian) repairUnasked(s *stage.Stage) error {
	s.Scene("Under yolo, another drift is repaired at once")
	return g.repairUnder(s, "yolo", "= 490", "= 940")
}

func (g *guardian) repairUnder(s *stage.Stage, policy, old, replacement string) error {
	if err := s.Run("permissions", policy); err != nil {
		return err
	}
	if err := g.save(s, old, replacement); err != nil {
		return err
	}
	return showRepair(s)
}

func (g *guardian) save(s *stage.Stage, old, replacement string) error {
	if err := s.Edit(code, old, replacement); err != nil {
		return err
	}
	return g.watcher.AwaitTurns(routes)
}

func (g *guardian) startWorktree(s *stage.Stage) (err error) {
	g.watcher.Stop()
	s.Scene("With a worktree, a committed drift is repaired on the agent's own branch")
	s.Say("The watcher is stopped. In %s, [worktree] enabled = true takes the place of the two reviewers.", config.FileName)
	// They would judge the commit, and not its repair, so their findings would outlast the merge.
	withoutReviewers, _, _ := strings.Cut(rules, "[[prompt_rules]]")
	if err := s.Write(config.FileName, g.Config("shipping", withoutReviewers+"[worktree]\nenabled = true\n")); err != nil {
		return err
	}
	if err := errors.Join(commitAll(s, "Give the agent a worktree"), s.Run("hooks", "install")); err != nil {
		return err
	}
	g.watcher, err = s.Watch(stage.Watch{})
	return err
}

func (g *guardian) repairCommit(s *stage.Stage) error {
	if err := s.Edit(code, "= 120", "= 210"); err != nil {
		return err
	}
	if err := s.Git("commit", "--quiet", "-am", "Adjust the weight fee"); err != nil {
		return err
	}
	if err := g.watcher.AwaitTurns(1); err != nil {
		return err
	}
	s.Say("Your checkout is as you left it.")
	return testFails(s)
}

func (g *guardian) merge(s *stage.Stage) error {
	g.watcher.Stop()
	s.Scene("Look at the repair, and merge it")
	for _, command := range []string{"diff", "merge", "cleanup"} {
		if err := s.Run("worktree", command); err != nil {
			return err
		}
	}
	return showRepair(s)
}

func showRepair(s *stage.Stage) error {
	if err := test(s); err != nil {
		return err
	}
	return s.Run("findings")
}

func commitAll(s *stage.Stage, message string) error {
	_, err := git.Run(s.Ctx, s.Dir, "add", ".")
	if err == nil {
		_, err = git.Run(s.Ctx, s.Dir, "commit", "-m", message)
	}
	return err
}

func test(s *stage.Stage) error {
	if err := s.Go("test", "."); err != nil {
		return problem.New("The repair was declined, or the agent did not make it. Run the demo again.", "the drift is still there: %w", err)
	}
	return nil
}

func testFails(s *stage.Stage) error {
	if s.Go("test", ".") == nil {
		return errors.New("the tests pass although the code has drifted")
	}
	return nil
}
