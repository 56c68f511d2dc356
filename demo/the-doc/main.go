// The-doc serves a page on which a person and an agent write one document.
package main

import (
	"context"
	"path/filepath"

	"hypervigilant/demo/internal/stage"
	"hypervigilant/engine"
	"hypervigilant/engine/project"
	"hypervigilant/internal/event"
	"hypervigilant/internal/store"
	"hypervigilant/internal/testkit/standin"
	"hypervigilant/internal/ui"
	"hypervigilant/internal/webpage"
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
	Port        uint16 `default:"4317" help:"The port on 127.0.0.1; 0 for the last one, or any that is free."`
	Reset       bool   `help:"Start again from the sample, in a new conversation. The old document is kept beside it."`
	EditorOnly  bool   `help:"Serve the editor with no watcher and no agent."`

	model standin.Script
}

func main() { playWith(think) }

func playWith(model standin.Script) {
	stage.Main("the-doc", "Serves a page on which you and an agent write one PROJECT.md.", &theDoc{model: model})
}

func (d *theDoc) Play(s *stage.Stage) error {
	// The port comes first: a second run must not reset the workspace under the first.
	server, err := d.listen()
	if err != nil {
		return err
	}
	s.Dir = d.Workspace
	s.Title("The Doc", "You write, save, and the agent revises the same document. Ctrl-C stops; the document stays.")
	if recoverDocument(s.Dir) {
		s.Say("%s had been deleted, and is back as it was last seen. --reset starts from the sample.", documentName)
	}
	if err := prepareWorkspace(s.Dir, d.Reset); err != nil {
		return err
	}
	page := newPage(s.Dir, server.Tell)
	go func() { _ = server.Serve(s.Ctx, page.routes()) }() // the page says so if it ends early
	go page.document.follow(s.Ctx)

	s.Term.Printf("Document: %s\nOpen %s\n", page.document.path(), ui.Cyan(server.URL()))
	if d.EditorOnly {
		page.document.allowSaves(noLock)
		page.activity.enter(offline, "Editor only: no agent is watching.")
	} else if err := d.watch(s, page); err != nil {
		return err
	}
	<-s.Ctx.Done()
	return s.Ctx.Err()
}

func (d *theDoc) listen() (_ *webpage.Server, err error) {
	if d.Workspace == "" {
		if d.Workspace, err = defaultWorkspace(); err != nil {
			return nil, err
		}
	}
	private, err := project.UserFolder("the-doc") // others may be able to read the workspace
	if err != nil {
		return nil, err
	}
	return webpage.Listen(webpage.Options{Name: "The Doc", Cure: "The demo prints the right address when it starts.",
		AddressFile: filepath.Join(private, workspaceKey(d.Workspace)+".json"), Port: int(d.Port)})
}

// watch returns an error only before the watcher runs. After that the page stays, for whatever is being typed.
func (d *theDoc) watch(s *stage.Stage, page *page) error {
	if err := s.Cast(&d.Agent, d.model); err != nil {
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
	lock := func(ctx context.Context) (func(), error) {
		if unlock, err := st.Lock(ctx, store.WritesLock); err == nil || ctx.Err() != nil {
			return unlock, err
		}
		return noLock(ctx) // the state has been deleted, say, and then the agent cannot write either
	}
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
