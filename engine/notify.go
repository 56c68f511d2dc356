package engine

import (
	"cmp"
	"errors"
	"time"

	"hypervigilant/internal/event"
	"hypervigilant/internal/notify"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/store"
)

// hungStep is how long a round of listen may take before the drive counts as hung.
const hungStep = 5 * time.Second

// NotAnswering is the trouble of a project on a drive that hangs.
func NotAnswering(root string) error {
	return problem.New("Check its drive. Nothing is lost meanwhile.", "%s does not answer", root)
}

// Obstacle is why a Run's delivery waits, or nil. It touches no file.
func (e *Engine) Obstacle() error {
	if err := e.obstacle.Load(); err != nil {
		return *err
	}
	return nil
}

// noteObstacle takes the failure of a step, or nil.
func (r *run) noteObstacle(err error) {
	if isFatal(err) {
		return
	}
	r.setObstacle(cmp.Or(store.Explain(r.project.StateDir, err), r.outbox.Obstacle()))
}

// setObstacle may be called by any goroutine.
func (p *parts) setObstacle(err error) {
	why := ""
	if err != nil {
		err = &problem.Problem{Err: errors.New(p.secrets.Mask("", err.Error())), Cure: problem.Cure(err)}
		why = problem.Sentences(err)
	}
	p.obstacle.Store(&err)
	if n := p.notifier.Load(); n != nil {
		n.Obstacle(why)
	}
}

// startNotifier does nothing for a run whose result somebody reads, or that stores nothing.
func (r *run) startNotifier() {
	if !r.task.notifies || r.opts.DryRun {
		return
	}
	if err := r.project.MayRun("notify.command"); err != nil && r.project.Config.Notify.Command != "" {
		r.say(event.Warning, problem.Sentences(err))
	}
	n := r.Notifier()
	r.notifier.Store(n)
	r.onClose(func() {
		r.notifier.Store(nil)
		n.Close()
	})
}

// Notifier tells of this project as [notify] says. Its command runs only if it is trusted.
func (e *Engine) Notifier() *notify.Notifier {
	p := e.Project()
	settings := p.Config.Notify
	if e.opts.Background {
		settings = settings.InService()
	}
	if p.MayRun("notify.command") != nil {
		settings.Command = ""
	}
	return notify.New(notify.Options{Notify: settings, Project: p.Config.Project, Dir: p.Root,
		Warn: func(text string) { e.emit(event.Event{Kind: event.Warning, Text: p.Secrets().Mask("", text)}) }})
}
