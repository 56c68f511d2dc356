package gitwatch

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"hypervigilant/internal/git"
	"hypervigilant/internal/problem"
)

// This file asks the git program for what go-git cannot decode, or would be slow to.

// rawDiff makes a diff command print what parseEdits reads.
var rawDiff = []string{"--raw", "-z", "--no-abbrev", "--no-renames", "--ignore-submodules=none"}

// infoFromGit reads a commit of a SHA-256 repository.
func (r *Repo) infoFromGit(ctx context.Context, hash string) (Info, error) {
	cmd := git.Command(ctx, r.Top, "log", "--no-walk", "--no-show-signature", "--encoding=UTF-8", "--format=%P%x00%B", hash, "--")
	// A shallow clone would hide the parents that it lacks, and the commit would seem to add every file.
	cmd.Env = append(cmd.Env, "GIT_SHALLOW_FILE=")
	out, err := git.Output(cmd)
	parents, message, _ := strings.Cut(string(out), "\x00")
	return Info{Hash: hash, Parents: strings.Fields(parents), Message: strings.TrimSpace(message)}, err
}

// editsFromGit compares the project in two commits. A zero from stands before a root commit.
func (r *Repo) editsFromGit(ctx context.Context, from, to Info) ([]edit, error) {
	args := append([]string{"diff-tree", "-r", "--root", "--no-commit-id", "--relative=" + r.Prefix}, rawDiff...)
	if from.Hash != "" {
		args = append(args, from.Hash)
	}
	cmd := git.Command(ctx, r.Top, append(args, to.Hash, "--")...)
	cmd.Env = append(cmd.Env, r.NoIndex())
	out, err := git.Output(cmd)
	if err != nil {
		return nil, err
	}
	return parseEdits(git.Split(out))
}

// parseEdits reads pairs of ":OLDMODE NEWMODE OLDID NEWID STATUS" and a path.
func parseEdits(fields []string) (edits []edit, err error) {
	for pair := range slices.Chunk(fields, 2) {
		raw := strings.Fields(strings.TrimPrefix(pair[0], ":"))
		if raw[4] == "U" {
			return nil, problem.New("Resolve the conflict and `git add` the file.", "%s has an unresolved conflict", pair[1])
		}
		edits = append(edits, edit{path: pair[1], from: parseNode(raw[0], raw[2]), to: parseNode(raw[1], raw[3])})
	}
	return edits, nil
}

func parseNode(mode, id string) node {
	if parsed, _ := filemode.New(mode); parsed != filemode.Empty {
		return node{mode: parsed, id: id}
	}
	return node{}
}

// treeFromGit lists the project in a commit of a SHA-256 repository.
func (r *Repo) treeFromGit(ctx context.Context, commit Info) (*treeFS, error) {
	out, err := git.Run(ctx, r.Top, "ls-tree", "-r", "-z", commit.Hash, "--", "./"+r.Prefix)
	var files []entry
	for _, line := range git.Split(out) {
		// "MODE TYPE ID\tPATH"
		meta, name, _ := strings.Cut(line, "\t")
		f := strings.Fields(meta)
		files = append(files, entry{name: strings.TrimPrefix(name, r.Prefix), node: parseNode(f[0], f[2])})
	}
	return r.listedFS(files), err
}

// listedFS makes a file system of files that are named by their whole paths.
func (r *Repo) listedFS(files []entry) *treeFS {
	// A list has no tree objects, so a folder's path serves as its id.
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
	for _, file := range files {
		add(file.name, file.node)
	}
	for _, entries := range folders {
		sortByName(entries)
	}
	return &treeFS{repo: r, root: folder("."), folders: folders}
}
