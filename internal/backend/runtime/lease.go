package runtime

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"
)

const leaseFile = "lease.json"

// cosmeticVariables differ from one terminal to the next, and change nothing that a server does for us.
const cosmeticVariables = "PATH TERM LANG LC_* TZ TMPDIR TEMP TMP USER LOGNAME"

// Address is all that it takes to use a running server.
type Address struct {
	URL     string `json:"url"`
	Token   string `json:"token"`
	WorkDir string `json:"work_dir"` // empty
}

// lease lies in a server's private folder, which only this user can read.
type lease struct {
	Address
	Settings string `json:"settings"`
}

// settings identifies everything that a server was started with, and the agent that it has loaded.
func (r Runtime) settings(agents Agents, agentID string) string {
	env := slices.DeleteFunc(inherited(agents.Store != ""), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return isAmong(cosmeticVariables, name)
	})
	slices.Sort(env)
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", append(env, r.Program, agents.Store, agents.CloudKey, agentID))))
}

// Lend lets this user's other commands use s for that agent, for as long as it runs.
func (r Runtime) Lend(s *Server, agents Agents, agentID string) error {
	text, err := json.Marshal(lease{s.Address, r.settings(agents, agentID)})
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(s.private.path, leaseFile), text, 0o600)
}

// Borrow finds a server that was lent with the same settings, and whose owner is alive.
func (r Runtime) Borrow(agents Agents, agentID string) (Address, bool) {
	parent, _ := cacheDir("servers") // without one there is no server either
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		var l lease
		dir := filepath.Join(parent, entry.Name())
		text, err := os.ReadFile(filepath.Join(dir, leaseFile))
		if err == nil && json.Unmarshal(text, &l) == nil && l.Settings == r.settings(agents, agentID) && hasOwner(dir) {
			return l.Address, true
		}
	}
	return Address{}, false
}

// hasOwner keeps us from a port that another program may have taken since.
func hasOwner(dir string) bool {
	lock := flock.New(filepath.Join(dir, ownerFile), flock.SetFlag(os.O_RDONLY))
	defer func() { _ = lock.Unlock() }()
	free, err := lock.TryRLock()
	return err == nil && !free
}
