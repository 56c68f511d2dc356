package engine

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"hypervigilant/internal/clock"
	"hypervigilant/internal/event"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/store"
)

// findingsCheck is longer than followCheck, because an editor stays open all day.
const findingsCheck = 100 * time.Millisecond

// Follow calls changed whenever List may give something new, until ctx ends. It makes no state, but waits for one.
// An event says when saves are not being reviewed, and when they are again.
func (ed *Editor) Follow(ctx context.Context, changed func()) {
	var said, seen event.Event
	var state *follower
	defer func() { state.stop() }()
	for first := true; ctx.Err() == nil; first = false {
		p := ed.Project()
		next, trouble := p.Reload()
		if trouble == nil && next != p {
			state.stop()
			ed.project.Store(next)
		}
		if state.hasEnded() {
			if trouble == nil {
				trouble = state.failure()
			}
			if ed.Project().HasState() {
				state = ed.followState(ctx, changed)
			}
		}
		if ed.hasSwitched(ctx) {
			changed()
		}
		// What is seen only once may be a watcher that is starting again.
		now := ed.reviewNews(ctx, trouble)
		if now.Text != said.Text && (first || now.Text == seen.Text) {
			if said = now; !first || now.Kind != event.Recovered {
				now.Text = ed.Project().Secrets().Mask("", now.Text)
				ed.emit(now)
			}
		}
		seen = now
		_ = clock.Sleep(ctx, time.Now().Add(setupCheck), nil) // the loop's condition sees the end of ctx
	}
}

// hasSwitched reports another branch than that of the last List. With no watcher, the state would not show it.
func (ed *Editor) hasSwitched(ctx context.Context) bool {
	now := ed.branchNow(ctx)
	ed.mu.Lock()
	defer ed.mu.Unlock()
	return now != ed.branch
}

func (ed *Editor) branchNow(ctx context.Context) (name string) {
	if repo, _ := ed.repository(); repo != nil { // List reports what is wrong
		name, _ = repo.Branch(ctx)
	}
	return name
}

func (ed *Editor) reviewNews(ctx context.Context, trouble error) event.Event {
	if trouble != nil && ctx.Err() == nil {
		return event.Event{Kind: event.Warning, Text: problem.Sentences(trouble)}
	}
	name := ed.Project().Config.Project
	switch ed.Reviewing() {
	case ReviewsSaves:
		return event.Event{Kind: event.Recovered, Text: "Saves in " + name + " are being reviewed."}
	case ReviewsCommits:
		return event.Event{Kind: event.Info, Text: "Only commits in " + name + " are reviewed. `hypervigilant watch` reviews saves."}
	}
	return event.Event{Kind: event.Warning, Text: "Nothing is reviewing " + name + ". Run `hypervigilant watch`."}
}

// follower holds the state open. A nil one has ended.
type follower struct {
	cancel context.CancelFunc
	done   chan struct{}
	err    error // once done
}

// followState takes no follow lock: an editor needs no events, so a watcher need not write them down.
func (ed *Editor) followState(ctx context.Context, changed func()) *follower {
	ctx, cancel := context.WithCancel(ctx)
	f := &follower{cancel: cancel, done: make(chan struct{})}
	go func() {
		defer close(f.done)
		defer cancel()
		err := ed.writing(ctx, func(st *store.Store) error {
			both, ctx := errgroup.WithContext(ctx)
			both.Go(func() error { return ed.shareOpenFiles(ctx, st) })
			both.Go(func() error { return watchFindings(ctx, st, changed) })
			return both.Wait()
		})
		if ctx.Err() == nil {
			f.err = err
			changed() // the state may be gone, and its findings with it
		}
	}()
	return f
}

// watchFindings passes over the other changes to the store, of which each turn makes several.
func watchFindings(ctx context.Context, st *store.Store, changed func()) error {
	var seen uint64
	return st.Watch(ctx, findingsCheck, func() {
		if now, err := st.FindingsHash(); now != seen || err != nil { // List reports what is wrong
			seen = now
			changed()
		}
	})
}

func (f *follower) stop() {
	if f != nil {
		f.cancel()
		<-f.done
	}
}

func (f *follower) hasEnded() bool {
	if f == nil {
		return true
	}
	select {
	case <-f.done:
		return true
	default:
		return false
	}
}

// failure is why a follower has ended. It is told once.
func (f *follower) failure() (err error) {
	if f != nil {
		err, f.err = f.err, nil
	}
	return err
}
