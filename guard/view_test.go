package guard

import (
	"io/fs"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"hypervigilant/internal/change"
	"hypervigilant/internal/glob"
)

var closedFiles = map[string]string{
	".env": "secrets", "sub/.ENV.production": "secrets", "id_rsa": "secrets", "Server.PEM": "secrets",
	"sub/.git/notes": "git's metadata", "other/.GIT/config": "git's metadata", "other/.g\u200cit/config": "git's metadata",
	"bare/HEAD": "git's metadata", "bare/objects/x": "git's metadata", "bare/refs/x": "git's metadata",
	"state/notes": "state", ".hypervigilant/state.json": "state", "sub/.Hypervigilant-tmp-x": "state",
	"second/state.db": "state", "second/writes.lock": "state",
	"build/out.md": "ignored by git", "debug.log": "ignored by git",
}

func TestTheFolderAndACommitsTreeRefuseAlike(t *testing.T) {
	content := files{".gitignore": "build/\n*.log\n", "open.md": "marker\n", ".env.example": "marker\n"}
	tree := fstest.MapFS{"link.md": {Data: []byte(".env"), Mode: fs.ModeSymlink}, "up": {Data: []byte("."), Mode: fs.ModeSymlink}}
	for name := range closedFiles {
		content[name] = "marker\n"
	}
	for name, text := range content {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	p := newProject(t, content)
	p.git("init", "-q")
	p.check(os.Symlink(".env", p.path("link.md")))
	p.check(os.Symlink(".", p.path("up")))
	p.cfg.Tools.AutoAllow = []string{"ViewImage"}

	for _, a := range []agent{p.agent(), p.agentWith(ToolOptions{Files: tree})} {
		for name, why := range closedFiles {
			a.isRefused(why, "Read", file(name))
			a.isRefused(why, "ViewImage", args{"path": name})
			a.isRefused(why, "Grep", args{"pattern": "marker", "path": name})
			if _, err := fs.ReadFile(a.turn.Files(), name); err == nil {
				t.Errorf("Files opens %s", name)
			}
		}
		a.isRefused("link", "Read", file("link.md"))
		a.isRefused("link", "Read", file("up/open.md"))
		a.isRefused("link", "LS", args{"path": "up"})
		for _, outside := range []string{"../x", "sub/../../x", p.root + "-other/x", "~/x", "a\x00b"} {
			a.isRefused("not inside", "Read", file(outside))
		}
		a.gets("1\tmarker\n", "Read", file(p.path("open.md")))
		a.gets("1\tmarker\n", "Read", file("./sub/../open.md"))
		a.gets(".env.example:1:marker\nopen.md:1:marker\n", "Grep", args{"pattern": "marker"})
		a.gets(".env.example\n.gitignore\nopen.md\n", "Glob", args{"pattern": "**"})
		a.gets("The folder holds nothing that you may read.", "LS", args{"path": "sub"})
		if data, err := fs.ReadFile(a.turn.Files(), "open.md"); err != nil || string(data) != "marker\n" {
			t.Errorf("Files gave %q, %v", data, err)
		}
	}
	a := p.agent()
	for name, why := range closedFiles {
		a.isRefused(why, "Edit", edit(name, "marker", "x"))
		a.isRefused(why, "Write", write(name, "x"))
	}
	a.isRefused("ignored by git", "Write", write("build/new.md", "x"))
	a.isRefused("link", "Write", write("up/new.md", "x"))
	p.expectJournal(0)
}

func TestThePersonCanOpenSecretAndIgnoredFiles(t *testing.T) {
	p := newProject(t, files{"test.pem": token, ".gitignore": "*.log\n", "a.log": "x"})
	p.git("init", "-q")
	p.cfg.Secrets.Allow, p.cfg.RespectGitignore = glob.MustCompile("test.pem"), false
	p.agent().gets("1\t"+token, "Read", file("test.pem"))
	p.agent().gets("1\tx", "Read", file("a.log"))
}

func TestControlFilesAreReadOnly(t *testing.T) {
	configuration := "version = 1\nproject = \"p\"\nagent_id = \"a\"\n"
	p := newProject(t, files{"code.toml": configuration, "settings.conf": "x", "scripts/check": "x", "Tools/hooks/pre-push": "x", ".gitignore": "a\n!b"})
	p.cfg.File = p.path("settings.conf")
	p.git("init", "-q")
	p.git("config", "core.hooksPath", "Tools/hooks")
	p.check(os.Symlink("../../scripts/check", p.path("Tools/hooks/pre-commit")))
	a := p.agent()
	for _, name := range []string{
		"hypervigilant.toml", "sub/HyperVigilant.JSON", ".letta/settings.json", "sub/.LETTA/x", ".husky/pre-commit", "lefthook.yml",
		".Lefthook.yaml", "lefthook-local.toml", ".pre-commit-config.yaml", "hypervigilant.toml.", "Tools/hooks/post-commit",
	} {
		a.isRefused("only the person", "Write", write(name, "x"))
	}
	for _, name := range []string{"settings.conf", "scripts/check", "Tools/hooks/pre-push"} {
		a.does("Read", file(name))
		a.isRefused("only the person", "Edit", edit(name, "x", "y"))
	}
	a.isRefused("only the person", "Edit", edit("code.toml", "agent_id", "other"))
	a.isRefused("only the person", "Write", write("new.toml", configuration))
	a.isRefused("only append", "Edit", edit(".gitignore", "a\n", ""))
	a.isRefused("only append", "Edit", edit(".gitignore", "!b", "!b*"))
	a.isRefused("only append", "Write", write("sub/.gitignore", "!a\n"))
	a.isRefused("only append", "Edit", edit(".gitignore", "!b", "!b\nc\r!a"))
	p.expectJournal(0)
	a.does("Edit", edit(".gitignore", "!b", "!b\nc\n"))
	a.does("Write", write("docs/hypervigilant.md", "x"))
}

func TestHooksInTheRootAreReadOnly(t *testing.T) {
	p := newProject(t, files{"pre-commit": "x"})
	p.git("init", "-q")
	p.git("config", "core.hooksPath", ".")
	a := p.agent()
	a.isRefused("only the person", "Edit", edit("pre-commit", "x", "y"))
	a.isRefused("only the person", "Write", write("post-checkout", "x"))
	a.does("Write", write("post-mortem.md", "x"))
}

func TestNoTwinIsCreated(t *testing.T) {
	const composed, decomposed = "caf\u00e9", "cafe\u0301"
	p := newProject(t, files{decomposed + "/" + decomposed + ".md": "old\n", "README.md": "x", "Docs/a.md": "x"})
	a := p.agent()
	a.does("Edit", edit(composed+"/"+composed+".md", "old", "new"))
	a.isRefused("have not read", "Write", write(composed+"/"+composed+".md", "x"))
	a.does("Write", write(composed+"/b.md", "x"))
	p.expect(decomposed+"/"+decomposed+".md", "new\n")
	p.expect(decomposed+"/b.md", "x")
	a.isRefused("letter case from README.md", "Write", write("readme.md", "x"))
	a.isRefused("letter case from Docs", "Write", write("docs/b.md", "x"))
	a.gets("Docs/\nREADME.md\n"+decomposed+"/\n", "LS", args{"path": "."})
}

func TestSecretsAreMaskedOnEveryWayOut(t *testing.T) {
	p := newProject(t, files{"a.md": "teh key is " + token + " nad more\n", token + ".md": "x"})
	a := p.agentWith(ToolOptions{Changes: []change.Change{{Path: "a.md", New: change.NewVersion([]byte(p.text("a.md")))}}})
	a.does("Edit", edit("a.md", "teh", "the"))
	a.does("Edit", edit("a.md", "nad", "and"))
	p.expect("a.md", "the key is "+token+" and more\n")
	for _, text := range []string{
		a.does("Read", file("a.md")), a.does("Grep", args{"pattern": "key"}), a.does("Diff", args{"path": "."}),
		a.does("LS", args{"path": "."}), a.does("Glob", args{"pattern": "*"}), a.call("Read", file(token+"/x")).Text, p.events[0].Text,
	} {
		if strings.Contains(text, token[4:]) || !strings.Contains(text, "[masked secret]") {
			t.Errorf("not masked: %q", text)
		}
	}
}

func TestAnswersDoNotDependOnASecret(t *testing.T) {
	other := "ghp_" + strings.Repeat("mask5", 8)
	first, second := newProject(t, files{"a.md": "key " + token + "\n"}).agent(), newProject(t, files{"a.md": "key " + other + "\n"}).agent()
	for _, guess := range []string{"ghp_", "ghp_Z", "key ghp_Zq", "Zq7", "7\n", "m", "mask", "Zq7|masked", "Zq7| $", `\w{36}$`, "(?i)zq7", token} {
		for name, input := range map[string]args{"Grep": {"pattern": guess}, "Edit": edit("a.md", guess, "x")} {
			if one, two := first.call(name, input), second.call(name, input); one != two {
				t.Errorf("%s %q tells the secrets apart: %q and %q", name, guess, one.Text, two.Text)
			}
		}
	}
	first.expectJournal(0)
}

func TestAWriteCannotLoseUncoverOrFakeASecret(t *testing.T) {
	header := "-----BEGIN " + "PRIVATE KEY-----"
	p := newProject(t, files{"a.md": header + "\n" + strings.Repeat("QUJD", 16) + "\n", "b.md": "x\n"})
	a := p.agent()
	a.does("Read", file("a.md"))
	a.isRefused("uncover", "Edit", edit("a.md", "PRIVATE", "PUBLIC"))
	a.isRefused("would lose", "Write", write("a.md", "gone"))
	a.isRefused("would lose", "Edit", edit("a.md", "[masked secret]", "x"))
	a.isRefused("cannot hold", "Edit", edit("b.md", "x", "[masked secret]"))
	a.isRefused("cannot hold", "Write", write("c.md", "[masked secret]"))
	a.isRefused("looks like a secret", "Write", write("c.md", token))
	p.expectJournal(0)
}
