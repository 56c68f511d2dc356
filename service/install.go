package service

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	goruntime "runtime"
	"strings"

	"hypervigilant/internal/backend/runtime"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/store"
)

// unit is the file by which the system starts the service at login, and the commands that go with it.
type unit struct {
	file, text string
	start      [][]string // each must succeed
	stop       []string
}

// placeVariables say where programs and state are, so the service needs them as the person's terminal has them.
// No key is among them: a unit's environment is shown to anyone who asks the system.
var placeVariables = []string{"PATH", "XDG_STATE_HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", runtime.DirVariable, runtime.StoreVariable}

type variable struct{ name, value string }

func unitFor(program string) (unit, error) {
	var env []variable
	for _, name := range placeVariables {
		if value := os.Getenv(name); value != "" {
			env = append(env, variable{name, value})
		}
	}
	switch goruntime.GOOS {
	case "linux":
		config, err := os.UserConfigDir()
		return systemdUnit(config, program, env), err
	case "darwin":
		home, err := os.UserHomeDir()
		return launchdUnit(home, program, env), err
	}
	return unit{}, problem.Setup("Have the system start `hypervigilant service run` at login.", "only systemd and launchd are supported")
}

// Install has the system run program as the service, from now on and at each login. It returns the file that it wrote.
func Install(ctx context.Context, program string) (file string, err error) {
	u, err := unitFor(program)
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(filepath.Dir(u.file), 0o755); err != nil {
		return "", err
	}
	if err := store.Replace(u.file, strings.NewReader(u.text), 0o644); err != nil {
		return "", err
	}
	_ = control(ctx, u.stop) // an earlier one may be running
	for _, command := range u.start {
		if err := control(ctx, command); err != nil {
			return u.file, problem.New("Run this again in a login session, or start `hypervigilant service run` in a way of your own.",
				"%s is written, but the service did not start: %w", u.file, err)
		}
	}
	return u.file, nil
}

// Uninstall stops the installed service and removes its file, which it returns. That is "" if there was none.
// The projects stay added.
func Uninstall(ctx context.Context) (file string, err error) {
	u, err := unitFor("")
	if err != nil {
		return "", err
	}
	if _, err := os.Lstat(u.file); errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	stopErr := control(ctx, u.stop)
	if err := os.Remove(u.file); err != nil {
		return "", err
	}
	if status, _ := List(); stopErr != nil && status.Running {
		return u.file, problem.New("Stop it yourself.", "%s is removed, but the service (pid %d) still runs: %w", u.file, status.PID, stopErr)
	}
	return u.file, nil
}

func control(ctx context.Context, command []string) error {
	said, err := exec.CommandContext(ctx, command[0], command[1:]...).CombinedOutput()
	if said = bytes.TrimSpace(said); err != nil && len(said) > 0 {
		return errors.New(command[0] + ": " + string(said))
	}
	return err
}
