package selection

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"hypervigilant/internal/git"
)

// hookNames are protected one by one where the hooks folder is the root itself.
const hookNames = `applypatch-msg pre-applypatch post-applypatch pre-commit pre-merge-commit prepare-commit-msg commit-msg
	post-commit pre-rebase post-checkout post-merge pre-push pre-receive update proc-receive post-receive post-update
	reference-transaction push-to-checkout pre-auto-gc post-rewrite sendemail-validate fsmonitor-watchman post-index-change
	p4-changelist p4-prepare-changelist p4-post-changelist p4-pre-submit`

// CheckWrite says why a file that Check finds Open may still not be written. With an error it is Unknown.
func (a *Access) CheckWrite(ctx context.Context, name string) (Reason, error) {
	folded := fold(name)
	for part := range strings.SplitSeq(folded, "/") {
		if isControlName(strings.TrimRight(part, ". ")) {
			return Control, nil
		}
	}
	control, err := a.controlFiles(ctx)
	if err != nil {
		return Unknown, err
	}
	for _, file := range append(control, a.configFile) {
		if file != "" && Within(folded, foldedBelow(a.root, file)) {
			return Control, nil
		}
	}
	if hidden, err := a.isSparse(ctx, name); err != nil {
		return Unknown, err
	} else if hidden {
		return Sparse, nil
	}
	return Open, nil
}

// CheckText says why a file may not go from one text to another.
func (s *Selection) CheckText(name, before, after string) Reason {
	name = fold(path.Base(name))
	if isConfiguration(name, before) || isConfiguration(name, after) {
		return Control
	}
	if name == ignoreName && s.respectGitignore && !ignoresNoLess(before, after) {
		return Unignores
	}
	return Open
}

func isControlName(name string) bool {
	switch name {
	case ".letta", ".husky", ".lefthook", ".lefthook-local", ".git-hooks", attributesName:
		return true
	}
	stem, extension := strings.TrimPrefix(strings.TrimSuffix(name, path.Ext(name)), "."), path.Ext(name)
	if !slices.Contains([]string{".toml", ".json", ".jsonc", ".yml", ".yaml"}, extension) {
		return strings.HasPrefix(name, ".huskyrc") || strings.HasPrefix(name, "husky.config.")
	}
	return slices.Contains([]string{"hypervigilant", "lefthook", "lefthook-local", "pre-commit-config", "prek", "overcommit", "huskyrc"}, stem)
}

// controlFiles lists what git's configuration points at: the person's own rule files,
// the hooks folder that git uses now, and the scripts that it links to.
func (s *Selection) controlFiles(ctx context.Context) ([]string, error) {
	repo, err := s.repositories.at(ctx, s.root)
	if git.IsAbsent(err) {
		return nil, nil
	} else if repo == nil {
		return nil, err
	}
	dir, err := repo.HooksDir(ctx)
	if err != nil {
		return nil, err
	}
	files := []string{repo.userIgnore, repo.userAttributes}
	if resolve(dir) == resolve(s.root) {
		files = append(files, strings.Fields(hookNames)...)
	} else {
		files = append(files, dir)
	}
	hooks, _ := os.ReadDir(dir) // it need not exist
	for _, hook := range hooks {
		if hook.Type()&fs.ModeSymlink != 0 {
			files = append(files, filepath.Join(dir, hook.Name()))
		}
	}
	return files, nil
}

// isSparse reports a file that git tracks and keeps off the disk. Creating it would replace text that nobody saw.
func (s *Selection) isSparse(ctx context.Context, name string) (bool, error) {
	// Git is asked in the innermost folder that exists, which may belong to a repository below the root.
	existing := name
	for ; existing != "."; existing = parentOf(existing) {
		if _, err := os.Lstat(filepath.Join(s.root, existing)); err == nil {
			break
		}
	}
	if existing == name {
		return false, nil
	}
	dir := filepath.Join(s.root, existing)
	if _, err := git.Find(dir); git.IsAbsent(err) {
		return false, nil
	}
	out, err := git.Run(ctx, dir, "ls-files", "-t", "-z", "--", strings.TrimPrefix(name, existing+"/"))
	return slices.ContainsFunc(git.Split(out), func(entry string) bool { return entry[0] == 'S' }), err
}

// isConfiguration knows a file for --config, which can have any name, by its required keys.
func isConfiguration(name, text string) bool {
	if extension := path.Ext(name); extension != ".toml" && extension != ".json" {
		return false
	}
	hasKey := func(key string) bool {
		return strings.Contains(text, `"`+key+`"`) || strings.Contains(text, key+" ") || strings.Contains(text, key+"=")
	}
	return hasKey("version") && hasKey("project") && (hasKey("agent_id") || hasKey("agentId"))
}

// ignoresNoLess reports that only patterns without "!" are appended. It splits lines as readRules does.
func ignoresNoLess(before, after string) bool {
	if before != "" && !strings.HasSuffix(before, "\n") {
		before += "\n"
	}
	added, ok := strings.CutPrefix(after, before)
	return ok && !strings.Contains("\n"+splitAtCR(strings.TrimPrefix(added, "\uFEFF")), "\n!")
}
