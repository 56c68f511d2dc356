package notify

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"time"

	"golang.org/x/time/rate"

	"hypervigilant/internal/event"
	"hypervigilant/internal/process"
)

// The command runs up to commandBurst times at once, and then once each commandPause.
const (
	commandBurst   = 20
	commandPause   = time.Second
	commandTimeout = 30 * time.Second
	keptOutput     = 300
)

// commandOutlet runs line once for each event, which it gets only on its standard input.
func commandOutlet(line, dir string) *outlet {
	send := func(ctx context.Context, events []event.Event) error {
		text, err := json.Marshal(events[0])
		if err != nil {
			return err
		}
		ctx, cancel := context.WithTimeout(ctx, commandTimeout)
		defer cancel()
		dir := dir
		if _, err := os.Stat(dir); err != nil { // which may be the very thing to tell
			dir, _ = os.UserHomeDir()
		}
		var output lastBytes
		err = process.Shell{Line: line, Dir: dir, Input: bytes.NewReader(append(text, '\n')), Output: &output}.Run(ctx)
		switch said := bytes.TrimSpace(output); {
		case err != nil && ctx.Err() != nil:
			return fmt.Errorf("it was stopped after %s", commandTimeout)
		case err != nil && len(said) > 0:
			return fmt.Errorf("%w: %s", err, said)
		}
		return err
	}
	return &outlet{name: "notify.command", pace: rate.NewLimiter(rate.Every(commandPause), commandBurst), batch: 1, send: send}
}

// lastBytes keeps the end of what is written to it.
type lastBytes []byte

func (b *lastBytes) Write(data []byte) (int, error) {
	*b = append(*b, data...)
	*b = (*b)[max(0, len(*b)-keptOutput):]
	return len(data), nil
}
