package gitwatch

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hypervigilant/internal/git"
)

// Staged compares the index with a commit, or with HEAD for the zero Info.
func (r *Repo) Staged(ctx context.Context, base Info, filter Filter) (*Diff, error) {
	fields, err := r.onIndex(ctx, slices.Concat([]string{"diff", "--cached", "--relative"}, rawDiff, strings.Fields(base.Hash), []string{"--"})...)
	if err != nil {
		return nil, err
	}
	edits, err := parseEdits(fields)
	if err != nil {
		return nil, err
	}
	d := &Diff{Base: base.Hash}
	return d, r.load(ctx, d, edits, filter)
}

// Index is the project as it is staged.
func (r *Repo) Index(ctx context.Context) (fs.FS, error) {
	lines, err := r.onIndex(ctx, "ls-files", "--stage", "-z")
	if err != nil {
		return nil, err
	}
	var files []entry
	for _, line := range lines {
		// "MODE ID STAGE\tPATH"; stage 2 is our side of a conflict.
		meta, name, _ := strings.Cut(line, "\t")
		if f := strings.Fields(meta); f[2] == "0" || f[2] == "2" {
			files = append(files, entry{name: name, node: parseNode(f[0], f[1])})
		}
	}
	return r.listedFS(files), nil
}

// onIndex runs a command that reads the index. Under `git commit -a` or
// `git commit FILE`, a pre-commit hook is given a temporary index that holds what
// is really being committed.
func (r *Repo) onIndex(ctx context.Context, args ...string) ([]string, error) {
	cmd := git.Command(ctx, r.Root(), args...)
	if index := os.Getenv("GIT_INDEX_FILE"); filepath.IsAbs(index) {
		if dir, _ := filepath.EvalSymlinks(filepath.Dir(index)); dir == r.GitDir {
			cmd.Env = append(cmd.Env, "GIT_INDEX_FILE="+index)
		}
	}
	cmd.Env = append(cmd.Env, r.objects.program.env...)
	out, err := git.Output(cmd)
	return git.Split(out), err
}
