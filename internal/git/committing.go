package git

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/shirou/gopsutil/v4/process"
)

// Committing reports whether `git commit` is running in this checkout, on this machine. Its hooks
// may be hiding unstaged work. Git holds no lock meanwhile, so this looks through the processes:
// call it before acting on files, and not in an idle loop. A commit whose hook started this
// process does not count, since each would wait for the other.
func (r *Repo) Committing() bool {
	pids, _ := process.Pids() // a process that cannot be seen is not waited for
	for _, pid := range pids {
		p := &process.Process{Pid: pid}
		// Git moves to the top of the checkout when it starts.
		if dir, err := p.Cwd(); err != nil || filepath.Clean(dir) != r.Top {
			continue
		}
		if args, _ := p.CmdlineSlice(); isCommit(args) && !isAncestor(pid) {
			return true
		}
	}
	return false
}

func isCommit(commandLine []string) bool {
	return len(commandLine) > 0 && strings.TrimSuffix(filepath.Base(commandLine[0]), ".exe") == "git" && verb(commandLine[1:]) == "commit"
}

func isAncestor(pid int32) bool {
	const maxDepth = 64 // Windows reuses the ids of dead parents, which can make a loop
	ancestor := int32(os.Getppid())
	for depth := 0; ancestor > 0 && ancestor != pid && depth < maxDepth; depth++ {
		ancestor, _ = (&process.Process{Pid: ancestor}).Ppid()
	}
	return ancestor == pid
}
