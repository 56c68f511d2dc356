package gitwatch

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"hypervigilant/internal/git"
	"hypervigilant/internal/problem"
)

// Staged compares the index with HEAD.
func (r *Repo) Staged(ctx context.Context, filter Filter) (*Diff, error) {
	fields, err := r.onIndex(ctx, "diff", "--cached", "--raw", "-z", "--no-abbrev", "--no-renames", "--relative", "--ignore-submodules=none")
	if err != nil {
		return nil, err
	}
	var edits []edit
	for pair := range slices.Chunk(fields, 2) {
		// ":OLDMODE NEWMODE OLDID NEWID STATUS", then the path.
		raw := strings.Fields(strings.TrimPrefix(pair[0], ":"))
		if raw[4] == "U" {
			return nil, problem.New("Resolve the conflict and `git add` the file.", "%s has an unresolved conflict", pair[1])
		}
		edits = append(edits, edit{path: pair[1], from: parseNode(raw[0], raw[2]), to: parseNode(raw[1], raw[3])})
	}
	d := &Diff{}
	return d, r.load(ctx, d, edits, filter)
}

// Index is the project as it is staged.
func (r *Repo) Index(ctx context.Context) (fs.FS, error) {
	lines, err := r.onIndex(ctx, "ls-files", "--stage", "-z")
	if err != nil {
		return nil, err
	}
	// The index has no tree objects, so a folder's path serves as its id.
	folder := func(dir string) node { return node{mode: filemode.Dir, id: dir} }
	folders := map[node][]entry{folder("."): nil}
	var add func(name string, n node)
	add = func(name string, n node) {
		dir := folder(path.Dir(name))
		if _, known := folders[dir]; !known {
			add(dir.id, dir)
		}
		folders[dir] = append(folders[dir], entry{name: path.Base(name), node: n})
	}
	for _, line := range lines {
		// "MODE ID STAGE\tPATH"; stage 2 is our side of a conflict.
		meta, name, _ := strings.Cut(line, "\t")
		if f := strings.Fields(meta); f[2] == "0" || f[2] == "2" {
			add(name, parseNode(f[0], f[1]))
		}
	}
	for _, entries := range folders {
		sortByName(entries)
	}
	return &treeFS{repo: r, root: folder("."), folders: folders}, nil
}

func parseNode(mode, id string) node {
	if parsed, _ := filemode.New(mode); parsed != filemode.Empty {
		return node{mode: parsed, id: id}
	}
	return node{}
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
	out, err := git.Output(cmd)
	return git.Split(out), err
}
