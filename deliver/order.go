package deliver

import (
	"cmp"
	"slices"
	"time"

	"hypervigilant/internal/store"
)

// backlogAge is how long a job waits before newer work may pass it.
const backlogAge = time.Minute

// The priorities, from the most urgent.
const (
	ownMessage = iota
	newWork
	backlog
	failing
)

func priority(job *store.Job) int {
	if job.Trigger == store.Message {
		return ownMessage
	}
	if job.Backlog || job.Trigger == store.Scan || time.Since(job.Created) > backlogAge {
		return backlog
	}
	return newWork
}

// firstOfEachRoute returns the job that each route is to get next, the most urgent first.
// Those that have failed come last, so that they hold up no others.
func firstOfEachRoute(jobs []store.Job, hasFailed func(*store.Job) bool) []*store.Job {
	byRoute := map[string][]*store.Job{}
	for i := range jobs {
		byRoute[jobs[i].Route] = append(byRoute[jobs[i].Route], &jobs[i])
	}
	rank := func(job *store.Job) int {
		if hasFailed(job) && job.Trigger != store.Message {
			return failing
		}
		return priority(job)
	}
	var firsts []*store.Job
	for _, owed := range byRoute {
		firsts = append(firsts, firstOf(owed))
	}
	slices.SortFunc(firsts, func(a, b *store.Job) int { return cmp.Or(rank(a)-rank(b), cmp.Compare(a.ID, b.ID)) })
	return firsts
}

// firstOf takes one route's jobs, oldest first. They go in that order, except that a person's message goes
// first, and new work passes a backlog of commits. A commit never passes one of its own branch, on whose
// text its patch builds.
func firstOf(owed []*store.Job) *store.Job {
	// Someone who is waiting for an answer goes ahead of a message that was left behind.
	for _, isUrgent := range []func(*store.Job) bool{
		func(job *store.Job) bool { return job.Ours || job.Reserved },
		func(job *store.Job) bool { return job.Trigger == store.Message },
	} {
		if i := slices.IndexFunc(owed, isUrgent); i >= 0 {
			return owed[i]
		}
	}
	// The conversation may hold this one's message already, and the next attempt refers to it.
	if i := slices.IndexFunc(owed, func(job *store.Job) bool { return job.MessageID != "" }); i >= 0 {
		return owed[i]
	}
	behind := map[string]bool{} // the branches that have a backlog
	for _, job := range owed {
		if job.Trigger != store.Commit || priority(job) == newWork && !behind[job.Branch] {
			return job
		}
		behind[job.Branch] = true
	}
	return owed[0]
}
