package ui

import (
	"context"
	"strings"
	"time"
)

const (
	// pasteGap is how closely the lines of one paste follow each other.
	pasteGap = 50 * time.Millisecond
	// readPause follows a read that failed, as it does in a background job.
	readPause = time.Second
	// maxTypedLine is a little under the 4,095 bytes past which Linux silently drops the rest of a line.
	maxTypedLine = 4000
)

// Listen calls heard with whatever the person types while no question is open, until ctx ends.
// Lines that are pasted together arrive together. Without a terminal it does nothing.
func (t *Terminal) Listen(ctx context.Context, heard func(text string)) {
	if !t.Interactive() {
		return
	}
	allowBackgroundReads()
	lines := make(chan string, 1024) // a paste must not keep an answer from being read
	t.input.listen(ctx, lines)
	go func() {
		for {
			text := gather(ctx, lines)
			if ctx.Err() != nil {
				return
			}
			if _, isAnswer := parseAnswer(text); isAnswer && !strings.ContainsAny(text, " \n") {
				t.Notef("No question is open, so %q was not sent.", text)
			} else if text != "" && t.isWhole(text) {
				heard(text)
			}
		}
	}()
}

// Message waits for the person's next message, which may be a paste of several lines.
func (t *Terminal) Message(ctx context.Context, prompt string) (string, error) {
	for {
		if text, err := t.paste(ctx, prompt); err != nil || t.isWhole(text) {
			return text, err
		}
	}
}

// isWhole tells the person of a message that the terminal may have cut.
func (t *Terminal) isWhole(text string) bool {
	for line := range strings.Lines(text) {
		if len(line) > maxTypedLine {
			t.Notef("That was not sent: a terminal cuts a line this long. Break it into lines, or pipe it to `hypervigilant ask`.")
			return false
		}
	}
	return true
}

func (t *Terminal) paste(ctx context.Context, prompt string) (text string, err error) {
	err = t.converse(ctx, func() error {
		text, err = t.prompt(ctx, prompt, func(line string) bool { return line != "" })
		for err == nil {
			soon, cancel := context.WithTimeout(ctx, pasteGap)
			line, more := t.input.await(soon, t.input.expect())
			if cancel(); more != nil {
				break
			}
			text += "\n" + line
		}
		return err
	})
	return strings.TrimSpace(text), err
}

// gather waits for a line, and joins it with those that follow at once.
func gather(ctx context.Context, lines <-chan string) string {
	var text strings.Builder
	for quiet := (<-chan time.Time)(nil); ; quiet = time.After(pasteGap) {
		select {
		case line := <-lines:
			text.WriteString(line + "\n")
		case <-quiet:
			return strings.TrimSpace(text.String())
		case <-ctx.Done():
			return ""
		}
	}
}
