//go:build unix

package process

import (
	"context"
	"os"
	"os/exec"
	"syscall"
)

// watched runs its argument beside a process that reads a pipe from us. The pipe closes even if we
// are killed, and that process then kills the whole group.
const watched = `( (trap '' TERM; read -r _ <&3; kill -9 0) >/dev/null 2>&1 & ); exec /bin/sh -c "$1" 3<&-`

func shellCommand(ctx context.Context, line string) (cmd *exec.Cmd, closeFiles func(), err error) {
	theirs, ours, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	cmd = exec.CommandContext(ctx, "/bin/sh", "-c", watched, "sh", line)
	cmd.ExtraFiles = []*os.File{theirs}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	return cmd, func() { _, _ = theirs.Close(), ours.Close() }, nil
}
