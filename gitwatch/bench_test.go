package gitwatch

import (
	"fmt"
	"strings"
	"testing"

	"hypervigilant/internal/git"
	"hypervigilant/internal/testkit/gittest"
)

// BenchmarkCommit sets a first read of a commit, with nothing open or cached,
// beside `git show` in a repository of 100,000 files.
func BenchmarkCommit(b *testing.B) {
	const files = 100_000
	for _, format := range []string{"sha1", "sha256"} {
		r := gittest.New(b, "--object-format="+format)
		var stream strings.Builder
		for round, count := range []int{files, 1, 1000} {
			stream.WriteString("commit refs/heads/main\ncommitter T <t@example.com> 0 +0000\ndata 0\n")
			for i := 0; i < files; i += files / count {
				text := lines(40, fmt.Sprint("a line of note ", i)) + lines(round, "more")
				fmt.Fprintf(&stream, "M 644 inline %d/%d/%d.md\ndata %d\n%s\n", i/1000, i/20, i, len(text), text)
			}
		}
		_, err := r.Try(stream.String(), "fast-import")
		r.Must(err)
		repo := open(b, r)
		for rev, count := range map[string]int{"main^": 1, "main": 1000} {
			hash := r.Git("rev-parse", rev)
			b.Run(fmt.Sprintf("%s/%d/ours", format, count), func(b *testing.B) {
				for b.Loop() {
					if d, err := repo.Commit(b.Context(), hash, everything); err != nil || len(d.Changes) != count {
						b.Fatal(err)
					}
					repo.Close()
				}
			})
			b.Run(fmt.Sprintf("%s/%d/git-show", format, count), func(b *testing.B) {
				for b.Loop() {
					if _, err := git.Run(b.Context(), r.Dir, "show", hash); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
