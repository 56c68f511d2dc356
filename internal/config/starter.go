package config

import (
	"strings"

	"github.com/BurntSushi/toml"
)

// Starter is what init has settled, and writes as a short commented file.
type Starter struct {
	Project, AgentID, Model           string
	Mode, Routing, Batching, StateDir string
	Include, Exclude                  []string
	Connection                        Connection
	Worktree                          bool
}

// TOML leaves out what is empty, so that it keeps its default.
func (s Starter) TOML() []byte {
	var file strings.Builder
	add := func(heading, key string, value any) {
		if line, err := toml.Marshal(map[string]any{key: value}); err == nil && len(line) > 0 && value != "" && value != false {
			file.WriteString(heading)
			file.Write(line)
		}
	}
	add("# Hypervigilant's configuration. `hypervigilant doctor` checks it.\n", "version", 1)
	add("", "project", s.Project)
	add("", "agent_id", s.AgentID)
	add("", "model", s.Model)
	add("\n# The files to watch, less what git ignores.\n", "include", s.Include)
	file.WriteString("# What is neither watched nor shown to the agent.\n")
	if add("", "exclude", s.Exclude); s.Exclude == nil {
		file.WriteString("# exclude = [\"**/node_modules/**\"]\n")
	}
	add("\n# \"edit\" asks before each write; \"review\" never writes.\n", "mode", s.Mode)
	add("# One conversation for the \"project\", or one \"per-file\".\n", "routing", s.Routing)
	add("", "state_dir", s.StateDir)
	file.WriteString("\n# Sent with every message.\n# instructions = \"Point out mistakes, and keep the author's voice.\"\n")
	add("\n[connection]\n", "backend", s.Connection.Backend)
	add("", "url", s.Connection.URL)
	add("", "auth_token_env", s.Connection.AuthTokenEnv)
	add("", "shared_filesystem", s.Connection.SharedFilesystem)
	add("\n[batching]\n", "strategy", s.Batching)
	add("\n[worktree]\n", "enabled", s.Worktree)
	return []byte(file.String())
}
