package guard

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"hypervigilant/internal/config"
	"hypervigilant/internal/drive"
	"hypervigilant/internal/event"
	"hypervigilant/internal/git"
	"hypervigilant/internal/secret"
	"hypervigilant/internal/selection"
	"hypervigilant/internal/store"
	"hypervigilant/internal/tool"
)

var token = "ghp_" + strings.Repeat("Zq7", 12)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line may give another
	m.Run()
}

type (
	args  = map[string]any
	files = map[string]string
)

// project is a folder with a store, under the policy yolo.
type project struct {
	testing.TB
	root   string
	cfg    *config.Config
	store  *store.Store
	asker  Asker
	turns  int64
	calls  int
	mu     sync.Mutex
	events []event.Event
}

func newProject(tb testing.TB, content files) *project {
	p := openProject(tb, drive.RealPath(tb.TempDir()))
	for name, text := range content {
		p.save(name, text)
	}
	return p
}

func openProject(tb testing.TB, root string) *project {
	p := &project{TB: tb, root: root, cfg: config.Default()}
	var err error
	p.store, err = store.Open(filepath.Join(root, "state"))
	p.check(err)
	tb.Cleanup(func() { _ = p.store.Close() })
	p.check(SetPolicy(p.store, Yolo))
	return p
}

func (p *project) check(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p *project) path(name string) string { return filepath.Join(p.root, name) }

func (p *project) save(name, text string) {
	p.Helper()
	p.check(os.MkdirAll(filepath.Dir(p.path(name)), 0o755))
	p.check(os.WriteFile(p.path(name), []byte(text), 0o644))
}

func (p *project) saveByRename(name, text string) {
	p.save(name+"~", text)
	p.check(os.Rename(p.path(name+"~"), p.path(name)))
}

func (p *project) text(name string) string {
	p.Helper()
	data, err := os.ReadFile(p.path(name))
	p.check(err)
	return string(data)
}

func (p *project) expect(name, want string) {
	p.Helper()
	if got := p.text(name); got != want {
		p.Fatalf("%s holds %q, want %q", name, got, want)
	}
}

func (p *project) expectGone(name string) {
	p.Helper()
	if _, err := os.Lstat(p.path(name)); !errors.Is(err, fs.ErrNotExist) {
		p.Fatalf("%s should not exist: %v", name, err)
	}
}

// expectJournal also checks that no write is half done.
func (p *project) expectJournal(writes int) {
	p.Helper()
	unseen, err := p.store.UnseenWrites(p.root)
	p.check(err)
	interrupted, err := p.store.InterruptedWrites()
	p.check(err)
	if len(unseen) != writes || len(interrupted) != 0 {
		p.Fatalf("%d writes and %d interrupted, want %d and 0", len(unseen), len(interrupted), writes)
	}
	p.check(filepath.WalkDir(p.root, func(name string, _ fs.DirEntry, err error) error {
		if strings.Contains(name, selection.TempPrefix) {
			return fmt.Errorf("%s is left over", name)
		}
		return err
	}))
}

func (p *project) git(args ...string) {
	p.Helper()
	_, err := git.Run(p.Context(), p.root, args...)
	p.check(err)
}

func (p *project) emit(e event.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.events = append(p.events, e)
}

func (p *project) guard() *Guard {
	secrets := secret.New(p.cfg.Secrets.Allow, "")
	return New(Options{
		Root: p.root, Config: p.cfg, Store: p.store, Secrets: secrets,
		Selection: selection.New(p.root, p.cfg, p.store.Dir(), secrets), Asker: p.asker, Events: p.emit,
	})
}

func (p *project) undo(turn int64) (*Undone, error) { return Undo(p.Context(), p.store, turn, p.emit) }

// agent calls tools as the server does.
type agent struct {
	*project
	turn *Tools
}

func (p *project) agent() agent { return p.agentWith(ToolOptions{}) }

func (p *project) agentWith(opts ToolOptions) agent {
	p.turns++
	opts.ID, opts.Route = p.turns, "project"
	turn, err := p.guard().Tools(opts)
	p.check(err)
	return agent{p, turn}
}

func (a agent) newCall(name string, input args) tool.Call {
	encoded, err := json.Marshal(input)
	a.check(err)
	a.calls++
	return tool.Call{ID: fmt.Sprint("call-", a.calls), Name: name, Input: encoded}
}

func (a agent) call(name string, input args) tool.Result {
	a.Helper()
	call := a.newCall(name, input)
	if err := a.turn.Approve(a.Context(), call); err != nil {
		return tool.Result{Text: err.Error(), IsError: true}
	}
	result := a.turn.Run(a.Context(), call)
	if result.Text == "" || len(result.Text) > tool.MaxText {
		a.Fatalf("%s answered with %d bytes", name, len(result.Text))
	}
	return result
}

func (a agent) does(name string, input args) string {
	a.Helper()
	result := a.call(name, input)
	if result.IsError {
		a.Fatalf("%s %.200v was refused: %s", name, input, result.Text)
	}
	return result.Text
}

func (a agent) gets(want, name string, input args) {
	a.Helper()
	if got := a.does(name, input); got != want {
		a.Fatalf("%s %v gave %q, want %q", name, input, got, want)
	}
}

func (a agent) isRefused(why, name string, input args) {
	a.Helper()
	expectRefusal(a, a.call(name, input), why)
}

func expectRefusal(tb testing.TB, result tool.Result, why string) {
	tb.Helper()
	if !result.IsError || !strings.Contains(result.Text, why) {
		tb.Fatalf("got %+v, want a refusal with %q", result, why)
	}
}

func file(name string) args { return args{"file_path": name} }

func edit(name, from, to string) args {
	return args{"file_path": name, "old_string": from, "new_string": to}
}

func write(name, content string) args { return args{"file_path": name, "content": content} }

// person answers questions.
type person func(question, patch string) tool.Answer

func (p person) Ask(_ context.Context, question, patch string) (tool.Answer, error) {
	return p(question, patch), nil
}

// at runs action the first time that a write reaches a step.
func at(tb testing.TB, step string, action func()) {
	earlier, done := checkpoint, false
	tb.Cleanup(func() { checkpoint = earlier })
	checkpoint = func(reached string) {
		earlier(reached)
		if reached == step && !done {
			done = true
			action()
		}
	}
}

func withoutLinger(tb testing.TB) {
	usual := linger
	tb.Cleanup(func() { linger = usual })
	linger = 0
}
