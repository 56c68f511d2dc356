package runtime

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const (
	leaseFile = "lease.json"
	// loanPatience outlasts the moment for which the owner locks a lease to see whether it is borrowed.
	loanPatience = 100 * time.Millisecond
)

// cosmeticVariables differ from one terminal to the next, and change nothing that a server does for us.
const cosmeticVariables = "PATH TERM LANG LC_* TZ TMPDIR TEMP TMP USER LOGNAME"

// Address is all that it takes to use a running server.
type Address struct {
	URL     string `json:"url"`
	Token   string `json:"token"`
	WorkDir string `json:"work_dir"` // empty
}

// lease lies in a server's private folder, which only this user can read. Each borrower holds a shared lock on
// its file, and leaves the time there when it is done.
type lease struct {
	Address
	Settings string `json:"settings"`
}

// settings identifies everything that a server was started with. Agents, conversations and providers are not
// part of that: a running server reads them from its store, whoever has put them there.
func (r Runtime) settings(agents Agents) string {
	env := slices.DeleteFunc(inherited(agents.Store != ""), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return isAmong(cosmeticVariables, name)
	})
	slices.Sort(env)
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", append(env, r.Program, agents.Store, agents.CloudKey))))
}

// Lend lets this user's other commands use s, for as long as it runs.
func (r Runtime) Lend(s *Server, agents Agents) error {
	text, err := json.Marshal(lease{s.Address, r.settings(agents)})
	if err != nil {
		return err
	}
	return os.WriteFile(s.leasePath(), text, 0o600)
}

// Borrow finds a server that was lent with the same settings, and whose owner is alive.
// The owner does not let it rest until giveBack is called, or this process ends.
func (r Runtime) Borrow(agents Agents) (at Address, giveBack func(), ok bool) {
	parent, _ := cacheDir("servers") // without one there is no server either
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		var l lease
		dir := filepath.Join(parent, entry.Name())
		file := filepath.Join(dir, leaseFile)
		text, err := os.ReadFile(file)
		if err != nil || json.Unmarshal(text, &l) != nil || l.Settings != r.settings(agents) || !hasOwner(dir) {
			continue
		}
		loan := flock.New(file, flock.SetFlag(os.O_RDONLY))
		ctx, cancel := context.WithTimeout(context.Background(), loanPatience)
		held, _ := loan.TryRLockContext(ctx, time.Millisecond)
		if cancel(); held {
			return l.Address, func() {
				_ = os.Chtimes(file, time.Now(), time.Now()) // the server may be gone
				_ = loan.Unlock()
			}, true
		}
	}
	return Address{}, nil, false
}

func (s *Server) leasePath() string { return filepath.Join(s.private.path, leaseFile) }

// IsBorrowed reports that another command is using s.
func (s *Server) IsBorrowed() bool {
	lock := flock.New(s.leasePath(), flock.SetFlag(os.O_RDONLY))
	defer func() { _ = lock.Unlock() }()
	free, err := lock.TryLock()
	return err == nil && !free
}

// EndLease stops lending s, unless it has had a borrower within rest.
func (s *Server) EndLease(rest time.Duration) bool {
	lock := flock.New(s.leasePath(), flock.SetFlag(os.O_RDONLY))
	defer func() { _ = lock.Unlock() }()
	free, err := lock.TryLock()
	if info, gone := os.Stat(s.leasePath()); err == nil && gone == nil && (!free || time.Since(info.ModTime()) < rest) {
		return false
	}
	_ = os.Remove(s.leasePath()) // a borrower that comes too late starts a server of its own
	return true
}

// hasOwner keeps us from a port that another program may have taken since.
func hasOwner(dir string) bool {
	lock := flock.New(filepath.Join(dir, ownerFile), flock.SetFlag(os.O_RDONLY))
	defer func() { _ = lock.Unlock() }()
	free, err := lock.TryRLock()
	return err == nil && !free
}
