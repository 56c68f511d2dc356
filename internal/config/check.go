package config

import (
	"cmp"
	"net/netip"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"hypervigilant/internal/change"
	"hypervigilant/internal/drive"
)

// PlaceholderAgent stands for the agent in the example file.
const PlaceholderAgent = "agent-REPLACE-ME"

// check holds the rules that a key's type and tags cannot state.
func (s source) check(root string, c *Config) error {
	return cmp.Or(s.checkAgent(c), s.checkStateDir(root, c.StateDir), s.checkConnection(c.Connection),
		s.checkDiffOnly(c), s.checkBranchPrefix(c.Worktree.BranchPrefix), s.checkTools(c), s.checkRules(c.PromptRules))
}

func (s source) checkAgent(c *Config) error {
	const cure = "Put your agent's id there, or run `hypervigilant init --create-agent` for an agent of your own."
	switch key := s.spell("agent_id"); {
	case strings.EqualFold(c.AgentID, PlaceholderAgent):
		return s.fail(cure, "%s is still %s", key, PlaceholderAgent)
	case strings.HasPrefix(c.AgentID, cloudKeyPrefix):
		return s.fail(cure, "%s holds an API key, which belongs in .env", key)
	}
	return nil
}

func (s source) checkStateDir(root, dir string) error {
	key := s.spell("state_dir")
	if dir == "~" || strings.HasPrefix(dir, "~/") {
		return s.fail("Write the full path, or one relative to the project root.", "%s starts with ~, which is not expanded", key)
	}
	root, err := filepath.Abs(root)
	if err != nil {
		return err
	}
	state := dir
	if !filepath.IsAbs(state) {
		state = filepath.Join(root, state)
	}
	if down, err := filepath.Rel(drive.RealPath(state), drive.RealPath(root)); err == nil && filepath.IsLocal(down) {
		return s.fail("Give the state a folder of its own, such as "+DefaultStateDir+".", "%s %q is the project root or above it", key, dir)
	}
	return nil
}

// checkConnection quotes neither the URL nor the variable's name: people paste tokens into both.
func (s source) checkConnection(c Connection) error {
	tokenKey := s.spell("connection.auth_token_env")
	if c.Backend != BackendRemote {
		if c.URL == "" && c.AuthTokenEnv == "" && !c.SharedFilesystem {
			return nil
		}
		return s.fail(`Set the backend to "remote", or remove them.`, "connection.url, %s and %s are for the remote backend, not %s",
			s.spell("auth_token_env"), s.spell("shared_filesystem"), c.Backend)
	}
	const example = "Give the App Server's address, such as ws://127.0.0.1:4500."
	u, err := url.Parse(c.URL)
	switch {
	case c.URL == "":
		return s.fail(example, "the remote backend needs connection.url")
	case err != nil || u.Hostname() == "" || !slices.Contains([]string{"ws", "wss", "http", "https"}, u.Scheme):
		return s.fail(example, "connection.url is not a ws, wss, http or https URL")
	case u.User != nil || strings.ContainsAny(c.URL, "?#"):
		return s.fail("Remove it; a token goes in the variable that "+tokenKey+" names.", "connection.url has a user, query or fragment")
	case c.AuthTokenEnv != "" && !isVariableName(c.AuthTokenEnv):
		return s.fail("Give a name such as LETTA_APP_SERVER_TOKEN, and keep the token itself in .env.", "%s is not the name of a variable", tokenKey)
	case IsLoopback(c.URL):
		return nil
	case u.Scheme == "ws" || u.Scheme == "http":
		return s.fail("Use wss:// or https://, or tunnel to 127.0.0.1.", "connection.url needs TLS, because %s is not a loopback host", u.Hostname())
	case c.AuthTokenEnv == "":
		return s.fail("Set it to the name of the variable that holds the bearer token.", "%s is needed, because %s is not a loopback host", tokenKey, u.Hostname())
	}
	return nil
}

// IsLoopback reports whether a server's URL leads to this machine.
func IsLoopback(server string) bool {
	u, err := url.Parse(server)
	if err != nil {
		return false
	}
	addr, err := netip.ParseAddr(u.Hostname())
	return strings.EqualFold(u.Hostname(), "localhost") || err == nil && addr.IsLoopback()
}

func isVariableName(name string) bool {
	return !unicode.IsDigit(rune(name[0])) && !strings.ContainsFunc(name, func(r rune) bool {
		return r > unicode.MaxASCII || r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
}

func (s source) checkDiffOnly(c *Config) error {
	shared := s.spell("connection.shared_filesystem")
	switch {
	case c.DiffOnly() && c.Mode != ModeReview:
		return s.fail(`Set mode to "review", or set `+shared+" to true to let the agent at your files.",
			"mode must be review on a remote backend without %s", shared)
	case c.DiffOnly() && c.Worktree.Enabled:
		return s.fail("Turn the worktree off, or set "+shared+" to true.", "worktree.enabled needs %s on a remote backend", shared)
	}
	return nil
}

func (s source) checkBranchPrefix(prefix string) error {
	bad := strings.HasPrefix(prefix, "-") || strings.Contains(prefix, "..") || strings.Contains(prefix, "@{") ||
		strings.ContainsAny(prefix, ` ~^:?*[\`) || strings.ContainsFunc(prefix, unicode.IsControl)
	for part := range strings.SplitSeq(prefix, "/") {
		bad = bad || part == "" || strings.HasPrefix(part, ".") || strings.HasSuffix(part, ".lock")
	}
	if bad {
		return s.fail(`Use a plain name such as "hypervigilant" or "bots/review".`, "%s %q cannot start a git branch", s.spell("worktree.branch_prefix"), prefix)
	}
	return nil
}

// ViewImage is the one optional tool that runs in this program.
const ViewImage = "ViewImage"

// optionalTools are ViewImage and the runtime's built-ins that touch neither files nor processes.
var optionalTools = []string{
	ViewImage, "TaskCreate", "TaskGet", "TaskList", "TaskUpdate", "UpdatePlan", "read_artifact_file", "write_artifact_file",
}

func (s source) checkTools(c *Config) (err error) {
	if c.Tools.AutoAllow, err = s.keepTools(s.spell("tools.auto_allow"), c.Tools.AutoAllow); err != nil {
		return err
	}
	if c.Tools.Ask, err = s.keepTools("tools.ask", c.Tools.Ask); err != nil {
		return err
	}
	for _, name := range c.Tools.Ask {
		if slices.Contains(c.Tools.AutoAllow, name) {
			return s.fail("Keep it in one of them.", "%s is in both %s and tools.ask", name, s.spell("tools.auto_allow"))
		}
	}
	return nil
}

func (s source) keepTools(key string, names []string) (kept []string, err error) {
	for _, name := range names {
		switch {
		case slices.Contains([]string{"Read", "LS", "Glob", "Grep", "Edit", "Write", "Diff", "ReportFinding", "ResolveFinding", "Recall", "Remember"}, name):
			return nil, s.fail("Remove it; mode and `hypervigilant permissions` decide about file tools.", "%s: %s is managed by Hypervigilant", key, name)
		case !slices.Contains(optionalTools, name):
			return nil, s.fail(suggest(name, optionalTools), "%s: the tool %q cannot be offered", key, name)
		case !slices.Contains(kept, name):
			kept = append(kept, name)
		}
	}
	return kept, nil
}

func (s source) checkRules(rules []Rule) error {
	named := map[string]bool{}
	for i, rule := range rules {
		if named[rule.Name] {
			return s.fail("Give each rule its own name.", "%s[%d].name %q is used twice", s.spell("prompt_rules"), i+1, rule.Name)
		}
		named[rule.Name] = true
		if rule.Events == nil {
			rules[i].Events = []change.Event{change.Add, change.Edit, change.Delete}
		}
	}
	return nil
}
