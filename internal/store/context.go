package store

import (
	"encoding/json"
	"errors"
	"time"
)

// maxContexts bounds the conversations that are kept track of. Any other is told everything again.
const maxContexts = 2000

// Context is what a conversation still holds of what it was sent, so that nothing is sent twice.
// The zero Context holds nothing: that is a new conversation, one that was summarised, or one in doubt.
type Context struct {
	Tokens int64 `json:"tokens,omitempty"` // its size after the last turn
	Floor  int64 `json:"floor,omitempty"`  // the part of that which no summary removes: the system prompt and the tools
	Empty  bool  `json:"empty,omitempty"`  // it is known to hold nothing else, so the next turn shows the floor

	Message string `json:"message,omitempty"` // the id of the last job's message

	Told map[string]string `json:"told,omitempty"` // the parts of the brief, by name, with a hash of each
	Seen map[string]string `json:"seen,omitempty"` // the files that it was shown, by path, with the version
}

// TakeContext returns a conversation's context and forgets it, so that a turn which is killed leaves it in doubt.
func (tx *Tx) TakeContext(conversation string) (c Context, err error) {
	text, err := single[[]byte](tx, "SELECT context FROM contexts WHERE conversation = ? AND used != 0", conversation)
	if err != nil || text == nil {
		return c, err
	}
	err = json.Unmarshal(text, &c)
	return c, errors.Join(err, tx.run("UPDATE contexts SET used = 0 WHERE conversation = ?", conversation))
}

// PutContext records a conversation's context after a turn.
func (tx *Tx) PutContext(conversation string, c Context) error {
	text, err := json.Marshal(c)
	if err != nil {
		return err
	}
	err = tx.run("INSERT INTO contexts VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET used = ?2, context = ?3", conversation, time.Now().UnixMilli(), string(text))
	if err != nil || !c.Empty { // only a new conversation adds a row
		return err
	}
	return tx.run("DELETE FROM contexts WHERE rowid IN (SELECT rowid FROM contexts ORDER BY used DESC LIMIT -1 OFFSET ?)", maxContexts)
}
