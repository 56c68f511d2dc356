package letta

import (
	"context"
	"fmt"
	"time"

	"hypervigilant/internal/problem"
)

// Summarise has the model replace the conversation's history by a summary, and returns that.
// The time that it takes counts against the session's timeout.
func (s *Session) Summarise(ctx context.Context) (summary string, err error) {
	if err := s.awaitIdle(ctx); err != nil {
		return "", err
	}
	if limit := s.opts.Timeout; limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, limit, timedOut(limit))
		defer cancel()
		defer func(began time.Time) { s.opts.Timeout = max(limit-time.Since(began), time.Millisecond) }(time.Now())
	}
	// The server answers only when the model has finished, so the usual limit of a request does not apply.
	f, err := s.client.callWithin(ctx, nil, command{Type: "conversation_compact", ConversationID: s.scope.ConversationID,
		Body: body{Compaction: compactionSettings{Mode: "all"}}})
	if ctx.Err() != nil {
		// It cannot be aborted, and would swallow a later message when it ends.
		s.client.dropWhenIdle(fmt.Errorf("a summary was given up: %w", context.Cause(ctx)))
		return "", context.Cause(ctx)
	} else if err != nil {
		return "", err
	}
	return f.Compaction.Summary, nil
}

func timedOut(limit time.Duration) error {
	return problem.New("Raise limits.turn_timeout_ms if the model is only slow.", "%w after %s", ErrTimeout, limit.Round(time.Millisecond))
}
