//go:build unix

package process

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestShellTakesTheLineAsItIs(t *testing.T) {
	var out strings.Builder
	line := `printf '%s|' "a b" 'c"d' "$X" "$#"; cat; echo oops >&2; wait; exit 7`
	err := Shell{Line: line, Dir: t.TempDir(), Env: append(os.Environ(), "X=y"), Output: &out}.Run(t.Context())
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 7 {
		t.Errorf("ended with %v, want exit code 7", err)
	}
	if want := "a b|c\"d|y|0|oops\n"; out.String() != want {
		t.Errorf("printed %q, want %q", out.String(), want)
	}
}

// cancelling ends a context at the first output.
type cancelling struct {
	strings.Builder
	cancel func()
}

func (c *cancelling) Write(data []byte) (int, error) {
	c.cancel()
	return c.Builder.Write(data)
}

func TestShellIsAskedToLeaveFirst(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	out := &cancelling{cancel: cancel}
	err := Shell{Line: `trap 'echo tidied; exit 1' TERM; sleep 600 & echo ready; wait`, Output: out}.Run(ctx)
	if err == nil || out.String() != "ready\ntidied\n" {
		t.Errorf("printed %q and ended with %v", out.String(), err)
	}
}
