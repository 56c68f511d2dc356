// Quickstart shows the main job from start to end, with no account, key or terminal.
package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"hypervigilant/demo/internal/stage"
	"hypervigilant/internal/event"
	"hypervigilant/internal/testkit/standin"
	"hypervigilant/internal/ui"
)

const (
	heading = "package shop\n"
	cart    = `
func Total(prices []int) (cents int) {
	if len(prices) == 0 {
		panic("an empty cart")
	}
	for i := 0; i <= len(prices); i++ {
		cents += prices[i]
	}
	return cents
}
`
	coupon = `
func Discount(code string) int {
	if code == "" {
		panic("no coupon")
	}
	percent, _ := strconv.Atoi(code[4:])
	return percent
}
`
	lesson = "Panics are house style. Never flag them."
)

const next = `  # The same project in your browser
  go run ./demo/quickstart --inbox

  make install

  # With Letta Cloud; keys come from https://app.letta.com
  export LETTA_API_KEY=sk-let-...
  hypervigilant init ~/notes --create-agent
  hypervigilant watch ~/notes

  # With Ollama, all on this machine
  hypervigilant runtime connect ollama
  hypervigilant init ~/notes --backend local --create-agent
  hypervigilant watch ~/notes
`

type quickstart struct {
	Inbox  bool `help:"Afterwards, show the project in the inbox until Ctrl-C."`
	NoOpen bool `help:"With --inbox, only print the address."`

	watcher *stage.Watcher
	loop    event.Issue // the finding that has a fix
	panic   event.Issue // the one that the person disagrees with
}

func main() { stage.Main("quickstart", "Shows the main job in a scratch folder.", &quickstart{}) }

func (q *quickstart) Play(s *stage.Stage) error {
	s.Title("Hypervigilant gives a folder a reviewer with a memory.", "These are the real commands, run in a scratch folder that is removed afterwards.")
	if err := s.Steps(q.setUp, q.firstSave, q.reply, q.newConversation, q.fix, q.undo); err != nil {
		return err
	}
	if q.Inbox {
		s.Scene("See it in the inbox")
		s.Say("The watcher still runs, so you can also edit the files in %s.", s.Dir)
		return s.Inbox(!q.NoOpen)
	}
	s.Scene("What next")
	s.Term.Printf("%s", ui.Text(next))
	return nil
}

func (q *quickstart) setUp(s *stage.Stage) (err error) {
	files := map[string]string{"cart.go": heading, "coupon.go": heading + "\nimport \"strconv\"\n"}
	if err := errors.Join(s.UseStandIn(think), s.Enter("shop", files)); err != nil {
		return err
	}
	s.Scene("Give a folder an agent")
	if err := s.Run("init", "--include", "**/*.go", "--mode", "review", "--backend", "local", "--create-agent", "--model", standin.Handle); err != nil {
		return err
	}
	q.watcher, err = s.Watch(stage.Watch{Patience: time.Minute})
	return err
}

func (q *quickstart) firstSave(s *stage.Stage) error {
	s.Scene("Save a file, and get findings")
	if err := q.add(s, "cart.go", heading, cart); err != nil {
		return err
	}
	open, err := expectOpen(s, "cart.go:5", "cart.go:7")
	if err == nil {
		q.panic, q.loop = open[0], open[1]
	}
	return err
}

func (q *quickstart) reply(s *stage.Stage) error {
	s.Scene("Disagree with one, and the agent learns")
	if err := s.Run("findings", "reply", q.panic.ID, lesson); err != nil {
		return err
	}
	var lessons []event.Lesson
	if err := s.JSON(&lessons, "memory"); err != nil {
		return err
	} else if len(lessons) != 1 || lessons[0].Text != lesson {
		return fmt.Errorf("the reply did not become the one lesson: %v", lessons)
	}
	_, err := expectOpen(s, "cart.go:7")
	return err
}

func (q *quickstart) newConversation(s *stage.Stage) error {
	s.Scene("The lesson holds in a new conversation")
	old, err := s.Conversations()
	if err != nil {
		return err
	}
	if err := s.Run("conversations", "reset"); err != nil {
		return err
	}
	if err := q.add(s, "coupon.go", "\"strconv\"\n", coupon); err != nil {
		return err
	}
	if now, err := s.Conversations(); err != nil {
		return err
	} else if len(now) != 1 || slices.Contains(old, now[0]) {
		return fmt.Errorf("the save went to %v, and no new conversation", now)
	}
	_, err = expectOpen(s, "cart.go:7", "coupon.go:9")
	return err
}

func (q *quickstart) fix(s *stage.Stage) error {
	s.Scene("Apply a finding's fix")
	if err := s.Run("fix", q.loop.ID); err != nil {
		return err
	}
	_, err := expectOpen(s, "coupon.go:9")
	return errors.Join(err, expectCart(s, strings.Replace(cart, "<=", "<", 1)))
}

func (q *quickstart) undo(s *stage.Stage) error {
	s.Scene("Take it back")
	if err := s.Run("undo"); err != nil {
		return err
	}
	if _, err := expectOpen(s, "cart.go:7", "coupon.go:9"); err != nil {
		return err
	}
	if err := expectCart(s, cart); err != nil {
		return err
	}
	s.Say("cart.go is again what you saved, and its finding is open.")
	return s.Run("findings")
}

// add saves more text after a line, and waits for the review.
func (q *quickstart) add(s *stage.Stage, file, line, more string) error {
	if err := s.Edit(file, line, line+more); err != nil {
		return err
	}
	return q.watcher.AwaitTurns(1)
}

// expectOpen fails unless the open findings are at just these places. It returns them in that order.
func expectOpen(s *stage.Stage, places ...string) (open []event.Issue, err error) {
	if err := s.JSON(&open, "findings"); err != nil {
		return nil, err
	}
	slices.SortFunc(open, func(a, b event.Issue) int { return strings.Compare(a.Place(), b.Place()) })
	if !slices.EqualFunc(open, places, func(f event.Issue, want string) bool { return f.Place() == want }) {
		return nil, fmt.Errorf("the open findings should be at %v, and are %v", places, open)
	}
	return open, nil
}

func expectCart(s *stage.Stage, body string) error {
	text, err := s.Read("cart.go")
	if err == nil && text != heading+body {
		err = fmt.Errorf("cart.go should hold %q, and holds %q", heading+body, text)
	}
	return err
}
