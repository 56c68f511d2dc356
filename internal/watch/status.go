package watch

import (
	"context"
	"errors"
	"maps"
	"slices"

	"hypervigilant/guard"
	"hypervigilant/hooks"
	"hypervigilant/internal/change"
	"hypervigilant/internal/event"
	"hypervigilant/internal/project"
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

// Inspect compares the folder with the state. It changes nothing and contacts nobody.
func Inspect(ctx context.Context, p *project.Project, events event.Sink) (*Status, error) {
	cfg := p.Config
	s := &Status{Project: cfg.Project, Root: p.Root, Config: cfg.File, StateDir: p.StateDir, Network: p.Network,
		AgentID: cfg.AgentID, Backend: cfg.Connection.Backend, Model: cfg.Model, Routing: cfg.Routing, TokensPerDay: cfg.Limits.TokensPerDay,
		Watcher: store.Owner(p.StateDir), Worker: store.Locked(p.StateDir, store.WorkerLock), Routes: []store.Conversation{}, Waiting: []Waiting{}}
	return s, run(ctx, p, Options{DryRun: true, Events: events}, (*loop).openToInspect, func(l *loop) error {
		if err := l.inspectWorktree(ctx, s); err != nil {
			return err
		}
		if err := l.inspectFiles(ctx, s); err != nil {
			return err
		}
		return errors.Join(l.inspectOutbox(s), l.inspectState(s), l.inspectGit(s))
	})
}

// openToInspect spares the copy of the store unless there are writes of the agent to adopt in it.
func (l *loop) openToInspect(ctx context.Context) error {
	st, err := l.project.ReadStore(ctx)
	if err != nil {
		return err
	}
	root := l.project.Root
	if w, err := worktree.Current(st); err == nil && l.project.Config.Worktree.Enabled {
		root = w.Root
	}
	unseen, err := st.HasUnseenWrites(root)
	if err != nil || unseen {
		_ = st.Close()
		return errors.Join(err, l.openScratch(ctx))
	}
	l.keep(st)
	return nil
}

func (l *loop) inspectFiles(ctx context.Context, s *Status) error {
	if err := l.sweep(ctx, !l.store.IsScratch()); err != nil {
		return err
	}
	if s.Baseline = !l.tree.Fresh(); s.Baseline && l.store.IsScratch() {
		if err := l.adoptWrites(ctx); err != nil {
			return err
		}
	}
	s.Files = l.tree.Summary()
	return nil
}

// inspectOutbox also counts the saves in the outbox among the undelivered files.
func (l *loop) inspectOutbox(s *Status) error {
	jobs, err := l.store.Jobs()
	if err != nil {
		return err
	}
	pending := undelivered{}
	for _, p := range jobs {
		files, err := l.store.JobFiles(p.ID)
		if err != nil {
			return err
		}
		s.Waiting = append(s.Waiting, Waiting{Route: p.Route, Trigger: p.Trigger, Commit: p.Commit, Files: len(files), Reason: p.Problem})
		if p.Trigger == store.Save || p.Trigger == store.Scan {
			pending.addFiles(files)
		}
	}
	pending.add(change.Add, s.Files.New...)
	pending.add(change.Edit, s.Files.Changed...)
	pending.add(change.Delete, s.Files.Deleted...)
	s.Files.New, s.Files.Changed, s.Files.Deleted = pending.list(change.Add), pending.list(change.Edit), pending.list(change.Delete)
	return nil
}

func (l *loop) inspectState(s *Status) error {
	var errPolicy, errTokens, errLast, errFindings error
	s.Policy, s.Overridden, errPolicy = guard.CurrentPolicy(l.store, l.project.Config)
	s.TokensToday, s.TokensTotal, errTokens = l.store.Tokens()
	s.LastError, errLast = l.store.LastError()
	s.OpenFindings, errFindings = l.store.CountOpenFindings()
	routes, errRoutes := l.project.Conversations(l.store)
	s.Routes = append(s.Routes, routes...)
	return errors.Join(errPolicy, errTokens, errLast, errFindings, errRoutes)
}

func (l *loop) inspectGit(s *Status) error {
	s.Hold = l.gitHold()
	if l.queue != nil && l.queue.Installed() {
		entries, err := l.queue.Pending()
		if err != nil {
			return err
		}
		s.QueuedCommits, s.WorkerLog = hooks.Count(entries), l.queue.Log()
	}
	return nil
}

// inspectWorktree also moves the loop into the worktree, where that is the watched folder.
func (l *loop) inspectWorktree(ctx context.Context, s *Status) error {
	w, err := worktree.Current(l.store)
	if errors.Is(err, worktree.ErrNone) {
		return nil
	} else if err != nil {
		return err
	}
	if l.source != nil {
		if err := w.BelongsTo(l.source.Repo); err != nil {
			s.WorktreeError = hooks.Reason(err)
			return nil
		}
	}
	status, err := w.Status(ctx)
	if s.Worktree = &status; status.Missing {
		return nil // its repository may be gone too, which is no reason to say nothing
	} else if err != nil || !l.project.Config.Worktree.Enabled {
		return err
	}
	return l.workIn(ctx, w)
}

// undelivered is what happened to each path since all its routes last heard of it.
type undelivered map[string]change.Event

func (u undelivered) addFiles(files []event.File) {
	for _, f := range files {
		if f.Event == change.Rename {
			u.add(change.Delete, f.OldPath)
			f.Event = change.Add
		}
		u.add(f.Event, f.Path)
	}
}

func (u undelivered) add(e change.Event, paths ...string) {
	for _, path := range paths {
		if u[path] != change.Add || e == change.Delete {
			u[path] = e
		}
	}
}

func (u undelivered) list(e change.Event) []string {
	paths := slices.DeleteFunc(slices.AppendSeq([]string{}, maps.Keys(u)), func(path string) bool { return u[path] != e })
	slices.Sort(paths)
	return paths
}
