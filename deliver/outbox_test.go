package deliver

import (
	"fmt"
	"testing"
	"time"

	"hypervigilant/internal/letta"
	"hypervigilant/internal/store"
)

func TestRoutesGoSideBySideUpToTheLimit(t *testing.T) {
	for _, c := range []struct {
		model      string
		limit      int
		most, took int
	}{{"openai/x", 0, 4, 4}, {"ollama/x", 0, 1, 16}, {"lmstudio/x", 0, 1, 16}, {"ollama/x", 8, 8, 2}} {
		inBubble(t, func(r *rig) {
			r.agent.model.Handle, r.Limits.ParallelTurns = c.model, c.limit
			for i := range 8 {
				r.save("a", fmt.Sprint("file:", i))
			}
			r.drain()
			if took := time.Since(r.agent.began); r.agent.most != c.most || took != time.Duration(c.took)*time.Second {
				r.Errorf("%s with a limit of %d: %d at once, done after %s", c.model, c.limit, r.agent.most, took)
			}
		})
	}
}

func TestSavesDuringATurnMergeIntoTheNextOne(t *testing.T) {
	inBubble(t, func(r *rig) {
		o := r.outbox(Patience{})
		r.save("a", "project")
		o.runFor(time.Second)
		r.save("b", "project")
		r.save("c", "project")
		o.runFor(time.Hour)
		r.want("0s a", "2s b+c")
	})
}

func TestAStuckTurnHoldsUpOnlyItsRoute(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.Limits.ParallelTurns = 2
		r.agent.answer = func(_ int, m sent) (letta.Outcome, error) {
			if m.job.Changes[0].Path == "stuck" {
				return okAfter(15 * time.Second), nil
			}
			return okAfter(time.Second), nil
		}
		r.add("stuck", store.Job{Trigger: store.Commit, Route: "one"})
		r.add("behind", store.Job{Trigger: store.Commit, Route: "one"})
		r.save("b", "two")
		r.save("c", "three")
		r.drain()
		r.want("0s b", "0s stuck", "1s c", "15s behind")
	})
}

func TestAMessageGoesFirstAndABacklogLast(t *testing.T) {
	for _, route := range []func(string) string{func(string) string { return "project" }, func(own string) string { return own }} {
		inBubble(t, func(r *rig) {
			r.Limits.ParallelTurns = 1
			r.add("range", store.Job{Trigger: store.Commit, Route: route("1"), Branch: "old", Backlog: true})
			r.add("commit", store.Job{Trigger: store.Commit, Route: route("2"), Branch: "new"})
			r.save("save", route("3"))
			r.ask("question", route("4"), 0)
			r.drain()
			r.want("0s question", "2s commit", "4s save", "6s range")
		})
	}
}

func TestCommitsOfOneBranchKeepTheirOrder(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.add("waited", store.Job{Trigger: store.Commit, Route: "project", Branch: "main"})
		<-time.After(2 * time.Minute)
		r.add("next", store.Job{Trigger: store.Commit, Route: "project", Branch: "main"})
		r.save("save", "project")
		r.drain()
		r.want("2m0s save", "2m2s waited", "2m4s next")
	})
}

func TestJobsThatCannotShareAWorkspaceGoInOrder(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.spaces.oneCommit = true
		for _, name := range []string{"1a", "1b", "2c", "3d", "3e"} {
			r.add(name, store.Job{Trigger: store.Commit, Commit: name[:1], Route: name})
		}
		r.drain()
		r.want("0s 1a", "0s 1b", "2s 2c", "4s 3d", "4s 3e")
	})
}

func TestAnotherProcessKeepsItsRouteUntilItEnds(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.save("theirs", "project")
		other, err := r.Store.TakeSlot()
		r.must(err)
		_, err = other.Claim(func(jobs []store.Job) *store.Job { return &jobs[0] })
		r.must(err)
		r.save("later", "project")
		r.save("free", "file:free")
		o := r.outbox(Patience{})
		o.runFor(10 * time.Second)
		other.Close()
		o.runFor(time.Hour)
		r.want("0s free", "10s theirs", "12s later")
	})
}

func TestAMessageIsSentWhereItWasAsked(t *testing.T) {
	inBubble(t, func(r *rig) {
		watcher, asker := r.outbox(Patience{}), r.outbox(Brief)
		asker.KeepToOwn()
		r.save("save", "project")
		r.ask("question", "project", asker.Slot())
		watcher.runFor(10 * time.Second)
		r.want()
		asker.runFor(time.Hour)
		r.want("10s question")

		r.ask("left behind", "project", asker.Slot())
		asker.Close()
		watcher.runFor(time.Hour)
		r.want("10s question", "12s left behind", "14s save")
	})
}
