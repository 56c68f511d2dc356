package engine

import (
	"context"
	"fmt"
	"sync"
	"time"

	"hypervigilant/gitwatch"
	"hypervigilant/internal/clock"
	"hypervigilant/internal/display"
	"hypervigilant/internal/event"
	"hypervigilant/internal/problem"
	"hypervigilant/snapshot"
)

const (
	// setupCheck is how often a watcher at rest looks at its configuration and its hooks.
	setupCheck = time.Second
	// queueCheck is how often the commit queue is read where there is no pipe to wake the watcher.
	queueCheck = 80 * time.Millisecond
)

func (r *run) beginWatch(ctx context.Context) (err error) {
	if r.watched, err = r.spaces.watch(ctx); err != nil {
		return err
	}
	if agent, ok := r.runner.Agent.(interface{ Lend() }); ok {
		agent.Lend()
	}
	// The server starts while the folder is read. Closing the agent ends this.
	connected := make(chan error, 1)
	go func() { connected <- r.runner.Connect(ctx) }()
	if err := r.watchSaves(ctx); err != nil {
		return err
	}
	// A mistake in the setup ends the watch. An outage is waited out.
	if err := <-connected; problem.IsSetup(err) || ctx.Err() != nil {
		return err
	} else if err != nil {
		r.outbox.Announce(err)
	}
	return nil
}

// watchSaves reads the folder, and starts polling it.
func (r *run) watchSaves(ctx context.Context) error {
	saves, err := r.openSaves(ctx, false)
	if err != nil {
		return err
	}
	r.takeFrom(saves)
	r.announceWatch(saves.Summary())

	var polling sync.WaitGroup
	polling.Go(func() { _ = saves.Poll(ctx, r.wake) }) // it fails only in its first sweep, which is done
	r.onClose(polling.Wait)
	go r.listen(ctx, saves.GitHasMoved, saves.SetOpenFiles) // not waited for, as its drive may hang
	return nil
}

// listen wakes the loop for what is no save: a queued commit, a message, a change to the setup, or other news.
// It is also what notices a drive that hangs, and tells opened of the files that editors have open.
func (r *run) listen(ctx context.Context, hasNews func() bool, opened func(paths []string)) {
	editors := editorFiles{store: r.store, tell: opened}
	lookAtQueue := func() {
		if entries, _ := r.queue.Pending(); len(entries) > 0 {
			r.wake()
		}
	}
	hung := time.AfterFunc(hungStep, func() { r.setObstacle(NotAnswering(r.project.Root)) })
	defer hung.Stop()
	for ctx.Err() == nil {
		if wasHung := !hung.Reset(hungStep); wasHung {
			r.wake()
		}
		if r.checkConfig(ctx) != nil || r.checkRepository() != nil {
			r.wake()
		}
		hasMessages, hasEditors, _ := r.store.HasMessagesOrEditors()
		if hasMessages || hasNews() {
			r.wake()
		}
		editors.update(hasEditors)
		pause := setupCheck
		if r.queue != nil && r.queue.Installed() {
			if r.queue.Listen(setupCheck, lookAtQueue) {
				continue
			}
			pause = queueCheck
		}
		_ = clock.Sleep(ctx, clock.Beat(time.Now(), pause), nil) // the loop's condition sees the end of ctx
	}
}

func (r *run) announceWatch(summary snapshot.Summary) {
	if len(summary.Ignored) > 0 {
		r.say(event.Info, "Left out because git ignores them: "+gitwatch.Summarize(summary.Ignored))
	}
	if len(summary.Skipped) > 0 {
		r.say(event.Info, fmt.Sprintf("Skipping %s; `hypervigilant status` says why.", display.Count(len(summary.Skipped), "path")))
	}
	r.say(event.Watching, fmt.Sprintf("Watching %s in %s", display.Count(summary.Files(), "file"), r.watched.Root))
}

func (r *run) beginOnce(ctx context.Context) (err error) {
	if r.watched, err = r.spaces.watch(ctx); err != nil {
		return err
	}
	saves, err := r.openSaves(ctx, false)
	if err != nil {
		return err
	}
	r.takeFrom(saves)
	changed, err := saves.Recheck(ctx)
	if err != nil {
		return err
	}
	if saves.Fresh() && r.opts.DryRun {
		r.say(event.Info, "Nothing would be sent: a first run only records the files. `scan --dry-run` shows them as a message.")
	} else if saves.Fresh() {
		r.say(event.Info, fmt.Sprintf("Recorded %s; the next run delivers what changes.", display.Count(saves.Summary().Files(), "file")))
	}
	// With nothing to send to an agent that is known to exist, no server need start.
	if bound, err := r.store.Agent(); err != nil || !changed && bound == r.project.AgentKey() {
		return err
	}
	return r.connectPatiently(ctx)
}
