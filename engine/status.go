package engine

import (
	"context"
	"errors"

	"hypervigilant/engine/intake"
	"hypervigilant/guard"
	"hypervigilant/hooks"
	"hypervigilant/internal/store"
	"hypervigilant/internal/worktree"
	"hypervigilant/snapshot"
)

// Status is a project's state, as `status --json` prints it.
type Status struct {
	Project  string `json:"project"`
	Root     string `json:"root"`
	Config   string `json:"config"`
	StateDir string `json:"state_dir"`
	Network  bool   `json:"network_drive"`
	AgentID  string `json:"agent_id"`
	Backend  string `json:"backend"`
	Model    string `json:"model,omitempty"`
	Routing  string `json:"routing"`

	Personal     []string `json:"personal,omitempty"` // the keys that come from PersonalFile
	PersonalFile string   `json:"personal_file,omitempty"`

	Policy     guard.Policy `json:"policy"`
	Overridden bool         `json:"policy_overridden"`
	Watcher    string       `json:"watcher,omitempty"`
	Worker     bool         `json:"worker"`

	Baseline bool             `json:"baseline"` // false before the first run
	Files    snapshot.Summary `json:"files"`    // new, changed and deleted count from the last delivery

	Routes        []store.Conversation `json:"routes"`
	Waiting       []Waiting            `json:"waiting"`
	Hold          string               `json:"hold,omitempty"` // what git is in the middle of
	QueuedCommits int                  `json:"queued_commits"`
	QueueReason   string               `json:"queue_reason,omitempty"` // why the worker left them there
	WorkerLog     string               `json:"worker_log,omitempty"`
	OpenFindings  int                  `json:"open_findings"`
	LastError     string               `json:"last_error,omitempty"`
	TokensToday   int64                `json:"tokens_today"`
	TokensTotal   int64                `json:"tokens_total"`
	TokensPerDay  int64                `json:"tokens_per_day,omitempty"`
	Worktree      *worktree.Status     `json:"worktree,omitempty"`
	WorktreeError string               `json:"worktree_error,omitempty"` // in place of Worktree, when it was made for another checkout
}

// Waiting is a message that a route is owed.
type Waiting struct {
	Route   string        `json:"route"`
	Trigger store.Trigger `json:"trigger"`
	Commit  string        `json:"commit,omitempty"`
	Files   int           `json:"files"`
	Reason  string        `json:"reason,omitempty"`
}

// Status compares the folder with the state. It changes nothing and contacts nobody.
func (e *Engine) Status(ctx context.Context) (*Status, error) {
	p, cfg := e.Project(), e.Project().Config
	s := &Status{Project: cfg.Project, Root: p.Root, Config: cfg.File, StateDir: p.StateDir, Network: p.Network,
		AgentID: cfg.AgentID, Backend: cfg.Connection.Backend, Model: cfg.Model, Routing: cfg.Routing, TokensPerDay: cfg.Limits.TokensPerDay,
		Watcher: store.Owner(p.StateDir), Worker: store.IsLocked(p.StateDir, store.WorkerLock), Routes: []store.Conversation{}, Waiting: []Waiting{}}
	if s.Personal = cfg.Personal; s.Personal != nil {
		s.PersonalFile = p.PersonalFile()
	}
	return s, e.withStore(ctx, e.openToInspect, func(st *store.Store) error {
		parts := e.partsOf(st)
		defer parts.close()
		return parts.inspect(ctx, s)
	})
}

// openToInspect copies the store only if there are writes of the agent to adopt in it.
func (e *Engine) openToInspect(ctx context.Context) (*store.Store, error) {
	p := e.Project()
	st, err := p.ReadStore(ctx)
	if err != nil || st.IsScratch() {
		return st, err
	}
	root := p.Root
	if w, err := worktree.Current(st); err == nil && p.Config.Worktree.Enabled {
		root = w.Root
	}
	if unseen, err := st.HasUnseenWrites(root); err == nil && !unseen {
		return st, nil
	}
	_ = st.Close()
	return p.ScratchStore(ctx)
}

func (p *parts) inspect(ctx context.Context, s *Status) error {
	checkout, err := p.openFolder(ctx, p.project.Root, "")
	if err != nil {
		return err
	}
	watched, err := p.inspectWorktree(ctx, s, checkout)
	if err != nil {
		return err
	}
	if err := p.inspectFiles(ctx, s, watched); err != nil {
		return err
	}
	s.Hold = watched.Hold()
	open, err := p.listFindings(ctx, p.store, checkout.Git(), false)
	s.OpenFindings = len(open)
	return errors.Join(err, p.inspectOutbox(s), p.inspectState(s), p.inspectQueue(s))
}

func (p *parts) inspectFiles(ctx context.Context, s *Status, watched *intake.Folder) error {
	saves, err := intake.OpenSaves(ctx, p.intakeOptions(), watched, !p.store.IsScratch())
	if err != nil {
		return err
	}
	if s.Baseline = !saves.Fresh(); s.Baseline && p.store.IsScratch() {
		err = saves.AdoptWrites(ctx)
	}
	s.Files = saves.Summary()
	return err
}

func (p *parts) inspectState(s *Status) error {
	var errPolicy, errTokens, errLast error
	s.Policy, s.Overridden, errPolicy = guard.CurrentPolicy(p.store, p.project.Config)
	s.TokensToday, s.TokensTotal, errTokens = p.store.Tokens()
	s.LastError, errLast = p.store.LastError()
	routes, errRoutes := p.project.Conversations(p.store)
	s.Routes = append(s.Routes, routes...)
	return errors.Join(errPolicy, errTokens, errLast, errRoutes)
}

func (p *parts) inspectQueue(s *Status) error {
	queue := p.installedQueue()
	if queue == nil {
		return nil
	}
	entries, err := queue.Pending()
	s.QueuedCommits, s.WorkerLog = hooks.Count(entries), queue.Log()
	if len(entries) > 0 {
		s.QueueReason = queue.WhyWaiting()
	}
	return err
}

// inspectWorktree returns the watched folder, which may be the worktree.
func (p *parts) inspectWorktree(ctx context.Context, s *Status, checkout *intake.Folder) (*intake.Folder, error) {
	w, err := worktree.Current(p.store)
	if errors.Is(err, worktree.ErrNone) {
		return checkout, nil
	} else if err != nil {
		return nil, err
	}
	if checkout.Repo != nil {
		if err := w.BelongsTo(checkout.Repo.Repo); err != nil {
			s.WorktreeError = hooks.Reason(err)
			return checkout, nil
		}
	}
	status, err := w.Status(ctx)
	if checkout.Repo != nil {
		status.Others = worktree.Others(ctx, p.store, checkout.Repo.Repo, w.Branch)
	}
	if s.Worktree = &status; status.Missing {
		return checkout, nil // its repository may be gone too, which is no reason to say nothing
	} else if err != nil || !p.project.Config.Worktree.Enabled {
		return checkout, err
	}
	return p.openFolder(ctx, w.Root, w.Branch)
}
