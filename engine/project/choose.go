package project

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"hypervigilant/internal/config"
	"hypervigilant/internal/git"
)

// Choice is the selection for a new project.
type Choice struct {
	Include []string
	Exclude []string // nil for the default
	Reasons []string // for the person, a sentence for each part that the folder decided
}

// vaultClutter is Obsidian's own folders, and the copies that Syncthing, Dropbox, Nextcloud and Obsidian Sync leave.
var vaultClutter = []string{
	"**/.obsidian/**", "**/.trash/**", "**/.stversions/**", "**/*.sync-conflict-*", "**/*[Cc]onflicted copy*",
}

// Choose looks at the folder to fill in the globs that the person has not given.
func Choose(ctx context.Context, root string, include, exclude []string) Choice {
	c, defaults := Choice{Include: include, Exclude: exclude}, config.Default()
	info, err := os.Stat(filepath.Join(root, ".obsidian"))
	isVault := err == nil && info.IsDir()
	switch {
	case include != nil:
	case holdsCode(ctx, root):
		c.Include = []string{"**/*"}
		c.Reasons = append(c.Reasons, "This is a code repository, so every file that git does not ignore is selected.")
	default:
		c.Include = defaults.Include.Patterns()
		c.Reasons = append(c.Reasons, "This is not a code repository, so Markdown and text are selected.")
	}
	if isVault {
		if exclude == nil {
			exclude = defaults.Exclude.Patterns()
		}
		c.Exclude = slices.Concat(exclude, vaultClutter)
		c.Reasons = append(c.Reasons, "This is an Obsidian vault, so .obsidian, .trash and sync copies are excluded.")
	}
	return c
}

const (
	sourceEndings = `.c .cc .cpp .cxx .h .hpp .cs .clj .cljs .cr .cu .dart .el .elm .ex .exs .erl .f90 .fs .gleam .go .groovy .hs
		.ipynb .java .jl .js .jsx .mjs .cjs .kt .kts .lisp .lua .m .ml .mm .nim .nix .php .pl .pm .proto .ps1 .py .r .rb .rs .scala
		.scm .sh .bash .sol .sql .sv .svelte .swift .tf .ts .tsx .v .vb .vhd .vim .vue .zig .html .css`
	buildFiles = `go.mod package.json cargo.toml pyproject.toml pom.xml build.gradle cmakelists.txt dockerfile chart.yaml kustomization.yaml`
)

// holdsCode reports a git checkout with a source or build file under root.
// Those in hidden folders do not count: a vault's plugins do not make it a program.
func holdsCode(ctx context.Context, root string) bool {
	listed, _ := git.Run(ctx, root, "ls-files", "-z", "--cached", "--others", "--exclude-standard") // outside a repository there is no list
	endings, names := strings.Fields(sourceEndings), strings.Fields(buildFiles)
	return slices.ContainsFunc(git.Split(listed), func(file string) bool {
		file = strings.ToLower(file)
		return !strings.Contains("/"+file, "/.") && (slices.Contains(endings, path.Ext(file)) || slices.Contains(names, path.Base(file)))
	})
}
