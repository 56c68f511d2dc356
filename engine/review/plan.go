package review

import (
	"hypervigilant/deliver/prompt"
	"hypervigilant/internal/change"
	"hypervigilant/internal/diff"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/store"
)

// maxTurns is how many turns one review may take in one conversation.
const maxTurns = 20

const narrow = "Review a shorter range, or leave generated files out with exclude."

// plan cuts the changes of one route into messages that each show their whole patch.
// It leaves room for the context around the patches, unless the range is too large for that.
func (r *Review) plan(whole store.Job) (jobs []store.Job, err error) {
	turns, err := r.pack(whole.Changes, true)
	if err != nil {
		turns, err = r.pack(whole.Changes, false)
	}
	for i, changes := range turns {
		job := whole
		job.Changes, job.Part, job.Parts = changes, i+1, len(turns)
		jobs = append(jobs, job)
	}
	return jobs, err
}

func (r *Review) pack(changes []change.Change, withContext bool) ([][]change.Change, error) {
	p := packer{writer: r.writer, budget: r.Budget(), withContext: withContext}
	for _, c := range changes {
		if err := p.add(c); err != nil {
			return nil, err
		}
	}
	return p.turns, nil
}

// A packer fills one route's turns in order.
type packer struct {
	writer      *prompt.Writer
	budget      int
	withContext bool
	turns       [][]change.Change
	free        int // in the last turn
}

// add fails rather than leave a line to the Diff tool, which the model need not call.
func (p *packer) add(c change.Change) error {
	if size := p.size(c); size <= p.budget {
		return p.put(c, size)
	}
	// The margin is for the header, the context and any masks.
	for step := range p.writer.Split(c, p.budget*3/4) {
		size := p.size(step)
		if size > p.budget {
			return problem.New("Leave the file out with exclude, or raise max_batch_bytes if the model's window allows.",
				"%s has lines too long for a message of %d bytes", diff.Quote(c.Path), p.budget)
		}
		if err := p.put(step, size); err != nil {
			return err
		}
	}
	return nil
}

func (p *packer) size(c change.Change) int {
	tight, wide := p.writer.Size(c)
	if p.withContext && tight <= p.budget {
		return min(max(tight, wide), p.budget)
	}
	return tight
}

// put keeps the steps of one file apart, as a path stands in a message once.
func (p *packer) put(c change.Change, size int) error {
	last := len(p.turns) - 1
	if last < 0 || size > p.free || p.turns[last][len(p.turns[last])-1].Path == c.Path {
		p.turns, p.free, last = append(p.turns, nil), p.budget, last+1
	}
	p.turns[last], p.free = append(p.turns[last], c), p.free-size
	if len(p.turns) > maxTurns {
		return problem.New(narrow, "the range is too large: it needs more than %d turns of %d bytes", maxTurns, p.budget)
	}
	return nil
}
