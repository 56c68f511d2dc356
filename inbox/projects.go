package inbox

import (
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/zeebo/xxh3"

	"hypervigilant/engine"
	"hypervigilant/internal/finding"
	"hypervigilant/internal/problem"
)

// readPatience is how long a page waits for one project.
const readPatience = 5 * time.Second

var errOverdue = errors.New("its folder does not answer")

// Alone is Options.Projects for one project that nothing in this process runs. It keeps up with the configuration.
func Alone(e *engine.Engine, opts engine.Options) func() []Project {
	var mu sync.Mutex
	return func() []Project {
		mu.Lock()
		defer mu.Unlock()
		p := e.Project()
		next, err := p.Reload()
		if err != nil {
			return []Project{{Name: p.Config.Project, Root: p.Root, Trouble: problem.Lines(err)}}
		} else if next != p {
			e = engine.New(next, opts)
		}
		return []Project{{Name: next.Config.Project, Root: next.Root, Engine: e}}
	}
}

// Key names the project in addresses and forms. Two projects may have one Name.
func (p Project) Key() string { return fmt.Sprintf("%012x", xxh3.HashString(p.Root)>>16) }

// summary is what every view shows of a project.
type summary struct {
	Project
	engine.Overview
	Open    []finding.Located
	Failure string // why this page lacks it
}

// Waiting counts what has yet to reach the agent.
func (s *summary) Waiting() int { return len(s.Jobs) + s.QueuedCommits }

func (s *summary) isReadable() bool { return s.Engine != nil && s.Failure == "" }

// overdue holds the roots with a read that has outlasted readPatience. No other is begun until that returns.
type overdue struct{ roots sync.Map }

// readEach reads the projects side by side, and then passes each result to use. One that fails or hangs gets a Failure.
func readEach[T any](o *overdue, projects []*summary, read func(*summary) (T, error), use func(*summary, T)) {
	results := make([]T, len(projects))
	var all sync.WaitGroup
	for i, p := range projects {
		if p.isReadable() {
			all.Go(func() {
				var err error
				if results[i], err = patiently(o, p.Root, func() (T, error) { return read(p) }); err != nil {
					p.Failure = problem.Lines(err)
				}
			})
		}
	}
	all.Wait()
	for i, p := range projects {
		if p.isReadable() {
			use(p, results[i])
		}
	}
}

func patiently[T any](o *overdue, root string, read func() (T, error)) (none T, _ error) {
	if _, hangs := o.roots.Load(root); hangs {
		return none, errOverdue
	}
	var result T
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		result, err = read()
	}()
	select {
	case <-done:
		return result, err
	case <-time.After(readPatience):
		o.roots.Store(root, true)
		go func() {
			<-done
			o.roots.Delete(root)
		}()
		return none, errOverdue
	}
}
