package inbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"

	"hypervigilant/engine"
	"hypervigilant/internal/display"
	"hypervigilant/internal/problem"
)

const maxFormBytes = 1 << 20

// outcome is what the page says after an action. With Failed, it keeps what was typed.
type outcome struct {
	Text   string  `json:"text"`
	Failed bool    `json:"failed,omitempty"`
	Undo   *revert `json:"undo,omitempty"`
}

// revert is the action that takes one back.
type revert struct {
	Action string `json:"action"`
	ID     string `json:"id"`
}

// action is one form that a person has sent.
type action struct {
	Project
	server   *Server
	ctx      context.Context
	form     url.Values
	id, text string
}

var actions = map[string]func(action) (outcome, error){
	"apply": action.apply, "dismiss": action.dismiss, "reopen": action.reopen, "undo": action.undo, "merge": action.merge,
	"ask": action.ask, "reply": action.reply, "request-fix": action.requestFix,
	"teach": action.teach, "reword": action.reword, "forget": action.forget,
}

func (s *Server) act(w http.ResponseWriter, r *http.Request) {
	do := actions[r.PathValue("action")]
	if do == nil {
		http.NotFound(w, r)
		return
	}
	r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes)
	var result outcome
	a, err := s.readAction(r)
	if err == nil {
		result, err = do(a)
	}
	if err != nil {
		result = outcome{Text: problem.Lines(err), Failed: true}
	}
	s.web.Tell()
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(result) // the tab may have been closed
}

func (s *Server) readAction(r *http.Request) (action, error) {
	if err := r.ParseForm(); err != nil {
		return action{}, fmt.Errorf("the form cannot be read: %w", err)
	}
	form, projects := r.PostForm, s.projects()
	i := slices.IndexFunc(projects, func(p Project) bool { return p.Key() == form.Get("project") })
	if i < 0 {
		return action{}, errors.New("that project is no longer in the inbox")
	} else if projects[i].Engine == nil {
		return action{}, fmt.Errorf("%s cannot be opened: %s", projects[i].Name, projects[i].Trouble)
	}
	return action{projects[i], s, s.ctx, form, form.Get("id"), strings.TrimSpace(form.Get("text"))}, nil
}

func (a action) apply() (outcome, error) {
	if l, err := a.Engine.Finding(a.ctx, a.id); err != nil {
		return outcome{}, err
	} else if l.IsOpen() && digest(l.Fix) != a.form.Get("fix") {
		return outcome{}, problem.New("Nothing was written. Look at it again.", "the fix or its lines have changed since it was shown")
	}
	fixes, err := a.Engine.ApplyFixes(a.ctx, []string{a.id})
	if err != nil {
		return outcome{}, err
	}
	f := fixes[0]
	undo := &revert{"undo", fmt.Sprint(f.Turn)}
	switch f.Outcome {
	case engine.Fixed:
		return outcome{Text: "Fixed " + display.Escape(f.Finding.Place()) + ".", Undo: undo}, nil
	case engine.Unchecked:
		return outcome{Text: "It stays open: " + f.Why + ".", Failed: true, Undo: undo}, nil
	}
	return outcome{}, fmt.Errorf("nothing was written: %s", f.Why)
}

func (a action) dismiss() (outcome, error) {
	_, err := a.Engine.Dismiss(a.ctx, []string{a.id}, a.text, "")
	return outcome{Text: "Dismissed.", Undo: &revert{"reopen", a.id}}, err
}

func (a action) reopen() (outcome, error) {
	_, err := a.Engine.Reopen(a.ctx, []string{a.id}, "")
	return outcome{Text: "Reopened."}, err
}

func (a action) undo() (outcome, error) {
	turn, err := strconv.ParseInt(a.id, 10, 64)
	if err != nil || turn < 1 { // the engine would take 0 for the last
		return outcome{}, fmt.Errorf("there is no turn %q", a.id)
	}
	undone, err := a.Engine.Undo(a.ctx, turn)
	if err != nil {
		return outcome{}, err
	}
	return outcome{Text: "Reverted " + display.Count(len(undone.Files), "file") + "."}, nil
}

func (a action) merge() (outcome, error) {
	if commits, err := a.Engine.Unmerged(a.ctx); err != nil {
		return outcome{}, err
	} else if len(commits) == 0 || commits[len(commits)-1].Hash != a.id {
		return outcome{}, problem.New("Nothing was merged. Look at it again.", "the agent's branch has changed since it was shown")
	}
	result, err := a.Engine.MergeWorktree(a.ctx, false)
	return outcome{Text: "Merged " + display.Count(len(result.Merged), "commit") + "."}, err
}

func (a action) ask() (outcome, error) {
	return a.send(engine.Question{Text: a.text, Teaches: true})
}

func (a action) reply() (outcome, error) {
	return a.send(engine.Question{Text: a.text, Finding: a.id, Teaches: true})
}

// requestFix is in our words, so it teaches nothing.
func (a action) requestFix() (outcome, error) {
	return a.send(engine.Question{Text: "Fix this, and change nothing else. If you cannot write, report it again with a fix.", Finding: a.id})
}

// send returns once the message is in the outbox. Its answer reaches the page as any other change does.
func (a action) send(q engine.Question) (outcome, error) {
	sent := outcome{Text: "Sent."}
	if q.Text == "" {
		return sent, errors.New("the message is empty")
	} else if a.Running {
		return sent, a.Engine.Submit(a.ctx, q)
	}
	stored := make(chan error, 1)
	var first sync.Once
	a.server.work.Go(func() {
		err := a.Engine.Send(a.ctx, q, func() { first.Do(func() { stored <- nil }) })
		first.Do(func() { stored <- err }) // a later failure is recorded with the message, where the page shows it
		a.server.web.Tell()
	})
	return sent, <-stored
}

func (a action) teach() (outcome, error) {
	_, isNew, err := a.Engine.Teach(a.ctx, a.text, a.form.Get("for"))
	if !isNew {
		return outcome{Text: "The agent has that lesson already."}, err
	}
	return outcome{Text: "Lesson added."}, err
}

func (a action) reword() (outcome, error) {
	_, err := a.Engine.Reword(a.ctx, a.id, a.text, a.form.Get("for"))
	return outcome{Text: "Lesson saved."}, err
}

func (a action) forget() (outcome, error) {
	lesson, err := a.Engine.Forget(a.ctx, a.id)
	if lesson.Shared {
		return outcome{Text: "Forgotten here. It still stands in " + engine.SharedLessons + "."}, err
	}
	return outcome{Text: "Lesson forgotten."}, err
}
