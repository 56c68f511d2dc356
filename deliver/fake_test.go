package deliver

import (
	"cmp"
	"context"
	"embed"
	"fmt"
	"io/fs"
	"iter"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"hypervigilant/guard"
	"hypervigilant/internal/change"
	"hypervigilant/internal/clock"
	"hypervigilant/internal/config"
	"hypervigilant/internal/event"
	"hypervigilant/internal/finding"
	"hypervigilant/internal/glob"
	"hypervigilant/internal/letta"
	"hypervigilant/internal/secret"
	"hypervigilant/internal/selection"
	"hypervigilant/internal/store"
)

// sent is a message that the fake agent was given.
type sent struct {
	at       time.Duration // since the test began
	job      store.Job
	id, text string
}

// fakeAgent answers from a function, on the fake clock of testing/synctest.
type fakeAgent struct {
	began  time.Time
	model  letta.Model
	answer func(n int, m sent) (letta.Outcome, error) // n counts messages from 0; nil says "ok" after two seconds

	mu            sync.Mutex
	down          error
	connects      []time.Duration
	conversations int
	summaries     int
	sent          []sent
	arrived       map[string][]string // message ids by conversation
	running, most int
}

func (f *fakeAgent) Connect(context.Context) (letta.Model, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.connects = append(f.connects, time.Since(f.began))
	return f.model, f.down
}

func (f *fakeAgent) Create(context.Context, string) (string, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.conversations++
	return fmt.Sprint("c", f.conversations), nil
}

func (f *fakeAgent) Open(_ context.Context, job *store.Job, opts letta.SessionOptions) (Session, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.running++
	f.most = max(f.most, f.running)
	return &fakeSession{f, job, opts.ConversationID}, nil
}

func (f *fakeAgent) Sent(_ context.Context, conversation string) iter.Seq2[letta.Message, error] {
	f.mu.Lock()
	defer f.mu.Unlock()
	ids := slices.Clone(f.arrived[conversation])
	return func(yield func(letta.Message, error) bool) {
		for _, id := range slices.Backward(ids) {
			if !yield(letta.Message{ID: id}, nil) {
				return
			}
		}
	}
}

func (*fakeAgent) Close() {}

// errLost fails a turn whose message never reached the conversation.
var errLost = fmt.Errorf("%w: lost on the way", letta.ErrDisconnected)

type fakeSession struct {
	agent        *fakeAgent
	job          *store.Job
	conversation string
}

func (s *fakeSession) Send(_ context.Context, id, text string) (outcome letta.Outcome, err error) {
	f := s.agent
	m := sent{time.Since(f.began), *s.job, id, text}
	f.mu.Lock()
	n := len(f.sent)
	f.sent = append(f.sent, m)
	f.mu.Unlock()
	if f.answer == nil {
		outcome = okAfter(2 * time.Second)
	} else {
		outcome, err = f.answer(n, m)
	}
	if err != errLost { //nolint:errorlint // this very value
		f.mu.Lock()
		defer f.mu.Unlock()
		f.arrived[s.conversation] = append(f.arrived[s.conversation], id)
	}
	return outcome, err
}

func okAfter(pause time.Duration) letta.Outcome {
	<-time.After(pause)
	return letta.Outcome{Reply: "ok"}
}

func (*fakeSession) Settle(context.Context) (*letta.Outcome, error) { return nil, nil }

func (s *fakeSession) Summarise(context.Context) (string, error) {
	s.agent.mu.Lock()
	defer s.agent.mu.Unlock()
	s.agent.summaries++
	return "", nil
}

func (s *fakeSession) Close() {
	s.agent.mu.Lock()
	defer s.agent.mu.Unlock()
	s.agent.running--
}

// fakeSpaces has every turn work in one empty folder.
type fakeSpaces struct {
	guard     *guard.Guard
	oneCommit bool
}

func (*fakeSpaces) Screen(context.Context, *store.Job) error { return nil }
func (s *fakeSpaces) Together(a, b *store.Job) bool          { return !s.oneCommit || a.Commit == b.Commit }
func (s *fakeSpaces) Open(context.Context, *store.Job) (Workspace, error) {
	return Workspace{Guard: s.guard, Base: func(string) fs.FS { return embed.FS{} }}, nil
}

// rig is a runner on a real store, with the fake agent. Make it inside synctest.Test.
type rig struct {
	*testing.T
	*Runner
	agent  *fakeAgent
	spaces *fakeSpaces

	mu     sync.Mutex
	events []event.Event
}

func newRig(t *testing.T) *rig {
	root, state, cfg := t.TempDir(), t.TempDir(), config.Default()
	cfg.Mode, cfg.RespectGitignore = config.ModeReview, false
	st, err := store.Open(state)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = st.Close() })
	secrets := secret.New(glob.Set{}, "")
	r := &rig{T: t, agent: &fakeAgent{began: time.Now(), arrived: map[string][]string{}}}
	r.spaces = &fakeSpaces{guard: guard.New(guard.Options{Root: root, Config: cfg, Store: st, Secrets: secrets,
		Selection: selection.New(root, cfg, state, secrets), Events: r.hear})}
	r.Runner = &Runner{Config: cfg, Limits: cfg.Limits, Store: st, Agent: r.agent, Workspaces: r.spaces, Secrets: secrets, Events: r.hear,
		Conversations: StoredConversations{Store: st}, Findings: finding.NewTracker(st, "", secrets),
		CheckConfig: func(context.Context) error { return nil }}
	return r
}

func (r *rig) hear(e event.Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.events = append(r.events, e)
}

func (r *rig) said(kind event.Kind) (n int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, e := range r.events {
		if e.Kind == kind {
			n++
		}
	}
	return n
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// add enqueues a job that adds one file, whose name is its label in the test.
func (r *rig) add(name string, job store.Job) {
	r.Helper()
	job.Changes = []change.Change{{Path: name, New: change.NewVersion([]byte(name + "\n"))}}
	r.must(r.Store.Update(func(tx *store.Tx) error { return tx.Enqueue(job) }))
}

func (r *rig) save(name, route string) { r.add(name, store.Job{Trigger: store.Save, Route: route}) }

func (r *rig) ask(text, route string, slot int) {
	r.Helper()
	r.must(r.Store.Update(func(tx *store.Tx) error {
		_, err := tx.EnqueueMessage(store.Job{Route: route, Note: text}, slot)
		return err
	}))
}

// stepper steps an outbox as the engine does.
type stepper struct {
	*Outbox
	rig   *rig
	woken chan struct{}
}

func (r *rig) outbox(patience Patience) *stepper {
	s := &stepper{rig: r, woken: make(chan struct{}, 1000)}
	var err error
	s.Outbox, err = NewOutbox(r.Runner, patience, func() { s.woken <- struct{}{} })
	r.must(err)
	r.Cleanup(func() {
		s.Wait()
		s.Close()
	})
	return s
}

// runFor steps until nothing is left to do, or for that long.
func (s *stepper) runFor(longest time.Duration) {
	ctx := s.rig.Context()
	for end := time.Now().Add(longest); ; {
		s.rig.must(s.Collect(ctx))
		again, err := s.Step(ctx)
		s.rig.must(err)
		if again.IsZero() && !s.Busy() || !time.Now().Before(end) {
			return
		}
		s.rig.must(clock.Sleep(ctx, clock.Sooner(again, end), s.woken))
	}
}

// drain runs a watcher's outbox until it is empty.
func (r *rig) drain() { r.outbox(Patience{}).runFor(48 * time.Hour) }

// want checks what was sent, as "TIME LABEL", in order of time and then of label.
func (r *rig) want(want ...string) {
	r.Helper()
	r.agent.mu.Lock()
	all := slices.Clone(r.agent.sent)
	r.agent.mu.Unlock()
	label := func(m sent) string {
		if m.job.Trigger == store.Message {
			return m.job.Note
		}
		return strings.Join(change.Paths(m.job.Changes), "+")
	}
	slices.SortStableFunc(all, func(a, b sent) int { return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(label(a), label(b))) })
	var got []string
	for _, m := range all {
		got = append(got, fmt.Sprint(m.at.Round(time.Second), " ", label(m)))
	}
	if !slices.Equal(got, want) {
		r.Errorf("sent %q\nwant %q", got, want)
	}
}

func (r *rig) outcomes() (all []store.Outcome) {
	turns, err := r.Store.Turns(store.TurnFilter{})
	r.must(err)
	for _, turn := range slices.Backward(turns) {
		all = append(all, turn.Outcome)
	}
	return all
}

// inBubble runs a test on a fake clock, which moves only when everything waits.
func inBubble(t *testing.T, test func(*rig)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) { test(newRig(t)) })
}

func (*fakeSession) CanRejoin() bool { return false }
