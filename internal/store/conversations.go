package store

import (
	"cmp"
	"database/sql"
)

const agentKey = "agent"

// Conversation ties a route to its conversation on the server.
type Conversation struct {
	Route string `json:"route"`
	ID    string `json:"conversation_id"`
}

// Conversations lists them by route.
func (s *Store) Conversations() ([]Conversation, error) {
	return collect(s.db, func(rows *sql.Rows) (c Conversation, err error) {
		err = rows.Scan(&c.Route, &c.ID)
		return c, err
	}, "SELECT route, id FROM conversations ORDER BY route")
}

// RouteOf returns the route that a job is owed to now. A file's route is renamed with the file, also in mid-turn.
func (tx *Tx) RouteOf(job *Job) (string, error) {
	route, err := single[string](tx, "SELECT route FROM jobs WHERE id = ?", job.ID)
	return cmp.Or(route, job.Route), err
}

// ConversationOf returns the conversation that a job goes to, or "" before its route's first turn.
func (s *Store) ConversationOf(job *Job) (string, error) {
	return single[string](s.db, "SELECT c.id FROM conversations c JOIN jobs j USING (route) WHERE j.id = ?", job.ID)
}

// SetConversation records a route's conversation.
func (tx *Tx) SetConversation(route, id string) error {
	return tx.run("INSERT OR REPLACE INTO conversations VALUES (?, ?)", route, id)
}

// ReleaseConversation takes an id from whichever route has it. A local agent store gives the id of a deleted conversation out again.
func (tx *Tx) ReleaseConversation(id string) error {
	return tx.run("DELETE FROM conversations WHERE id = ?", id)
}

// ForgetConversation makes the route start afresh. What it is owed goes to the new conversation.
func (tx *Tx) ForgetConversation(route string) error {
	if err := tx.run("UPDATE jobs SET message_id = '' WHERE route = ?", route); err != nil {
		return err
	}
	return tx.run("DELETE FROM conversations WHERE route = ?", route)
}

// MoveRoute gives a route's conversation and jobs a new name. It does
// nothing while the new name is still owed jobs for a conversation of its own.
func (tx *Tx) MoveRoute(from, to string) error {
	if busy, err := single[bool](tx, "SELECT 1 FROM jobs WHERE route = ? LIMIT 1", to); busy || err != nil {
		return err
	}
	if err := tx.run("UPDATE jobs SET route = ? WHERE route = ?", to, from); err != nil {
		return err
	}
	return tx.run("UPDATE OR REPLACE conversations SET route = ? WHERE route = ?", to, from)
}

// Agent identifies the agent and backend that the conversations belong to.
func (s *Store) Agent() (string, error) { return s.Setting(agentKey) }

// BindAgent records whose conversations these are, and forgets those of any other agent or backend.
func (tx *Tx) BindAgent(agent string) error {
	if bound, err := tx.Setting(agentKey); err != nil || bound == agent {
		return err
	}
	if err := tx.run("DELETE FROM conversations; UPDATE jobs SET message_id = ''"); err != nil {
		return err
	}
	return tx.SetSetting(agentKey, agent)
}

// AgentKey is the value that BindAgent takes.
func AgentKey(backendKey, agentID string) string { return backendKey + " " + agentID }
