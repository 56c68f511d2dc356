package hooks

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"hypervigilant/internal/display"
	"hypervigilant/internal/problem"
)

// Notice is the line that the hook prints after a commit, or "".
func (p *Project) Notice() string {
	text, _ := os.ReadFile(filepath.Join(p.dir, noticeFile))
	return strings.TrimSpace(string(text))
}

// SetNotice changes that line. It does nothing unless the hooks are installed.
func (p *Project) SetNotice(text string) error {
	text = strings.TrimSpace(display.Escape(text))
	if text == p.Notice() || !p.Installed() {
		return nil
	}
	path := filepath.Join(p.dir, noticeFile)
	if text == "" {
		return ignoreMissing(os.Remove(path))
	}
	return replace(path, text+"\n", 0o600)
}

// Waiting is the notice for commits that cannot be delivered.
func Waiting(reason string) string { return "commits are waiting: " + reason }

// WhyWaiting is the reason in such a notice, or "" if the notice is of another kind.
func (p *Project) WhyWaiting() string {
	if reason, waits := strings.CutPrefix(p.Notice(), Waiting("")); waits {
		return reason
	}
	return ""
}

// Reason puts a failure and its cure on one line.
func Reason(err error) string {
	return strings.Join(strings.Fields(fmt.Sprintf("%.300s. %s", strings.TrimSuffix(err.Error(), "."), problem.Cure(err))), " ")
}
