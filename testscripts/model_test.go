package testscripts

import (
	"flag"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"hypervigilant/internal/testkit/standin"
)

func init() { commands["model"] = queueStep }

// brain is a script's share of the scripted model.
type brain struct {
	mu       sync.Mutex
	rules    []rule
	held     chan struct{}
	requests []standin.Request
	turns    int // answered to their end
}

type rule struct {
	step   standin.Step
	match  *regexp.Regexp
	always bool // for the first step of every turn
	loop   bool // for every step
}

// answer is the suite's script: it hands a request to the world that owns the agent.
func answer(r standin.Request) standin.Step {
	if w := ownerOf(r.Agent); w != nil {
		return w.brain.answer(r)
	}
	return standin.OK(r)
}

// ownerOf also finds an agent that a script made with `init --create-agent`, by its configuration.
func ownerOf(agent string) (owner *world) {
	if w, ok := suite.agents.Load(agent); ok {
		return w.(*world)
	}
	if agent == "" {
		return nil
	}
	suite.worlds.Range(func(_, value any) bool {
		w := value.(*world)
		top, _ := filepath.Glob(filepath.Join(w.work, "*.toml"))
		below, _ := filepath.Glob(filepath.Join(w.work, "*", "*.toml"))
		for _, file := range append(top, below...) {
			if text, _ := os.ReadFile(file); strings.Contains(string(text), agent) {
				owner = w
				suite.agents.Store(agent, w)
			}
		}
		return owner == nil
	})
	return owner
}

func (b *brain) answer(r standin.Request) standin.Step {
	b.mu.Lock()
	defer b.mu.Unlock()
	if step, ok := standin.Trial(r); ok {
		// The trial of init and doctor is not recorded, and takes only an answer that names its tool.
		for _, rule := range b.rules {
			if rule.match.String() == "(?m)Ready" {
				return rule.step
			}
		}
		return step
	}
	b.requests = append(b.requests, r)
	step := b.pick(r)
	if len(step.Calls) == 0 && step.Status == 0 && !step.Cut {
		b.turns++
	}
	return step
}

// pick prefers a queued step to a standing one.
func (b *brain) pick(r standin.Request) standin.Step {
	for i, rule := range b.rules {
		if !rule.always && !rule.loop && rule.match.MatchString(r.Prompt()) {
			b.rules = slices.Delete(b.rules, i, i+1)
			return rule.step
		}
	}
	for _, rule := range slices.Backward(b.rules) {
		if (rule.loop || rule.always && len(r.Results()) == 0) && rule.match.MatchString(r.Prompt()) {
			return rule.step
		}
	}
	return standin.OK(r)
}

func (b *brain) release() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.held != nil {
		close(b.held)
		b.held = nil
	}
}

func (b *brain) seen() (requests []standin.Request, turns int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.requests), b.turns
}

func queueStep(w *world, neg bool, args []string) {
	var r rule
	var match string
	var hold bool
	var tokens int
	args = w.options(args, func(f *flag.FlagSet) {
		f.StringVar(&match, "match", "", "")
		f.BoolVar(&r.always, "always", false, "")
		f.BoolVar(&r.loop, "loop", false, "")
		f.IntVar(&tokens, "tokens", 0, "")
		f.BoolVar(&hold, "hold", false, "")
	})
	w.need(!neg && len(args) > 0, "model [-match RE] [-always|-loop] [-hold] STEP")
	b := &w.brain
	if args[0] == "release" {
		b.release()
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	switch args[0] {
	case "reset":
		b.rules = nil
	case "forget":
		b.requests, b.turns = nil, 0
	default:
		r.match, r.step = w.pattern(match), w.parseStep(args[0], args[1:])
		r.step.Tokens = tokens
		if hold || args[0] == "hang" {
			if b.held == nil {
				b.held = make(chan struct{})
			}
			r.step.Hold = b.held
		}
		b.rules = append(b.rules, r)
	}
}

func (w *world) parseStep(kind string, args []string) (step standin.Step) {
	switch kind {
	case "say", "cut":
		step.Text, step.Cut = strings.Join(args, " "), kind == "cut"
		if name, ok := strings.CutPrefix(step.Text, "@"); ok {
			step.Text = w.ReadFile(name)
		}
	case "call":
		w.need(len(args) > 0 && len(args)%2 == 0, "model call TOOL JSON [TOOL JSON]...")
		for pair := range slices.Chunk(args, 2) {
			step.Calls = append(step.Calls, standin.Call{Name: pair[0], Arguments: pair[1]})
		}
	case "fail":
		w.need(len(args) > 0, "model fail CODE [MESSAGE]")
		// The server retries for half a minute on the usual wording of 429 and 5xx, and not on this.
		step = standin.Fail(w.number(args[0]), "scripted failure")
		if len(args) > 1 {
			step.Text = strings.Join(args[1:], " ")
		}
		w.need(step.Status >= http.StatusBadRequest, "model fail CODE [MESSAGE]")
	case "hang":
		step.Text = "ok"
	case "empty":
	default:
		w.Fatalf("unknown step %q", kind)
	}
	return step
}
