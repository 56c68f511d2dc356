package engine

import (
	"context"

	"hypervigilant/engine/project"
	"hypervigilant/hooks"
)

// InstallHooks has each commit start program, and accepts the configuration for it. Commits that
// have waited are then delivered. Where the hooks are not ours to change, the status says what to add.
func (e *Engine) InstallHooks(ctx context.Context, program string) (hooks.Status, error) {
	p := e.Project()
	queue, err := hooks.Find(p.Root, p.Config.File)
	if err != nil {
		return hooks.Status{}, err
	}
	status, err := queue.Install(ctx, program)
	if err != nil {
		return status, err
	}
	if err := p.Accept(ctx); err != nil {
		return status, err
	}
	return status, resumeQueue(queue, program)
}

// installedQueue is nil where the hooks are not installed, or no repository can be found.
func (e *Engine) installedQueue() *hooks.Project {
	p := e.Project()
	if queue, err := hooks.Find(p.Root, p.Config.File); err == nil && queue.Installed() {
		return queue
	}
	return nil
}

// queuedCommits is what the hook has left for intake.
func (e *Engine) queuedCommits() ([]hooks.Entry, error) {
	if queue := e.installedQueue(); queue != nil {
		return queue.Pending()
	}
	return nil, nil
}

// resumeQueue starts a worker for commits that have waited.
func resumeQueue(queue *hooks.Project, program string) error {
	if entries, err := queue.Pending(); err != nil || len(entries) == 0 && queue.Notice() == "" {
		return err
	}
	if err := queue.SetNotice(""); err != nil {
		return err
	}
	return queue.StartWorker(program)
}

// Uninstalled is what UninstallHooks did.
type Uninstalled struct {
	WasInstalled bool
	Others       int // projects of the repository that still need the hooks
	Dropped      int // queued commits that will not be reviewed
}

// UninstallHooks takes no Engine, so that a broken configuration is no obstacle.
func UninstallHooks(ctx context.Context, queue *hooks.Project) (u Uninstalled, err error) {
	entries, err := queue.Pending()
	if err != nil {
		return u, err
	}
	u = Uninstalled{WasInstalled: queue.Installed(), Dropped: hooks.Count(entries)}
	u.Others, err = queue.Uninstall(ctx)
	return u, err
}

// HookStatus says whether commits will be reviewed.
type HookStatus struct {
	hooks.Status
	Queued int
	Log    string // the worker's
	Notice string // why commits wait, or else what the hook will print
}

// StatusOfHooks loads the project itself, since a broken configuration is part of its answer.
func StatusOfHooks(ctx context.Context, queue *hooks.Project, load func() (*project.Project, error)) (s HookStatus, err error) {
	if s.Status, err = queue.Status(ctx); err != nil || !s.Installed {
		return s, err
	}
	entries, err := queue.Pending()
	s.Queued, s.Log, s.Notice = hooks.Count(entries), queue.Log(), queue.Notice()
	p, obstacle := load()
	if obstacle == nil {
		obstacle = p.CheckTrust()
	}
	if obstacle != nil {
		s.Notice = hooks.Waiting(hooks.Reason(obstacle))
	}
	return s, err
}
