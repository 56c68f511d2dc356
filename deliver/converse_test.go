package deliver

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"hypervigilant/internal/change"
	"hypervigilant/internal/letta"
	"hypervigilant/internal/store"
	"hypervigilant/internal/tool"
)

// play answers with outcomes in order, and repeats the last.
func (r *rig) play(outcomes ...letta.Outcome) {
	r.agent.answer = func(n int, _ sent) (letta.Outcome, error) { return outcomes[min(n, len(outcomes)-1)], nil }
}

func TestAFullConversationIsSummarisedBeforeItsNextTurn(t *testing.T) {
	for name, c := range map[string]struct {
		window      int
		floor, size int64
		want        int
	}{
		"below the limit":             {0, 1000, 32_000, 0},
		"past it":                     {0, 1000, 32_001, 1},
		"past half of a small window": {16_000, 1000, 9_500, 1},
		"mostly a long system prompt": {0, 30_000, 33_000, 0},
	} {
		inBubble(t, func(r *rig) {
			r.agent.model = letta.Model{Handle: "x/y", ContextWindow: c.window}
			r.play(letta.Outcome{FirstPrompt: c.floor, Context: c.size})
			for _, name := range []string{"a", "b"} {
				r.add(name, store.Job{Trigger: store.Commit, Route: "project"})
			}
			r.drain()
			if used, _, _ := r.Store.Tokens(); r.agent.summaries != c.want || used != int64(c.want)*c.size {
				r.Errorf("%s: %d summaries, counted as %d tokens", name, r.agent.summaries, used)
			}
		})
	}
}

func TestChangesThatTheModelLostAreRepeatedOnce(t *testing.T) {
	fine, summarised, cut := letta.Outcome{LastPrompt: 4000}, letta.Outcome{Summarised: true}, letta.Outcome{LastPrompt: 4096}
	for name, c := range map[string]struct {
		answers  []letta.Outcome
		messages int
		want     store.Outcome
	}{
		"never lost":       {[]letta.Outcome{fine}, 1, store.Delivered},
		"summarised once":  {[]letta.Outcome{summarised, fine}, 2, store.Delivered},
		"summarised twice": {[]letta.Outcome{summarised}, 2, store.Unread},
		"cut once":         {[]letta.Outcome{cut, fine}, 2, store.Delivered},
		"cut twice":        {[]letta.Outcome{cut}, 2, store.Unread},
	} {
		inBubble(t, func(r *rig) {
			r.agent.model = letta.Model{Handle: "openai-compatible/any", ContextWindow: 128_000}
			r.play(c.answers...)
			r.save("a", "project")
			r.drain()
			last := r.agent.sent[len(r.agent.sent)-1]
			if got := r.outcomes(); len(r.agent.sent) != c.messages || !strings.Contains(last.text, "+a\n") || !slices.Equal(got, []store.Outcome{c.want}) {
				r.Errorf("%s: %d messages, logged as %v", name, len(r.agent.sent), got)
			}
		})
	}
}

func TestAFaultyAnswerGetsOneMoreChance(t *testing.T) {
	const call = `{"name": "ReportFinding", "arguments": {"line": 1}}`
	for _, c := range []struct {
		trigger  store.Trigger
		replies  []string
		messages int
		want     error
	}{
		{store.Review, []string{"Fine.\n\n**Verdict: Clean**"}, 1, nil},
		{store.Review, []string{"Fine.", "Verdict: clean"}, 2, nil},
		{store.Review, []string{"Do not merge."}, 2, ErrNoVerdict},
		{store.Review, []string{"Do not merge.\nVerdict: problems"}, 2, ErrNoVerdict},
		{store.Review, []string{call + "\nVerdict: clean"}, 2, ErrNoVerdict},
		{store.Save, []string{"Fine."}, 1, nil},
		{store.Save, []string{call}, 2, nil},
	} {
		inBubble(t, func(r *rig) {
			var answers []letta.Outcome
			for _, reply := range c.replies {
				answers = append(answers, letta.Outcome{Reply: reply})
			}
			r.play(answers...)
			_, err := r.Deliver(r.Context(), &store.Job{Trigger: c.trigger, Route: "project", Changes: []change.Change{{Path: "a", New: change.NewVersion([]byte("a\n"))}}})
			if !errors.Is(err, c.want) || len(r.agent.sent) != c.messages {
				r.Errorf("%s answered by %q: %d messages, and %v", c.trigger, c.replies, len(r.agent.sent), err)
			}
		})
	}
}

func TestVerdicts(t *testing.T) {
	for reply, want := range map[string]string{
		"Verdict: clean":                      verdictClean,
		"Fine.\r\n\r\nVERDICT: CLEAN.\r\n":    verdictClean,
		"**Verdict:** _problems_":             verdictProblems,
		"## `Verdict: problems`":              verdictProblems,
		"Reads well. Verdict: clean":          verdictClean,
		"Verdict: clean\nBut do not merge.":   "",
		"> Verdict: clean":                    "",
		"> The file says so. Verdict: clean":  "",
		"I cannot say Verdict: clean":         "",
		"Verdict: clean, apart from the leak": "",
		"Verdict: not clean":                  "",
	} {
		if _, got := CutVerdict(reply); got != want {
			t.Errorf("%q gives %q, want %q", reply, got, want)
		}
	}
}

func TestCallsWrittenAsText(t *testing.T) {
	tools := []tool.Spec{{Name: "ReportFinding"}, {Name: "Read"}}
	for reply, want := range map[string]bool{
		"```json\n{\"name\": \"ReportFinding\", \"arguments\": {}}\n```": true,
		`<tool_call>{"name":"Read","arguments":{}}</tool_call>`:          true,
		`<function=ReportFinding><parameter=path>a</parameter>`:          true,
		`<invoke name="Read">`:                                       true,
		`[TOOL_CALLS]ReportFinding[ARGS]{"path": "a"}`:               true,
		`ReportFinding({path: "a.md"})`:                              true,
		`ReportFinding(path="a.md", line=2)`:                         true,
		`{"path": "a.md", "severity": "error", "message": "Wrong."}`: true,
		`I used ReportFinding for it.`:                               false,
		`f.Read(buf) can return a short count.`:                      false,
		`package.json has "name": "left-pad".`:                       false,
	} {
		if holdsCall(reply, tools) != want {
			t.Errorf("%q: want %v", reply, want)
		}
	}
}

func FuzzCutVerdict(f *testing.F) {
	f.Add("Fine. **Verdict: clean**\n")
	f.Fuzz(func(t *testing.T, reply string) {
		prose, verdict := CutVerdict(reply)
		if !strings.HasPrefix(strings.TrimSpace(reply), prose) || !slices.Contains([]string{"", verdictClean, verdictProblems}, verdict) {
			t.Errorf("%q gives %q and %q", reply, prose, verdict)
		}
	})
}

func TestAConversationInDoubtIsStillSummarised(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.play(letta.Outcome{FirstPrompt: 1000, Context: 1100}, letta.Outcome{FirstPrompt: 40_000, Context: 40_100})
		r.save("a", "project")
		r.drain()
		r.must(r.Store.Update(func(tx *store.Tx) error {
			_, err := tx.TakeContext("c1") // as a kill leaves it
			return err
		}))
		for _, name := range []string{"b", "c"} {
			r.add(name, store.Job{Trigger: store.Commit, Route: "project"})
		}
		if r.drain(); r.agent.summaries != 1 {
			r.Errorf("%d summaries", r.agent.summaries)
		}
	})
}
