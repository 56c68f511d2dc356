// The-doc serves a page on which a person and an agent write one document.
package main

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"time"

	"hypervigilant/demo/internal/stage"
	"hypervigilant/engine"
	"hypervigilant/engine/project"
	"hypervigilant/internal/event"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/store"
	"hypervigilant/internal/ui"
)

const keys = `include = ["` + documentName + `"]
state_dir = "` + stateDir + `"
instructions = """
A person writes ` + documentName + ` and watches you revise it. After each save, file what is new in the Inbox \
under the right heading, correct mistakes, and keep the sections in agreement. \
Make small edits, keep the person's voice, and change no other file."""

[batching]
delay_ms = 300
`

type theDoc struct {
	stage.Agent `embed:""`
	Workspace   string `type:"path" placeholder:"DIR" help:"The folder of PROJECT.md. The default is in your cache folder."`
	Port        uint16 `default:"4317" help:"The port on 127.0.0.1; 0 picks a free one."`
	Reset       bool   `help:"Start again from the sample, in a new conversation. The old document is kept beside it."`
	EditorOnly  bool   `help:"Serve the editor with no watcher and no agent."`
}

func main() {
	stage.Main("the-doc", "Serves a page on which you and an agent write one PROJECT.md.", &theDoc{})
}

func (d *theDoc) Play(s *stage.Stage) error {
	// The port comes first: a second run must not reset the workspace under the first.
	listener, err := new(net.ListenConfig).Listen(s.Ctx, "tcp", fmt.Sprintf("127.0.0.1:%d", d.Port))
	if err != nil {
		return problem.New("Stop the program that has the port, or pass another with --port.", "cannot serve the page: %w", err)
	}
	defer listener.Close()
	if s.Dir, err = prepareWorkspace(d.Workspace, d.Reset); err != nil {
		return err
	}
	page := newPage(s.Dir)
	server := &http.Server{Handler: page.handler(listener.Addr()), ReadHeaderTimeout: 10 * time.Second}
	defer server.Close()
	go func() { _ = server.Serve(listener) }() // it ends only when it is closed
	go page.document.follow(s.Ctx)

	s.Title("The Doc", "You write, save, and the agent revises the same document. Ctrl-C stops; the document stays.")
	s.Term.Printf("Document: %s\nOpen %s\n", page.document.path(), ui.Cyan("http://"+listener.Addr().String()))
	if d.EditorOnly {
		page.document.allowSaves(noLock)
		page.activity.enter(offline, "Editor only: no agent is watching.")
	} else if err := d.watch(s, page); err != nil {
		return err
	}
	<-s.Ctx.Done()
	return s.Ctx.Err()
}

// watch returns an error only before the watcher runs. After that the page stays, for whatever is being typed.
func (d *theDoc) watch(s *stage.Stage, page *page) error {
	if err := s.Cast(&d.Agent, think); err != nil {
		return err
	}
	page.activity.setStandIn(d.StandIn)
	if err := s.Write(configName, d.Config("the-doc", keys)); err != nil {
		return err
	}
	if err := s.Run("permissions", "yolo", "--config", configName); err != nil {
		return err
	}
	p, err := project.Load(s.Dir, s.Path(configName))
	if err != nil {
		return err
	}
	st, err := p.OpenStore(s.Ctx)
	if err != nil {
		return err
	}
	defer st.Close()

	terminal := s.Term.Events(false)
	// The agent's writes take this lock too, so none can land between a save's check and its write.
	lock := func(ctx context.Context) (func(), error) { return st.Lock(ctx, store.WritesLock) }
	err = engine.New(p, engine.Options{Events: func(e event.Event) {
		if e.Kind == event.Watching { // an earlier save could become part of the baseline, and never be sent
			page.document.allowSaves(lock)
		}
		page.hear(e)
		terminal(e)
	}}).Run(s.Ctx, engine.Watch)
	if s.Ctx.Err() == nil {
		s.Term.Error(err)
	}
	page.document.allowSaves(noLock)
	page.activity.enter(offline, "The watcher has stopped. The terminal says why.")
	return nil
}
