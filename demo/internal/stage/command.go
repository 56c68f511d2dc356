package stage

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"time"

	"hypervigilant/internal/store"
)

const (
	program = "hypervigilant"
	// stopGrace is how long a command has to end cleanly.
	stopGrace = 5 * time.Second
)

// Run shows a hypervigilant command and runs it to its end.
func (s *Stage) Run(args ...string) error {
	s.Show(append([]string{program}, args...)...)
	return s.wait(s.command(s.Ctx, args), program+" "+args[0])
}

// Output runs a hypervigilant command unseen, and returns its stdout.
func (s *Stage) Output(args ...string) ([]byte, error) {
	cmd := s.command(s.Ctx, args)
	cmd.Stderr = os.Stderr
	return cmd.Output()
}

// JSON runs a hypervigilant command unseen with --json, and decodes what it prints.
func (s *Stage) JSON(into any, args ...string) error {
	output, err := s.Output(append(args, "--json")...)
	if err != nil {
		return err
	}
	return json.Unmarshal(output, into)
}

// Conversations gives the ids that `conversations list` has, with these flags.
func (s *Stage) Conversations(flags ...string) (ids []string, err error) {
	var all []store.Conversation
	err = s.JSON(&all, append([]string{"conversations", "list"}, flags...)...)
	for _, conversation := range all {
		ids = append(ids, conversation.ID)
	}
	return ids, err
}

// Git shows a git command and runs it.
func (s *Stage) Git(args ...string) error {
	s.Show(append([]string{"git"}, args...)...)
	return s.wait(exec.CommandContext(s.Ctx, "git", args...), "git "+args[0])
}

// Go shows a go command and runs it, with the person's own build cache.
func (s *Stage) Go(args ...string) error {
	s.Show(append([]string{"go"}, args...)...)
	cmd := exec.CommandContext(s.Ctx, "go", args...)
	cmd.Env = append([]string{"GOWORK=off"}, s.userEnv...)
	return s.wait(cmd, "go "+args[0])
}

func (s *Stage) wait(cmd *exec.Cmd, name string) error {
	cmd.Dir, cmd.Stdout, cmd.Stderr = s.Dir, os.Stdout, os.Stdout
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("`%s` failed: %w", name, err)
	}
	return nil
}

func (s *Stage) command(ctx context.Context, args []string) *exec.Cmd {
	self, err := os.Executable()
	cmd := exec.CommandContext(ctx, self, args...)
	cmd.Err = errors.Join(cmd.Err, err)
	cmd.Dir, cmd.WaitDelay = s.Dir, stopGrace
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	return cmd
}
