package hooks

import (
	_ "embed"
	"path"
	"slices"
	"strings"
)

//go:embed hook.sh
var script string

const (
	scriptFile = "hook"

	// mention is text that every line which runs the script contains. It shows that a hook has our line.
	mention = "/" + home + "/" + scriptFile + `"`
	// newHook is the start of a hook that was not there before.
	newHook = "#!/bin/sh\n# Created by hypervigilant.\n"
	// savedSuffix names the folder, beside the hooks folder, that keeps the hooks we cannot add a line to.
	savedSuffix = ".before-hypervigilant"
)

// amHook is the one hook that `git am` runs after a commit.
const amHook = "post-applypatch"

var names = []string{"post-commit", "post-merge", "post-rewrite", amHook}

// call is the line that runs the script. It reads no input, cannot fail, and does
// nothing in a clone where the hooks are not installed. It asks git for the folder only in a linked worktree.
func call(hook string) string {
	return `(hv=.git; [ -d .git ] || hv=$(git rev-parse --git-common-dir); hv="$hv` + mention + `; [ ! -f "$hv" ] || exec sh "$hv" ` + hook + `) || :`
}

// ourLine takes the hook's name from $0, because hooks are often links to one another.
func ourLine() string {
	return call(`"${0##*/}"`) + " # `hypervigilant hooks uninstall` removes this line\n"
}

// withLine puts our line first, since a hook may exit or exec anywhere.
func withLine(hook string) string {
	shebang, rest, _ := strings.Cut(hook, "\n")
	return shebang + "\n" + ourLine() + rest
}

func withoutLine(hook string) string { return strings.Replace(hook, ourLine(), "", 1) }

// takesLine reports a shell script that our line cannot disturb.
func takesLine(hook string) bool {
	first, _, whole := strings.Cut(hook, "\n")
	command, ok := strings.CutPrefix(first, "#!")
	words := strings.Split(strings.TrimLeft(command, " "), " ")
	if path.Base(words[0]) == "env" && len(words) > 1 {
		words = words[1:]
	}
	handsItselfOn := strings.Contains(hook, `"$0" "$@"`) // to another language, which would read our line too
	return ok && whole && !handsItselfOn && !strings.Contains(hook, "\x00") &&
		slices.Contains([]string{"sh", "bash", "dash", "ksh", "zsh"}, path.Base(words[0]))
}

// handOver is a hook that runs the one saved beside the hooks folder named dir.
func handOver(dir string) string {
	return newHook + `saved="${0%/*}/../"` + quote(dir+savedSuffix) + `"/${0##*/}"` + "\n" +
		`[ ! -x "$saved" ] || exec "$saved" "$@"` + "\n"
}

func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
