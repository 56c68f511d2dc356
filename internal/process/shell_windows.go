package process

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"syscall"
)

// shellCommand writes the command line itself, since cmd.exe does not unquote as other programs do.
func shellCommand(ctx context.Context, line string) (cmd *exec.Cmd, closeFiles func(), err error) {
	cmd = exec.CommandContext(ctx, cmp.Or(os.Getenv("COMSPEC"), "cmd.exe"))
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd /d /s /c "` + line + `"`}
	return cmd, func() {}, nil
}
