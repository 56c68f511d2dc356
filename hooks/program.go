package hooks

import (
	"os"
	"path/filepath"
	"strings"

	"hypervigilant/internal/problem"
)

// CheckProgram fails if the hooks start another file than program. After an upgrade into another folder
// that is the earlier release, which puts its reviews where this one does not look.
func (p *Project) CheckProgram(program string) error {
	variables, _ := os.ReadFile(filepath.Join(p.dir, projectFile))
	quoted, _, _ := strings.Cut(strings.TrimPrefix(string(variables), "program='"), "'\nprefix=")
	registered := strings.ReplaceAll(quoted, `'\''`, "'")
	theirs, errTheirs := os.Stat(registered)
	ours, errOurs := os.Stat(program)
	if errTheirs == nil && errOurs == nil && !os.SameFile(theirs, ours) { // for one that is gone, the hooks look on PATH
		return problem.New("Run `hypervigilant hooks install` again to have them start this one.", "the hooks start another program, %s", registered)
	}
	return nil
}
