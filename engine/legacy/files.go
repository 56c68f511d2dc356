package legacy

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"hypervigilant/guard"
	"hypervigilant/internal/problem"
)

const (
	stateFile       = "state.json"
	permissionsFile = "permissions.json"
	worktreeFile    = "worktree.json"
	worktreeState   = "worktree-state/" + stateFile
)

// document is one of the old program's files.
type document interface{ check() error }

// versioned starts each of them.
type versioned struct {
	Version int `json:"version"`
}

func (v versioned) check() error {
	if v.Version != 1 {
		return fmt.Errorf("version is %d, not 1", v.Version)
	}
	return nil
}

type state struct {
	versioned
	AgentID       string `json:"agentId"`
	ConnectionKey string `json:"connectionKey"`
	Project       struct {
		ID string `json:"conversationId"`
	} `json:"projectConversation"`
	Files         map[string]string   `json:"fileConversations"`
	Named         map[string]string   `json:"namedConversations"`
	Snapshots     map[string]snapshot `json:"snapshots"`
	KnowsBinaries bool                `json:"binaryBaselineEstablished"`
}

type snapshot struct {
	SHA256  string `json:"hash"` // null for a deleted file
	Size    int64  `json:"size"`
	Content string `json:"content"` // lossy unless the file is UTF-8
	Kind    string `json:"kind"`
}

func (s *state) check() error {
	for path := range s.Snapshots {
		if !fs.ValidPath(path) || path == "." {
			return fmt.Errorf("%q is not a path inside the project", path)
		}
	}
	return s.versioned.check()
}

func (s *state) connection() string { return cmp.Or(s.ConnectionKey, "cloud") }

type permissions struct {
	versioned
	Policy guard.Policy `json:"policy"`
}

func (p *permissions) check() error {
	if p.Policy != guard.Review && p.Policy != guard.Ask && p.Policy != guard.Yolo {
		return fmt.Errorf("%q is not a policy", p.Policy)
	}
	return p.versioned.check()
}

type linkedWorktree struct {
	versioned
	Source  string `json:"sourceRepoRoot"`
	Subpath string `json:"watchedSubpath"`
	Top     string `json:"worktreeRepoRoot"`
	Branch  string `json:"branch"`
}

func (w *linkedWorktree) check() error {
	switch {
	case !filepath.IsAbs(w.Source) || !filepath.IsAbs(w.Top) || w.Subpath != "" && !filepath.IsLocal(w.Subpath):
		return errors.New("its paths do not name a worktree")
	case w.Branch == "" || strings.HasPrefix(w.Branch, "-"):
		return fmt.Errorf("%q is not a branch", w.Branch)
	}
	return w.versioned.check()
}

// read fills doc from a file in dir, and reports whether there is one.
func read(dir, name string, doc document) (found bool, err error) {
	path := filepath.Join(dir, name)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err == nil {
		err = json.Unmarshal(text, doc)
	}
	if err == nil {
		err = doc.check()
	}
	if err != nil {
		return false, problem.New("Repair it, or move it away to start without it.", "cannot import %s: %w", path, err)
	}
	return true, nil
}
