package selection

import (
	"os"
	"testing"

	"hypervigilant/internal/testkit/gittest"
)

func TestNoAllowedAppendOpensAnIgnoredFile(t *testing.T) {
	const before = "private.md\n"
	for added, want := range map[string]Reason{
		"more\n": Open, "Icon\r": Open, "x!private.md\n": Open,
		"!private.md": Unignores, "x\n!private.md\n": Unignores, "x\r!private.md\n": Unignores, "# x\r!private.md\r": Unignores,
	} {
		root := t.TempDir()
		s := selectAll(root, "state")
		if got := s.CheckText(ignoreName, before, before+added); got != want {
			t.Errorf("appending %q: %q, want %q", added, got, want)
		}
		writeFiles(t, root, map[string]string{ignoreName: before + added})
		expectIgnored(t, s, map[string]bool{"private.md": want == Open})
	}
}

// A repository of dotfiles holds the person's own rule files, which git reaches by a link or a setting.
func TestRuleFilesOfOtherNamesAreNotWritten(t *testing.T) {
	r := gittest.New(t)
	r.Write("git/ignore", "private.md", "git/attributes", "vault/* filter=crypt", "git/notes.md", "")
	link := r.Path("../ignore-link")
	r.Must(os.Symlink(r.Path("git/ignore"), link))
	r.Git("config", "core.excludesFile", link)
	r.Git("config", "core.attributesFile", "git/attributes")
	a := accessTo(t, selectAll(r.Dir, "state"))
	expect(t, a, map[string]Reason{"private.md": Ignored, "vault/a.md": Encrypted})
	for name, want := range map[string]Reason{"git/ignore": Control, "git/attributes": Control, "git/notes.md": Open} {
		if got, err := a.CheckWrite(t.Context(), name); got != want {
			t.Errorf("%s: %q, %v; want %q", name, got, err, want)
		}
	}
}
