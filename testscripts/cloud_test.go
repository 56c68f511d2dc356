package testscripts

import (
	"fmt"
	"slices"
)

func init() { commands["cloud"] = cloud }

// cloudEntries has a conversation's id for each of its summaries, or each request that joined an earlier run.
func (w *world) cloudEntries(what string) (entries []string) {
	w.need(w.backend == "cloud", "only the Cloud stand-in counts "+what)
	for _, c := range suite.cloud.Conversations() {
		if c.AgentID == w.Getenv("AGENT") {
			entries = append(entries, slices.Repeat([]string{c.ID}, map[string]int{"summaries": c.Summaries, "joins": c.Joined}[what])...)
		}
	}
	return entries
}

// cloud works on $AGENT in the Cloud stand-in.
func cloud(w *world, neg bool, args []string) {
	const usage = "cloud tagged TAG | untouched | refuse STATUS | pass, after backend cloud"
	w.need(!neg && len(args) > 0 && w.backend == "cloud", usage)
	agent := w.Getenv("AGENT")
	switch fmt.Sprint(args[0], "/", len(args)-1) {
	case "tagged/1":
		agent = suite.cloud.CreateAgent("script", args[1])
		suite.agents.Store(agent, w)
		w.Setenv("AGENT", agent)
	case "untouched/0":
		if touched := suite.cloud.Touched(agent); len(touched) > 0 {
			w.Fatalf("the agent was touched: %q", touched)
		}
	case "refuse/1":
		suite.cloud.Refuse(agent, w.number(args[1]))
	case "pass/0":
		suite.cloud.Refuse(agent, 0)
	default:
		w.need(false, usage)
	}
}
