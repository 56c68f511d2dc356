package ui

import (
	"cmp"
	"context"
	"strconv"
	"strings"
	"time"

	"hypervigilant/internal/clock"
	"hypervigilant/internal/tool"
)

// bell calls a person who has turned to another window.
const bell = "\a"

// Ask shows a request and its patch, and waits for a decision. Only what is
// typed after the patch is on the screen counts, and Enter alone decides nothing.
func (t *Terminal) Ask(ctx context.Context, question, patch string) (answer tool.Answer, err error) {
	err = t.converse(ctx, func() error {
		t.say(t.err.patch(patch) + t.err.sprintf("%s\n", Bold(question)) + bell)
		t.mu.Lock()
		t.asked = patch
		t.mu.Unlock()
		if err := t.input.discard(); err != nil {
			return err
		}
		line, err := t.prompt(ctx, "[y]es, [n]o, no with a [r]eason, [a]ll of this turn:", func(line string) bool {
			var ok bool
			answer, ok = parseAnswer(line)
			return ok
		})
		if err == nil && (strings.EqualFold(line, "r") || strings.EqualFold(line, "reason")) {
			answer.Reason, err = t.prompt(ctx, "Reason:", anything)
		}
		return err
	})
	return answer, err
}

// parseAnswer also takes a reason on the same line, as in "no, keep the title".
// Words after a yes may be a condition that nobody would pass on, so they are no answer.
func parseAnswer(line string) (tool.Answer, bool) {
	word, rest, _ := strings.Cut(line, " ")
	switch strings.ToLower(strings.TrimRight(word, ",:.")) {
	case "y", "yes":
		return tool.Answer{Yes: rest == ""}, rest == ""
	case "a", "all":
		return tool.Answer{Yes: rest == "", All: rest == ""}, rest == ""
	case "n", "no", "r", "reason":
		return tool.Answer{Reason: strings.TrimSpace(rest)}, true
	}
	return tool.Answer{}, false
}

// Confirm asks for yes or no; Enter gives the preset.
func (t *Terminal) Confirm(ctx context.Context, question string, preset bool) (yes bool, err error) {
	hint := " [y/N]"
	if preset {
		hint = " [Y/n]"
	}
	meanings := map[string]bool{"": preset, "y": true, "yes": true, "n": false, "no": false}
	err = t.converse(ctx, func() error {
		_, err := t.prompt(ctx, question+hint, func(line string) (ok bool) {
			yes, ok = meanings[strings.ToLower(line)]
			return ok
		})
		return err
	})
	return yes, err
}

// Line asks for text; Enter gives the preset, or asks again when there is none.
func (t *Terminal) Line(ctx context.Context, question, preset string) (line string, err error) {
	if preset != "" {
		question += " [" + preset + "]"
	}
	err = t.converse(ctx, func() error {
		line, err = t.prompt(ctx, question+":", func(line string) bool { return line != "" || preset != "" })
		return err
	})
	return cmp.Or(line, preset), err
}

// Choose asks for one of choices and returns its index; Enter gives the first.
func (t *Terminal) Choose(ctx context.Context, question string, choices []string) (index int, err error) {
	menu := t.err.sprintf("%s\n", Bold(question))
	for i, choice := range choices {
		menu += t.err.sprintf("  %d) %s\n", i+1, choice)
	}
	err = t.converse(ctx, func() error {
		t.say(menu)
		_, err := t.prompt(ctx, "Number [1]:", func(line string) bool {
			number, err := strconv.Atoi(cmp.Or(line, "1"))
			index = number - 1
			return err == nil && 1 <= number && number <= len(choices)
		})
		return err
	})
	return index, err
}

// converse gives talk the screen and the keyboard, and then prints what came meanwhile.
func (t *Terminal) converse(ctx context.Context, talk func() error) error {
	if !t.Interactive() {
		return ErrNoAnswer
	}
	select {
	case t.input.keyboard <- struct{}{}:
		defer func() { <-t.input.keyboard }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if err := t.awaitForeground(ctx); err != nil {
		return err
	}
	t.printReplies()
	t.mu.Lock()
	t.setProgress("")
	t.endReply()
	t.asking = true
	t.mu.Unlock()
	defer func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.asking = false
		t.release()
	}()
	return talk()
}

// awaitForeground keeps a background job from asking, for which the system would stop the whole program.
func (t *Terminal) awaitForeground(ctx context.Context) (err error) {
	if isBackground(t.input.file) {
		t.Notef("A question waits for you; `fg` shows it.")
	}
	for err == nil && isBackground(t.input.file) {
		err = clock.Sleep(ctx, time.Now().Add(readPause), nil)
	}
	return err
}

// prompt repeats a question until accept likes the answer.
func (t *Terminal) prompt(ctx context.Context, question string, accept func(string) bool) (string, error) {
	for {
		answer := t.input.expect()
		t.say(t.err.sprintf("%s ", question))
		line, err := t.input.await(ctx, answer)
		if err != nil {
			t.say("\n")
			return "", err
		}
		if accept(line) {
			return line, nil
		}
	}
}

func anything(string) bool { return true }

func (t *Terminal) say(text string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.write(t.err, text)
}
