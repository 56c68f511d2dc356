package watch

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"hypervigilant/deliver"
	"hypervigilant/gitwatch"
	"hypervigilant/hooks"
	"hypervigilant/internal/display"
	"hypervigilant/internal/event"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/project"
	"hypervigilant/internal/store"
)

const (
	// troublePause follows a failure on this machine, such as a full disk.
	troublePause = 2 * time.Second
	// queueCheck is how often the commit queue is read where the worker cannot ring.
	queueCheck = 80 * time.Millisecond
	hooksCheck = time.Second
)

// Watch delivers saves and commits until ctx ends.
func Watch(ctx context.Context, p *project.Project, opts Options) error {
	return run(ctx, p, opts, asOwner("watch"), func(l *loop) error {
		if err := l.enterWorktree(ctx); err != nil {
			return err
		}
		group, ctx := errgroup.WithContext(ctx)
		connected := make(chan struct{})
		group.Go(func() error {
			defer close(connected)
			return l.connectFirst(ctx)
		})
		group.Go(func() error { return l.watch(ctx, group, connected) })
		return group.Wait()
	})
}

// Once delivers what changed since the last run.
func Once(ctx context.Context, p *project.Project, opts Options) error {
	return run(ctx, p, opts, asOwner("watch --once"), func(l *loop) error {
		if err := l.enterWorktree(ctx); err != nil {
			return err
		}
		if err := l.sweep(ctx, false); err != nil {
			return err
		}
		if err := l.tree.Rehash(ctx); err != nil {
			return err
		}
		if l.tree.Fresh() && l.DryRun {
			l.say(event.Info, "Nothing would be sent: a first run only records the files. `scan --dry-run` shows them as a message.")
		} else if l.tree.Fresh() {
			l.say(event.Info, fmt.Sprintf("Recorded %s; the next run delivers what changes.", display.Count(l.tree.Summary().Files(), "file")))
		}
		bound, err := l.store.Agent()
		if err != nil {
			return err
		}
		if l.tree.Pending() || bound != l.sender.AgentKey {
			if err := l.connectPatiently(ctx); err != nil {
				return err
			}
		}
		l.behind = true
		return l.drain(ctx, deliver.Patience{Attempts: deliver.Attempts})
	})
}

// connectFirst ends the watch on a mistake in the setup. An outage is waited out.
func (l *loop) connectFirst(ctx context.Context) error {
	if l.DryRun {
		return nil
	}
	_, err := l.sender.Connect(ctx)
	if problem.IsSetup(err) || ctx.Err() != nil {
		return err
	}
	if err != nil {
		l.outbox.Announce("", err)
	}
	return nil
}

func (l *loop) connectPatiently(ctx context.Context) error {
	if l.DryRun {
		return nil
	}
	l.say(event.Progress, "Connecting to the agent")
	defer l.say(event.Progress, "")
	return l.sender.ConnectPatiently(ctx)
}

func (l *loop) watch(ctx context.Context, group *errgroup.Group, connected <-chan struct{}) error {
	if err := l.sweep(ctx, false); err != nil {
		return err
	}
	l.behind = l.tree.Pending()
	l.announceWatch()
	wake := make(chan struct{}, 1)
	rouse := func() {
		select {
		case wake <- struct{}{}:
		default:
		}
	}
	group.Go(func() error {
		return l.tree.Poll(ctx, func(paths []string) {
			l.saved(paths)
			rouse()
		})
	})
	if !l.DryRun {
		go l.pollQueue(ctx, l.queue, rouse) // not waited for, as its drive may hang
	}
	<-connected
	for ctx.Err() == nil {
		again, err := l.step(ctx, deliver.Patience{})
		switch {
		case ctx.Err() != nil || store.IsDamaged(err) || errors.Is(err, store.ErrRemoved):
			return errors.Join(ctx.Err(), err)
		case errors.Is(err, errGitBusy):
			l.outbox.Announce("", err)
			again = time.Now().Add(gitRecheck)
		case err != nil:
			l.outbox.Announce("", store.Explain(l.project.StateDir, err))
			_ = sleep(ctx, time.Now().Add(troublePause), nil) // a queued commit would wake it at once
			continue
		default:
			again = deliver.Sooner(again, l.savesDue())
		}
		_ = sleep(ctx, again, wake) // the loop's condition sees the end of ctx
	}
	return ctx.Err()
}

func (l *loop) saved(paths []string) {
	l.batcher.Saved(paths, time.Now())
	files := make([]event.File, len(paths))
	for i, path := range paths {
		files[i].Path = path
	}
	l.Events(event.Event{Kind: event.Saved, Files: files})
}

// pollQueue wakes the loop for the commits that the hook queues.
func (l *loop) pollQueue(ctx context.Context, queue *hooks.Project, rouse func()) {
	look := func() {
		if entries, _ := queue.Pending(); len(entries) > 0 {
			rouse()
		}
	}
	for ctx.Err() == nil && (queue != nil || !l.onNetwork()) {
		pause := hooksCheck
		if queue == nil {
			queue, _ = hooks.Find(l.project.Root, l.project.Config.File) // the folder may become a repository
		} else if queue.Installed() {
			if queue.Listen(hooksCheck, look) {
				continue
			}
			pause = queueCheck
		}
		_ = sleep(ctx, time.Now().Add(pause), nil)
	}
}

func (l *loop) announceWatch() {
	summary := l.tree.Summary()
	if len(summary.Ignored) > 0 {
		l.say(event.Info, "Left out because git ignores them: "+gitwatch.Summarize(summary.Ignored))
	}
	if len(summary.Skipped) > 0 {
		l.say(event.Info, fmt.Sprintf("Skipping %s; `hypervigilant status` says why.", display.Count(len(summary.Skipped), "path")))
	}
	l.say(event.Watching, fmt.Sprintf("Watching %s in %s", display.Count(summary.Files(), "file"), l.root))
}
