package deliver

import (
	"context"
	"errors"
	"fmt"

	"hypervigilant/internal/event"
	"hypervigilant/internal/store"
)

// Conversations keeps track of each route's conversation. Its methods are safe for concurrent use.
type Conversations interface {
	// Bind is called once the agent is known to exist.
	Bind(tx *store.Tx) error
	// Find returns the conversation of a job's route, or "" when it needs a new one.
	Find(job *store.Job) (id string, err error)
	// Set records a new conversation for a job's route; "" forgets the route's.
	Set(job *store.Job, id string) error
	// Title is what a new conversation is called on the server.
	Title(route string) string
	// UndoNotice says which of the route's writes a person has undone. Run told once the route has heard it.
	UndoNotice(route string) (text string, told func(*store.Tx) error, err error)
}

// StoredConversations are the ones of saves, scans and commits, which the store keeps.
type StoredConversations struct {
	*store.Store
	Project  string
	AgentKey string
}

// Bind forgets the conversations of any other agent or backend.
func (c StoredConversations) Bind(tx *store.Tx) error { return tx.BindAgent(c.AgentKey) }

// Find looks the conversation up in the store.
func (c StoredConversations) Find(job *store.Job) (string, error) { return c.ConversationOf(job) }

// Set follows a route that was renamed since the job was claimed.
func (c StoredConversations) Set(job *store.Job, id string) error {
	return c.Update(func(tx *store.Tx) error {
		route, err := tx.RouteOf(job)
		if err != nil {
			return err
		}
		if id == "" {
			return tx.ForgetConversation(route)
		}
		return errors.Join(tx.ReleaseConversation(id), tx.SetConversation(route, id))
	})
}

// Title names the project and the route.
func (c StoredConversations) Title(route string) string {
	return fmt.Sprintf("Hypervigilant: %s (%s)", c.Project, route)
}

// conversationOf finds or creates the conversation that a job goes to.
func (r *Runner) conversationOf(ctx context.Context, job *store.Job) (string, error) {
	if id, err := r.Conversations.Find(job); id != "" || err != nil {
		return id, err
	}
	job.MessageID = ""
	id, err := r.Agent.Create(ctx, r.Conversations.Title(r.Secrets.Mask("", job.Route)))
	if err != nil {
		return "", err
	}
	// A local agent store gives the id of a deleted conversation out again.
	if err := r.Store.Update(func(tx *store.Tx) error {
		return errors.Join(tx.PutContext(id, store.Context{Empty: true}), tx.ForgetReader(id))
	}); err != nil {
		return "", err
	}
	return id, r.Conversations.Set(job, id)
}

// renewConversation makes the next attempt at a job start a new conversation.
func (r *Runner) renewConversation(job *store.Job, why string) error {
	r.Events(event.Event{Kind: event.Warning, Route: job.Route, Text: fmt.Sprintf("the conversation of %s %s; starting a new one", job.Route, why)})
	job.MessageID = ""
	return r.Conversations.Set(job, "")
}
