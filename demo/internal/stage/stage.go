// Package stage is the set-up that the demos share: a scratch folder, an agent, the real command, and narration.
package stage

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/alecthomas/kong"

	"hypervigilant/cmd"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/ui"
)

// commandVariable makes a demo's executable act as hypervigilant itself, so that nothing has to be installed.
const commandVariable = "HYPERVIGILANT_DEMO_AS_COMMAND"

// Demo is a kong grammar that can be played.
type Demo interface {
	Play(*Stage) error
}

// Stage is one run of a demo.
type Stage struct {
	Ctx     context.Context // ends at Ctrl-C
	Term    *ui.Terminal
	Scratch string // removed at the end, unless Keep is set
	Keep    bool
	Dir     string // where commands run and files are saved

	userEnv []string // the environment before the demo changed it
	scenes  int
	closers []func()
}

// Main plays a demo, clears up after it, and exits with the codes of hypervigilant.
func Main(name, description string, demo Demo) {
	if os.Getenv(commandVariable) != "" {
		cmd.Main()
	}
	kong.Parse(demo, kong.Name(name), kong.Description(description), kong.Exit(func(code int) { os.Exit(min(code, 2)) }))

	ctx, _ := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // `| head` must not skip the clearing up
	s := &Stage{Ctx: ctx, Term: ui.New(os.Stdin, os.Stdout, os.Stderr), userEnv: os.Environ()}
	err := s.play(demo)
	switch {
	case err == nil:
		os.Exit(0)
	case ctx.Err() != nil:
		os.Exit(130)
	}
	s.Term.Error(err)
	if problem.IsSetup(err) {
		os.Exit(2)
	}
	os.Exit(1)
}

func (s *Stage) play(demo Demo) (err error) {
	if s.Scratch, err = os.MkdirTemp("", "hv-demo-"); err != nil {
		return err
	}
	s.Dir = s.Scratch
	if err = os.Setenv(commandVariable, "1"); err == nil {
		err = demo.Play(s)
	}
	for _, closer := range slices.Backward(s.closers) {
		closer()
	}
	if s.Keep {
		return err
	}
	return errors.Join(err, os.RemoveAll(s.Scratch))
}

// Enter makes a folder in the scratch folder, with files given by name, and works there from now on.
func (s *Stage) Enter(name string, files map[string]string) error {
	s.Dir = filepath.Join(s.Scratch, name)
	for name, text := range files {
		if err := s.Write(name, text); err != nil {
			return err
		}
	}
	return nil
}

// Path is where a file of the current folder is.
func (s *Stage) Path(name string) string { return filepath.Join(s.Dir, name) }

// Read returns a file's text.
func (s *Stage) Read(name string) (string, error) {
	text, err := os.ReadFile(s.Path(name))
	return string(text), err
}

// Write saves a file without a word.
func (s *Stage) Write(name, text string) error {
	path := s.Path(name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(text), 0o600)
}

// Steps runs each step in turn, until one fails.
func (s *Stage) Steps(steps ...func(*Stage) error) error {
	for _, step := range steps {
		if err := step(s); err != nil {
			return err
		}
	}
	return nil
}

func (s *Stage) onClose(closer func()) { s.closers = append(s.closers, closer) }
