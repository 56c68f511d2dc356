package snapshot

import (
	"database/sql"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"hypervigilant/internal/change"
	"hypervigilant/internal/glob"
	"hypervigilant/internal/selection"
	"hypervigilant/internal/store"
)

func TestChangedGlobsAreNoChanges(t *testing.T) {
	p := newProject(t, "kept.md", "dropped.txt", "vendor/v.md")
	p.writeOld("old.go", "old")
	p.writeOld("src/old.go", "older")
	p.include("**/*.md", "*.txt")
	p.start().stop()
	p.writeOld("moved-in.md", "an old file, new here")
	p.writeLater("src/new.go", "new")
	p.include("**/*.md", "**/*.go")
	p.config.Exclude = glob.MustCompile("vendor/**")
	p.start().expect("add moved-in.md", "add src/new.go")
	p.expectStored("dropped.txt", false)
	p.expectStored("vendor/v.md", false)
	p.write("src/old.go", "edited")
	p.expectTexts(p.start().expect("change src/old.go")[0], "older", "edited")
}

func TestChangedSizeLimitIsNoChange(t *testing.T) {
	p := newProject(t)
	p.options.MaxFileSize = 10
	p.writeOld("big.md", strings.Repeat("x", 20))
	p.start().stop()
	p.writeLater("new.md", strings.Repeat("y", 20))
	p.options.MaxFileSize = 100
	p.start().expect("add new.md")
	p.expectStored("big.md", true)
	p.options.MaxFileSize = 10
	p.start().expect()
}

func TestExcludedFoldersAreNeverEntered(t *testing.T) {
	p := newProject(t, "a.md", "node_modules/x/a.md", "sub/.git/a.md", "state/a.md", "build/a.md")
	p.stateDir = p.at("state")
	p.git("init", "--quiet")
	p.write(".gitignore", "build/\n")
	var entered []string
	for _, v := range p.start().currentPlan().folders {
		entered = append(entered, v.folder.prefix)
	}
	if !slices.Equal(entered, []string{"", "sub/"}) {
		t.Errorf("entered %q", entered)
	}
}

func newRepository(t *testing.T, rules string, files ...string) *project {
	p := newProject(t)
	for _, path := range files {
		p.writeOld(path, textOf(path))
	}
	p.git("init", "--quiet")
	p.write(".gitignore", rules)
	p.include("**/*.md")
	return p
}

func TestIgnoredFilesAreLeftOut(t *testing.T) {
	p := newRepository(t, "build/\n*.log.md\n", "a.md", "build/out.md", "build/tracked.md", "x.log.md", "cache/build/y.md")
	p.git("add", "--force", "build/tracked.md")
	if got := p.start().Summary().Ignored; !slices.Equal(got, []string{"build/out.md", "cache/build/", "x.log.md"}) {
		t.Errorf("ignored %q", got)
	}
	for _, path := range []string{"build/out.md", "build/tracked.md", "new.log.md", "new/build/z.md", "new/b.md"} {
		p.write(path, "new "+path)
	}
	p.expect("change build/tracked.md", "add new/b.md")
	p.expectStored("x.log.md", false)
}

func TestChangedIgnoreRulesAreNoChanges(t *testing.T) {
	bothWays(t, func(t *testing.T, next func(*project)) {
		p := newRepository(t, "build/\nx.md\n", "a.md", "docs/b.md", "x.md", "build/deep/old.md").start()
		p.write(".gitignore", "docs/\na.md\n")
		p.writeLater("build/new.md", "new")
		next(p)
		p.pollEverything(t.Context())
		p.expectDelivered("add build/new.md")
		for path, stored := range map[string]bool{"a.md": false, "docs/b.md": false, "x.md": true, "build/deep/old.md": true} {
			p.expectStored(path, stored)
		}
		p.write("x.md", "edited")
		p.start().expect("change x.md")
	})
}

func TestIgnoreRulesAreAskedBeforeDelivery(t *testing.T) {
	p := newRepository(t, "", "a.md").start()
	p.write("a.md", "private")
	p.write("b.md", "private")
	p.must(p.Sweep(t.Context()))
	p.write(".git/info/exclude", "*.md\n")
	p.expectDelivered()
	p.expectStored("a.md", false)
}

func TestNothingIsDeliveredWhileGitFails(t *testing.T) {
	p := newRepository(t, "", "a.md").watch()
	settings, err := os.ReadFile(p.at(".git/config"))
	p.must(err)
	p.write(".git/config", "[broken")
	p.until("git's configuration is read again", func() bool {
		_, err := p.access.Check(t.Context(), []string{"a.md"})
		return err != nil
	})
	p.write("a.md", "edited")
	p.expectPolled("a.md", "edited")
	p.expectWarnings("cannot tell which files git ignores")
	p.write(".git/config", string(settings))
	p.expectPolled("a.md", "edited", "change a.md")
}

func TestSecretsAreNeverStored(t *testing.T) {
	p := newProject(t, ".env", "sub/.env.production", "id_rsa", ".env.example").start()
	for _, path := range []string{".env", "sub/.env.production", "id_rsa", ".env.example", "new/.env"} {
		p.write(path, "edited")
	}
	p.expect("change .env.example")
	p.expectStored(".env", false)
	p.remove(".env")
	p.expect()
}

func TestRenamedSecretStaysSecret(t *testing.T) {
	for name, network := range map[string]bool{"by inode": false, "by size and time": true} {
		t.Run(name, func(t *testing.T) {
			bothWays(t, func(t *testing.T, next func(*project)) {
				p := newProject(t, ".env", "sub/.env.local", "notes/old.md")
				p.options.Network = network
				p.include("**/*.md")
				p.start().move(".env", "a.md")
				p.move("sub/.env.local", "notes/old.md")
				next(p)
				p.expect()
				p.write("a.md.tmp", textOf(".env")+"more\n")
				p.move("a.md.tmp", "a.md")
				next(p)
				p.expect()
				p.expectSkipped("a.md: renamed from a secret", "notes/old.md: renamed from a secret")
				p.expectStored("notes/old.md", false)

				p.config.Secrets.Allow = glob.MustCompile("a.md")
				p.start().deliver()
				p.write("a.md", "clean")
				p.expect("change a.md")
			})
		})
	}
}

func TestRenamedSecretIsStoredAfterAFailure(t *testing.T) {
	p := newProject(t, ".env").start()
	db, err := sql.Open("sqlite", filepath.Join(p.stateDir, store.FileName))
	p.must(err)
	defer db.Close()
	exec := func(statement string) {
		_, err := db.ExecContext(t.Context(), statement)
		p.must(err)
	}
	exec("CREATE TRIGGER full BEFORE INSERT ON renamed_secrets BEGIN SELECT RAISE(FAIL, 'no room'); END")
	p.move(".env", "a.md")
	if err := p.Sweep(t.Context()); err == nil {
		t.Fatal("the store did not fail")
	}
	exec("DROP TRIGGER full")
	p.expect()
	if reasons, err := p.access.Check(t.Context(), []string{"a.md"}); reasons[0] != selection.RenamedSecret {
		t.Errorf("to the tools it is %q, %v", reasons[0], err)
	}
}

func TestNewFileIsNotTakenForADeletedSecret(t *testing.T) {
	p := newProject(t, ".env")
	p.until("the clock has moved on", func() bool { return !p.isRecent(".env") })
	p.start().remove(".env")
	p.write("a.md", textOf(".env")) // likely on the same inode
	p.expect("add a.md")
}

func TestFileRenamedToASecretLosesItsText(t *testing.T) {
	bothWays(t, func(t *testing.T, next func(*project)) {
		p := newProject(t, "keys.md").start()
		p.move("keys.md", "sub/.env")
		next(p)
		if got := p.expect("delete keys.md")[0].Old; got.Text != nil {
			t.Errorf("the deletion shows %q", got.Text)
		}
		p.expectStored("keys.md", false)
	})
}

func TestTextThatBecomesSecretIsWiped(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	noise := make([]byte, 20_000) // does not compress, so the state file holds it as it is
	_, _ = random.Read(noise)
	text := strings.ReplaceAll(string(noise), "\x00", " ")
	p := newProject(t)
	p.write(".env", text)
	holdsText := func() bool {
		p.start().stop()
		state, err := os.ReadFile(filepath.Join(p.stateDir, "state.db"))
		p.must(err)
		return strings.Contains(string(state), text[10_000:10_040]) || strings.Contains(string(state), text[100:140])
	}
	p.config.Secrets.Allow = glob.MustCompile(".env")
	before := holdsText()
	p.config.Secrets.Allow = glob.Set{}
	if after := holdsText(); !before || after {
		t.Errorf("the state holds the text: %v, then %v", before, after)
	}
	p.start().must(p.Advance([]change.Change{{Path: ".env", New: version(text)}}, nil))
	p.expectStored(".env", false)
}
