// Package config reads, checks and edits hypervigilant.toml, and finds the credential that it names.
//
// Config is the one list of keys. To add a key, add a tagged field there and its default in Default.
// A test then asks for it in the example file, the JSON schema and the manual.
package config

import (
	"slices"
	"time"

	"hypervigilant/internal/change"
	"hypervigilant/internal/glob"
)

// Names in the project root.
const (
	FileName        = "hypervigilant.toml"
	LegacyFileName  = "hypervigilant.json"
	DefaultStateDir = ".hypervigilant"
)

// Values of mode.
const (
	ModeReview = "review"
	ModeEdit   = "edit"
)

// Values of routing.
const (
	RoutingProject = "project"
	RoutingPerFile = "per-file"
)

// Values of connection.backend.
const (
	BackendCloud  = "cloud"
	BackendLocal  = "local"
	BackendRemote = "remote"
)

// Values of batching.strategy.
const (
	Debounce    = "debounce"
	FixedWindow = "fixed-window"
	Immediate   = "immediate"
)

// Config is a checked configuration with its defaults filled in. The tags say all that is special about a key:
//
//   - key, required, blank, enum, min and max drive decoding.
//   - pin:"value" marks a key, or each key of a table, whose change a running delivery does not take on trust.
//   - pin:"command" marks a command. It is pinned too, and never runs until the person has trusted it.
//   - personal:"true" marks a top-level key or table that personal settings can replace.
type Config struct {
	File     string   // where it was read from
	Personal []string // the top-level keys that come from personal settings

	Version          int        `key:"version" required:"true" min:"1" max:"1"`
	Project          string     `key:"project" required:"true"`
	AgentID          string     `key:"agent_id" required:"true" pin:"value" personal:"true"`
	Model            string     `key:"model" pin:"value" personal:"true"`
	Instructions     string     `key:"instructions" blank:"true"`
	Mode             string     `key:"mode" enum:"edit,review" pin:"value"`
	Routing          string     `key:"routing" enum:"project,per-file"`
	StateDir         string     `key:"state_dir" pin:"value"`
	Include          glob.Set   `key:"include"`
	Exclude          glob.Set   `key:"exclude" blank:"true"`
	RespectGitignore bool       `key:"respect_gitignore" pin:"value"`
	MaxFileSizeBytes int64      `key:"max_file_size_bytes" min:"1"`
	MaxScanFiles     int        `key:"max_scan_files" min:"1"`
	MaxScanTextBytes int64      `key:"max_scan_text_bytes" min:"1"`
	MaxBatchBytes    int        `key:"max_batch_bytes" min:"1"`
	Connection       Connection `key:"connection" pin:"value" personal:"true"`
	Batching         Batching   `key:"batching"`
	Polling          Polling    `key:"polling"`
	Limits           Limits     `key:"limits" pin:"value"`
	Secrets          Secrets    `key:"secrets" pin:"value"`
	Tools            Tools      `key:"tools" pin:"value"`
	Worktree         Worktree   `key:"worktree"`
	Check            Check      `key:"check"`
	Notify           Notify     `key:"notify" personal:"true"`
	PromptRules      []Rule     `key:"prompt_rules" blank:"true"`
}

// Connection says where the agent lives.
type Connection struct {
	Backend          string `key:"backend" enum:"cloud,local,remote"`
	URL              string `key:"url"`
	AuthTokenEnv     string `key:"auth_token_env"`
	SharedFilesystem bool   `key:"shared_filesystem"`
	RequestTimeout   Millis `key:"request_timeout_ms" min:"1"`
	StartupTimeout   Millis `key:"startup_timeout_ms" min:"1"`
}

// Batching says when saves become one message.
type Batching struct {
	Strategy string `key:"strategy" enum:"debounce,fixed-window,immediate"`
	Delay    Millis `key:"delay_ms"`
	MaxWait  Millis `key:"max_wait_ms"`
	Window   Millis `key:"window_ms"`
	Explicit bool   // the file has a [batching] table
}

// Polling paces the full sweep.
type Polling struct {
	Interval      Millis  `key:"interval_ms" min:"1"`
	MaxCPUPercent float64 `key:"max_cpu_percent" max:"100"` // 0 leaves it to the kind of drive
}

// Limits bound what the agent may spend.
type Limits struct {
	TurnsPerHour  int    `key:"turns_per_hour" min:"1"`
	TokensPerDay  int64  `key:"tokens_per_day"` // 0 is no limit
	StepsPerTurn  int    `key:"steps_per_turn" min:"1"`
	ParallelTurns int    `key:"parallel_turns"` // 0 leaves it to the kind of model
	ContextTokens int64  `key:"context_tokens"` // past it a conversation is summarised; 0 leaves that to the server
	TurnTimeout   Millis `key:"turn_timeout_ms" min:"1"`
}

// Secrets holds the exceptions to the secret rules.
type Secrets struct {
	Allow glob.Set `key:"allow" blank:"true"`
}

// Tools names the optional tools that the agent is offered.
type Tools struct {
	AutoAllow []string `key:"auto_allow" blank:"true"`
	Ask       []string `key:"ask" blank:"true"`
	Open      glob.Set `key:"open" blank:"true"` // excluded files that tools may use all the same
}

// Worktree puts the agent's work on a branch of its own.
type Worktree struct {
	Enabled      bool   `key:"enabled"`
	AutoCommit   bool   `key:"auto_commit"`
	BranchPrefix string `key:"branch_prefix"`
}

// Check is the command that tests the agent's writes.
type Check struct {
	Command string `key:"command" blank:"true" pin:"command"` // "" is none
	Timeout Millis `key:"timeout_ms" min:"1"`
}

// Notify says who is told of new findings, and of delivery that has stayed stuck.
type Notify struct {
	Desktop    bool   `key:"desktop"`
	On         string `key:"on" enum:"error,warning,note"`
	Command    string `key:"command" blank:"true" pin:"command"` // "" is none
	StuckAfter Millis `key:"stuck_after_ms" min:"1"`
	HasDesktop bool   // the key is given
}

// InService turns the desktop on, unless the configuration says otherwise.
func (n Notify) InService() Notify {
	n.Desktop = n.Desktop || !n.HasDesktop
	return n
}

// Rule adds a prompt to the changes that it matches, in a named conversation if it has one.
type Rule struct {
	Name         string         `key:"name" required:"true"`
	Match        glob.Set       `key:"match" required:"true"`
	Events       []change.Event `key:"events" enum:"add,change,delete"`
	Prompt       string         `key:"prompt" required:"true"`
	Conversation string         `key:"conversation"`
}

// Applies reports whether the rule matches an add, change or delete of path.
func (r Rule) Applies(path string, e change.Event) bool {
	return slices.Contains(r.Events, e) && r.Match.Match(path)
}

// Millis is a time in milliseconds.
type Millis int64

// Duration converts m.
func (m Millis) Duration() time.Duration { return time.Duration(m) * time.Millisecond }

// DiffOnly reports that the agent gets diffs and no access to files.
func (c *Config) DiffOnly() bool {
	return c.Connection.Backend == BackendRemote && !c.Connection.SharedFilesystem
}

// Default returns every default. Project and AgentID have none.
func Default() *Config {
	return &Config{
		Version:          1,
		Mode:             ModeEdit,
		Routing:          RoutingProject,
		StateDir:         DefaultStateDir,
		Include:          glob.MustCompile("**/*.md", "**/*.txt"),
		Exclude:          glob.MustCompile("**/node_modules/**", "**/.git/**", ".hypervigilant/**", "**/.hypervigilant/**"),
		RespectGitignore: true,
		MaxFileSizeBytes: 1 << 20,
		MaxScanFiles:     100,
		MaxScanTextBytes: 64 << 10,
		MaxBatchBytes:    128 << 10,
		Connection:       Connection{Backend: BackendCloud, RequestTimeout: 30_000, StartupTimeout: 60_000},
		Batching:         Batching{Strategy: Debounce, Delay: 500, MaxWait: 5000, Window: 2000},
		Polling:          Polling{Interval: 1000},
		Limits:           Limits{TurnsPerHour: 120, StepsPerTurn: 50, ContextTokens: 32_000, TurnTimeout: 900_000},
		Worktree:         Worktree{AutoCommit: true, BranchPrefix: "hypervigilant"},
		Check:            Check{Timeout: 120_000},
		Notify:           Notify{On: "warning", StuckAfter: 120_000},
	}
}
