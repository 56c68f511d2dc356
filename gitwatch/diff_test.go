package gitwatch

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"hypervigilant/internal/change"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/testkit/gittest"
)

var everything = Filter{Selects: func(string) (bool, string) { return true, "" }, MaxFileSize: 1 << 20}

func open(t testing.TB, r gittest.Repo) *Repo {
	t.Helper()
	repo, err := Open(t.Context(), r.Dir)
	r.Must(err)
	t.Cleanup(repo.Close)
	return repo
}

func outline(changes []change.Change) string {
	var lines []string
	for _, c := range changes {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s %s %s", c.Event(), c.Path, c.OldPath)))
	}
	return strings.Join(lines, "; ")
}

// show outlines a range, or its error.
func show(t testing.TB, r gittest.Repo, spec string, filter Filter) string {
	t.Helper()
	d, err := open(t, r).Range(t.Context(), spec, filter)
	if err != nil {
		return fmt.Sprintf("error: %v | %s", err, problem.Cure(err))
	}
	text := outline(d.Changes)
	for _, s := range d.Skipped {
		text += fmt.Sprintf(" (%s: %s)", s.Path, s.Reason)
	}
	return strings.TrimSpace(text)
}

func lines(n int, word string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintln(&text, word, i)
	}
	return text.String()
}

// enlarge packs more objects than go-git is asked to index.
func enlarge(r gittest.Repo) gittest.Repo {
	var stream strings.Builder
	for i := range maxIndexSize / 25 {
		fmt.Fprintf(&stream, "blob\ndata 6\n%06d\n", i)
	}
	_, err := r.Try(stream.String(), "-c", "core.compression=0", "fast-import")
	r.Must(err)
	return r
}

// eachReader runs a test on a repository that go-git reads, and on one that it cannot.
func eachReader(t *testing.T, test func(t *testing.T, r gittest.Repo)) {
	for _, format := range []string{"sha1", "sha256"} {
		t.Run(format, func(t *testing.T) { test(t, gittest.New(t, "--object-format="+format)) })
	}
}

func TestEveryKindOfRepositoryGivesTheSameChanges(t *testing.T) {
	clone := func(args ...string) func(gittest.Repo) gittest.Repo {
		return func(r gittest.Repo) gittest.Repo {
			r.Git("config", "uploadpack.allowFilter", "true")
			r.Git(append([]string{"clone", "--no-checkout"}, append(args, r.Dir, "../clone")...)...)
			return r.At("../clone")
		}
	}
	run := func(args ...string) func(gittest.Repo) gittest.Repo {
		return func(r gittest.Repo) gittest.Repo { r.Git(args...); return r }
	}
	for name, kind := range map[string]struct {
		format  string
		prepare func(gittest.Repo) gittest.Repo
		needGit bool
	}{
		"loose":          {"sha1", run("status"), false},
		"packed":         {"sha1", run("gc"), false},
		"ref deltas":     {"sha1", run("-c", "repack.useDeltaBaseOffset=false", "repack", "-adf"), false},
		"worktreeConfig": {"sha1", run("config", "extensions.worktreeConfig", "true"), false},
		"sha256":         {"sha256", run("gc"), true},
		"large":          {"sha1", enlarge, true},
		"borrowed":       {"sha1", clone("--shared"), true},
		"partial":        {"sha1", clone("--no-local", "--filter=blob:none"), true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("GIT_NO_LAZY_FETCH", "0")
			r := gittest.New(t, "--object-format="+kind.format)
			r.Commit("first", "a.md", lines(300, "a"), "old/b.md", lines(50, "b"), "gone.md", "gone\n", "x", "file\n", "x.md", "same\n")
			r.Git("mv", "old", "new")
			r.Git("rm", "gone.md", "x")
			r.Commit("second\n\nWhy.", "a.md", lines(301, "a"), "x/y.md", "folder\n")
			repo := open(t, kind.prepare(r))
			d, err := repo.Commit(t.Context(), "HEAD", everything)
			r.Must(err)
			r.Expect(outline(d.Changes), "change a.md; delete gone.md; rename new/b.md old/b.md; delete x; add x/y.md")
			r.Expect(string(d.Changes[0].Old.Text)+string(d.Changes[0].New.Text), lines(300, "a")+lines(301, "a"))
			r.Expect(fmt.Sprint(d.Message, d.Total), "second\n\nWhy.5")
			if used := repo.objects.program.in != nil; used != kind.needGit {
				t.Errorf("git served objects: %v", used)
			}
		})
	}
}

func TestCommitsStayReadableAcrossGC(t *testing.T) {
	r := gittest.New(t)
	repo := open(t, r)
	for i := range 3 {
		hash := r.Commit("next", "a.md", fmt.Sprintln(i))
		r.Git("gc", "--prune=now")
		d, err := repo.Commit(t.Context(), hash, everything)
		r.Must(err)
		r.Expect(string(d.Changes[0].New.Text), fmt.Sprintln(i))
	}
}

func TestSubmodulesPointersLinksAndLargeFiles(t *testing.T) {
	eachReader(t, testSubmodulesPointersLinksAndLargeFiles)
}

func testSubmodulesPointersLinksAndLargeFiles(t *testing.T, r gittest.Repo) {
	first := r.Commit("first")
	r.Must(os.Symlink("/etc/passwd", r.Path("link.md")))
	r.Write("big.md", strings.Repeat("x", 1<<20+1), "run.sh", "#!/bin/sh\n",
		"photo.png", "version https://git-lfs.github.com/spec/v1\noid sha256:"+strings.Repeat("a", 64)+"\nsize 5000000\n")
	r.Git("add", ".")
	r.Git("update-index", "--add", "--cacheinfo", "160000,"+first+",lib")
	r.Git("commit", "-m", "second")
	r.Expect(show(t, r, "HEAD", everything), "add lib; add photo.png; add run.sh (big.md: larger than max_file_size_bytes) (link.md: a symbolic link)")
	d, err := open(t, r).Commit(t.Context(), "HEAD", everything)
	r.Must(err)
	lib, photo, script := d.Changes[0].New, d.Changes[1].New, d.Changes[2].New
	r.Expect(fmt.Sprintf("%o %s%v %d %o", lib.Mode, lib.Text, photo.Binary, photo.Size, script.Mode), "160000 Subproject commit "+first+"\ntrue 5000000 100755")
}

func TestAProjectInASubfolderSeesOnlyItself(t *testing.T) {
	eachReader(t, testAProjectInASubfolderSeesOnlyItself)
}

func testAProjectInASubfolderSeesOnlyItself(t *testing.T, r gittest.Repo) {
	r.Commit("outside", "top.md", "top\n")
	r.Commit("both", "top.md", "changed\n", "apps/site/a.md", "a\n", "apps/other/b.md", "b\n")
	site := r.At("apps/site")
	r.Expect(show(t, site, "HEAD", everything), "add a.md")
	r.Expect(show(t, site, "HEAD^", everything), "")
}

func TestTextPastTheBatchLimitIsNamed(t *testing.T) {
	r := gittest.New(t)
	third := strings.Repeat("x", change.MaxBatchText/3+1)
	r.Commit("large", "a.md", third, "b.md", third, "c.md", third)
	filter := Filter{Selects: everything.Selects, MaxFileSize: change.MaxBatchText}
	r.Expect(show(t, r, "HEAD", filter), "add a.md; add b.md (c.md: past the 64 MiB of text that one batch holds)")
}

func TestManyFilesKeepTheirOwnText(t *testing.T) {
	r := gittest.New(t)
	for _, version := range []string{"old", "new"} {
		for i := range manyFiles {
			r.Write(fmt.Sprintf("%d.md", i), fmt.Sprintf("%s %d.md", version, i))
		}
		r.Must(os.Symlink(version, r.Path("1"+version)))
		r.Commit(version, "1-big.md", strings.Repeat(version, 1<<20))
	}
	d, err := open(t, r).Commit(t.Context(), "HEAD", everything)
	r.Must(err)
	r.Expect(fmt.Sprint(len(d.Changes), len(d.Skipped)), fmt.Sprint(manyFiles, 2))
	for _, c := range d.Changes {
		r.Expect(string(c.Old.Text)+string(c.New.Text), "old "+c.Path+"new "+c.Path)
	}
}

func TestRanges(t *testing.T) { eachReader(t, testRanges) }

func testRanges(t *testing.T, r gittest.Repo) {
	if got := show(t, r, "HEAD", everything); !strings.Contains(got, "no commit yet") {
		t.Errorf("before the first commit: %s", got)
	}
	first := r.Commit("first", "a.md", "a\n")
	r.Git("tag", "-a", "-m", "tag", "v1")
	r.Git("switch", "-c", "topic")
	r.Commit("topic", "t.md", "topic\n")
	r.Git("switch", "main")
	r.Commit("main", "m.md", "main\n")
	r.Git("clone", "--depth=1", "--no-single-branch", "--no-tags", "file://"+r.Dir, "../shallow")
	for spec, want := range map[string]string{
		"":                       "add m.md",
		"v1":                     "add a.md",
		r.Git("rev-parse", "v1"): "add a.md",
		"v1..":                   "add m.md",
		"main..topic":            "delete m.md; add t.md",
		"main...topic":           "add t.md",
	} {
		r.Expect(show(t, r, spec, everything), want)
	}
	for _, bad := range []struct{ dir, spec, want string }{
		{".", "nowhere..HEAD", "spelling"},
		{".", "--all", "spelling"},
		{".", "^HEAD", "spelling"},
		{".", "HEAD:a.md", "spelling"},
		{".", "..HEAD", "no base"},
		{".", strings.Repeat("0", 40) + "..HEAD", "all zeros"},
		{"../shallow", "HEAD", "--unshallow"},
		{"../shallow", "HEAD~1..HEAD", "--unshallow"},
		{"../shallow", first + "..HEAD", "--unshallow"},
		{"../shallow", "origin/topic...HEAD", "--unshallow"},
	} {
		if got := show(t, r.At(bad.dir), bad.spec, everything); !strings.HasPrefix(got, "error") || !strings.Contains(got, bad.want) {
			t.Errorf("%s in %s: %s", bad.spec, bad.dir, got)
		}
	}
}

func TestStagedIsWhatWouldBeCommitted(t *testing.T) {
	r := gittest.New(t)
	r.Write("p/a.md", "staged\n", "outside.md", "x\n")
	r.Git("add", ".")
	r.Write("p/a.md", "not staged\n")
	repo := open(t, r.At("p"))
	staged := func() string {
		d, err := repo.Staged(t.Context(), Info{}, everything)
		r.Must(err)
		return outline(d.Changes) + " " + string(d.Changes[0].New.Text)
	}
	r.Expect(staged(), "add a.md staged\n")
	t.Setenv("GIT_INDEX_FILE", r.Path(".git/next-index.lock")) // as in the pre-commit hook of `git commit FILE`
	r.Git("add", ".")
	r.Expect(staged(), "add a.md not staged\n")
}

func TestPatchIDIgnoresOnlyLineNumbers(t *testing.T) {
	id := func(before, after string) string {
		c := change.Change{Path: "a.md", Old: change.NewVersion([]byte(before)), New: change.NewVersion([]byte(after))}
		return (&Diff{Changes: []change.Change{c}}).PatchID()
	}
	text := lines(9, "line")
	original := id(text, text+"new\n")
	if id("top\n"+text, "top\n"+text+"new\n") != original {
		t.Error("a shifted patch has another id")
	}
	if id(text, text+" new\n") == original || id(text, "new\n"+text) == original || id("\x00a", "\x00b") == id("\x00a", "\x00c") {
		t.Error("different patches share an id")
	}
}
