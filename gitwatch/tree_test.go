package gitwatch

import (
	"fmt"
	"io/fs"
	"os"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"pgregory.net/rapid"

	"hypervigilant/internal/testkit/gittest"
)

func TestTreesCompareAsInGit(t *testing.T) { eachReader(t, testTreesCompareAsInGit) }

func testTreesCompareAsInGit(t *testing.T, r gittest.Repo) {
	// These names sort differently as files and as folders.
	name := rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{"a", "a.b", "a-", "a0", "b"}), 1, 3), func(parts []string) string { return strings.Join(parts, "/") })
	file := rapid.Custom(func(t *rapid.T) string {
		return fmt.Sprintf("M %s inline %s\ndata 1\n%d\n", rapid.SampledFrom([]string{"644", "755"}).Draw(t, "mode"), name.Draw(t, "name"), rapid.IntRange(0, 1).Draw(t, "text"))
	})
	const commits = 200
	var stream strings.Builder
	for seed := range commits {
		stream.WriteString("commit refs/heads/main\ncommitter T <t@example.com> 0 +0000\ndata 0\ndeleteall\n")
		stream.WriteString(strings.Join(rapid.SliceOfN(file, 0, 12).Example(seed), ""))
	}
	_, err := r.Try(stream.String(), "fast-import")
	r.Must(err)
	repo := open(t, r)
	var got []string
	for hash := range strings.FieldsSeq(r.Git("rev-list", "main")) {
		commit, err := repo.Info(t.Context(), hash)
		r.Must(err)
		edits, err := repo.ownEdits(t.Context(), commit)
		r.Must(err)
		for _, e := range edits {
			got = append(got, e.path)
		}
	}
	r.Expect(strings.Join(got, "\n"), r.Git("log", "--format=", "--name-only", "--no-renames", "main"))
}

func TestTreeAndIndexAreFileSystems(t *testing.T) { eachReader(t, testTreeAndIndexAreFileSystems) }

func testTreeAndIndexAreFileSystems(t *testing.T, r gittest.Repo) {
	r.Commit("first", "p/a.md", "committed\n", "p/a/b.md", "b\n", "p/d/e/f.md", lines(500, "f"), "outside.md", "x\n")
	r.Git("gc")
	r.Write("p/a.md", "staged\n")
	r.Git("add", ".")
	repo := open(t, r.At("p"))
	tree, err := repo.Tree(t.Context(), "HEAD")
	r.Must(err)
	index, err := repo.Index(t.Context())
	r.Must(err)
	var readers sync.WaitGroup
	for _, files := range []fs.FS{tree, tree, index, index} {
		readers.Go(func() {
			if err := fstest.TestFS(files, "a.md", "a/b.md", "d/e/f.md"); err != nil {
				t.Error(err)
			}
		})
	}
	readers.Wait()
	for files, want := range map[fs.FS]string{tree: "committed\n", index: "staged\n"} {
		text, err := fs.ReadFile(files, "a.md")
		r.Must(err)
		r.Expect(string(text), want)
	}
}

func TestLinksAreShownAndNotFollowed(t *testing.T) {
	r := gittest.New(t)
	r.Must(os.Symlink("d", r.Path("link")))
	r.Commit("first", "d/a.md", "a\n")
	files, err := open(t, r).Tree(t.Context(), "HEAD")
	r.Must(err)
	info, err := fs.Lstat(files, "link")
	r.Must(err)
	target, err := fs.ReadLink(files, "link")
	r.Must(err)
	r.Expect(fmt.Sprint(info.Mode().Type(), " ", target), "L--------- d")
	for _, name := range []string{"link", "link/a.md", "../d/a.md"} {
		if _, err := files.Open(name); err == nil {
			t.Errorf("%s was opened", name)
		}
	}
}
