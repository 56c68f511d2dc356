package review

import (
	"fmt"

	"hypervigilant/internal/change"
	"hypervigilant/internal/diff"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/secret"
	"hypervigilant/internal/store"
)

// MaxTurns is how many turns one review may take in one conversation.
const MaxTurns = 20

const narrow = "Review a shorter range, or leave generated files out with exclude."

// plan cuts the changes of one route into messages that each show their whole patch.
func (r *Review) plan(whole store.Job) (jobs []store.Job, err error) {
	packer := packer{secrets: r.Secrets, budget: r.Budget()}
	for _, c := range whole.Changes {
		if err := packer.add(c); err != nil {
			return nil, err
		}
	}
	note := r.subject.note(r.Secrets)
	for i, changes := range packer.turns {
		job := whole
		job.Changes, job.Note = changes, note
		if len(packer.turns) > 1 {
			job.Note = fmt.Sprintf("Part %d of %d; a long file goes on in the next part.\n%s", i+1, len(packer.turns), note)
		}
		jobs = append(jobs, job)
	}
	return jobs, nil
}

// A packer fills one route's turns in order.
type packer struct {
	secrets *secret.Filter
	budget  int
	turns   [][]change.Change
	free    int // in the last turn
}

// add fails rather than leave a line to the Diff tool, which the model need not call.
func (p *packer) add(c change.Change) error {
	if size := p.size(c); size <= p.budget {
		return p.put(c, size)
	}
	// The margin is for the header, the context and any masks.
	for step := range diff.Split(c, p.budget*3/4, p.secrets.Mask) {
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

func (p *packer) size(c change.Change) int { return len(diff.Patch(c, p.secrets.Mask).Text) }

// put keeps the steps of one file apart, as a path stands in a message once.
func (p *packer) put(c change.Change, size int) error {
	last := len(p.turns) - 1
	if last < 0 || size > p.free || p.turns[last][len(p.turns[last])-1].Path == c.Path {
		p.turns, p.free, last = append(p.turns, nil), p.budget, last+1
	}
	p.turns[last], p.free = append(p.turns[last], c), p.free-size
	if len(p.turns) > MaxTurns {
		return problem.New(narrow, "the range is too large: it needs more than %d turns of %d bytes", MaxTurns, p.budget)
	}
	return nil
}
