//go:build unix

package cmd

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"hypervigilant/internal/problem"
	"hypervigilant/internal/ui"
)

func TestExitCodes(t *testing.T) {
	interrupted, cancel := context.WithCancel(t.Context())
	cancel()
	for _, c := range []struct {
		ctx     context.Context
		err     error
		code    int
		printed string
	}{
		{t.Context(), nil, 0, ""},
		{t.Context(), errors.New("broke"), 1, "hypervigilant: broke\n"},
		{t.Context(), fmt.Errorf("a: %w", problem.Setup("Mend it.", "b")), 2, "hypervigilant: a: b\n  Mend it.\n"},
		{t.Context(), errFindings, 3, ""},
		{interrupted, nil, 130, ""},
		{interrupted, fmt.Errorf("turn: %w", context.Canceled), 130, ""},
		{interrupted, errors.New("disk full"), 130, "hypervigilant: disk full\n"},
	} {
		var stdout, stderr strings.Builder
		app := &App{Ctx: c.ctx, Term: ui.New(nil, &stdout, &stderr)}
		if code := app.finish(c.err); code != c.code || stderr.String() != c.printed || stdout.Len() > 0 {
			t.Errorf("%v: exit %d, printed %q", c.err, code, &stderr)
		}
	}
}

func TestTheFirstSignalCancelsAndTheSecondLeaves(t *testing.T) {
	const stuck = "HYPERVIGILANT_TEST_STUCK"
	if os.Getenv(stuck) != "" {
		ctx := untilInterrupted()
		fmt.Println("running")
		<-ctx.Done()
		fmt.Println("cancelled")
		time.Sleep(time.Minute)
		return
	}
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), stuck+"=1")
	output, err := child.StdoutPipe()
	must(t, err)
	must(t, child.Start())
	lines := bufio.NewScanner(output)
	for _, step := range []struct {
		after  string
		signal syscall.Signal
	}{{"running", syscall.SIGTERM}, {"cancelled", syscall.SIGINT}} {
		if !lines.Scan() || lines.Text() != step.after {
			t.Fatalf("got %q, want %q", lines.Text(), step.after)
		}
		must(t, child.Process.Signal(step.signal))
	}
	if _ = child.Wait(); child.ProcessState.ExitCode() != exitInterrupted {
		t.Errorf("the process ended with %v", child.ProcessState)
	}
}
