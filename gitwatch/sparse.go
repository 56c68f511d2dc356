package gitwatch

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"hypervigilant/internal/git"
)

// sparsePatterns is the file that `git sparse-checkout` writes, or nil. That command leaves no entry in the reflog.
func (l Reflog) sparsePatterns() os.FileInfo {
	info, _ := os.Lstat(filepath.Join(l.GitDir, "info", "sparse-checkout"))
	return info
}

// sparseChanged reports whether a sparse checkout may have hidden or brought back files since a position.
func (l Reflog) sparseChanged(at position) bool {
	info := l.sparsePatterns()
	return info != nil && at.taken > 0 && !strings.Contains(at.stamp, stampOf(info))
}

// addSparse records that git has chosen anew which files are in the folder.
func (h *history) addSparse(ctx context.Context) error {
	out, err := git.Run(ctx, h.repo.Root(), "ls-files", "-t", "-z")
	h.hidden, h.subjects = map[string]bool{}, append(h.subjects, "sparse-checkout")
	for _, line := range git.Split(out) {
		if path, ok := strings.CutPrefix(line, "S "); ok {
			h.hidden[path] = true
		}
	}
	return err
}
