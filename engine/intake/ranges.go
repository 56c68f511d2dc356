package intake

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"hypervigilant/gitwatch"
	"hypervigilant/internal/change"
	"hypervigilant/internal/diff"
	"hypervigilant/internal/store"
)

const (
	// maxSingleCommits is how many commits may wait on a branch and still get a turn each.
	maxSingleCommits = 10
	// maxRangeCommits keeps the list of a range's messages within what one turn can read.
	maxRangeCommits = 500
	// rangeNoteSize is shared by the messages of a range. Each keeps at least its subject.
	rangeNoteSize = 30_000
)

// gatherRanges joins the commits that wait on a branch into one job for each route, if there are many.
// It joins their patches and does not ask git for the range, which may hold commits that are not to be sent.
func gatherRanges(tx *store.Tx, branch string) error {
	jobs, err := tx.UnattemptedCommits(branch)
	if err != nil {
		return err
	}
	commits, waiting, byRoute := map[int64][]store.RangeCommit{}, map[string]bool{}, map[string][]store.Job{}
	for _, job := range jobs {
		if commits[job.ID], err = tx.CommitsOf(job); err != nil {
			return err
		}
		for _, c := range commits[job.ID] {
			waiting[c.Hash] = true
		}
		byRoute[job.Route] = append(byRoute[job.Route], job)
	}
	if len(waiting) <= maxSingleCommits {
		return nil
	}
	for _, route := range slices.Sorted(maps.Keys(byRoute)) {
		if err := gatherRoute(tx, byRoute[route], commits); err != nil {
			return err
		}
	}
	return nil
}

// gatherRoute begins another range wherever a patch does not continue the ones before it.
func gatherRoute(tx *store.Tx, jobs []store.Job, commits map[int64][]store.RangeCommit) error {
	r := newRange()
	for _, job := range jobs {
		changes, err := tx.Withdraw(job)
		if err != nil {
			return err
		}
		files := change.Halves(changes)
		if !r.takes(files) {
			if err := r.enqueue(tx); err != nil {
				return err
			}
			r = newRange()
		}
		r.add(job, commits[job.ID], files)
	}
	return r.enqueue(tx)
}

// commitRange is the net change of some commits.
type commitRange struct {
	last    store.Job
	commits []store.RangeCommit
	leftOut []change.Skip
	files   map[string]change.Change
	passed  map[string]bool // each version that a file has had in the range
	size    int
}

// stateOf is a short word for one version of a file, or for its absence.
func stateOf(path string, v *change.Version) string {
	if v != nil {
		path += fmt.Sprint("\x00", v.Hash)
	}
	return strconv.FormatUint(xxh3.HashString(path), 36)
}

func newRange() *commitRange {
	return &commitRange{files: map[string]change.Change{}, passed: map[string]bool{}}
}

// takes accepts a patch that starts from the range's last version of each file, or from an earlier one, as an amend does.
func (r *commitRange) takes(files map[string]change.Change) bool {
	for path, c := range files {
		if _, changed := r.files[path]; changed && !r.passed[stateOf(path, c.Old)] {
			return false
		}
	}
	return len(r.commits) < maxRangeCommits && r.size < change.MaxBatchText/2
}

func (r *commitRange) add(job store.Job, commits []store.RangeCommit, files map[string]change.Change) {
	for _, skip := range job.LeftOut {
		if !slices.Contains(r.leftOut, skip) && len(r.leftOut) < maxRangeCommits {
			r.leftOut = append(r.leftOut, skip)
		}
	}
	var bases []string
	for path, c := range files {
		bases = append(bases, stateOf(path, c.Old))
		r.passed[stateOf(path, c.Old)], r.passed[stateOf(path, c.New)] = true, true
		if earlier, changed := r.files[path]; changed {
			r.size -= earlier.TextSize()
			c.Old = earlier.Old
		}
		r.files[path] = c
		r.size += c.TextSize()
	}
	if len(commits) == 1 {
		commits[0].Bases = strings.Join(bases, " ")
	}
	// An earlier range holds only its net change, so the versions in between come from its commits.
	for _, commit := range commits {
		for state := range strings.FieldsSeq(commit.Bases) {
			r.passed[state] = true
		}
	}
	r.last, r.commits = job, append(r.commits, commits...)
}

func (r *commitRange) enqueue(tx *store.Tx) error {
	var changes []change.Change
	for _, path := range slices.Sorted(maps.Keys(r.files)) {
		if c := r.files[path]; !change.Same(c.Old, c.New) || c.New != nil && c.Old.Mode != c.New.Mode {
			changes = append(changes, c)
		}
	}
	job := r.last
	job.Backlog, job.Changes, job.LeftOut = true, diff.FindRenames(changes), r.leftOut
	if len(r.commits) > 1 {
		job.Note = r.note()
	}
	return tx.EnqueueRange(job, r.commits)
}

func (r *commitRange) note() string {
	var note strings.Builder
	fmt.Fprintf(&note, "%d commits on %s, up to %s, as one patch. Their messages, oldest first:\n",
		len(r.commits), gitwatch.DescribeBranch(r.last.Branch), r.last.Commit)
	for _, c := range r.commits {
		message := strings.TrimSpace(strings.TrimPrefix(c.Note, gitwatch.Heading(c.Hash, r.last.Branch)))
		fmt.Fprintf(&note, "%s %s\n", gitwatch.Short(c.Hash), firstLines(message, rangeNoteSize/len(r.commits)))
	}
	return note.String()
}

// firstLines keeps the first line and those that fit in size. It cuts none, since half a secret would not be masked.
func firstLines(text string, size int) string {
	end := 0
	for line := range strings.Lines(text) {
		if end > 0 && end+len(line) > size {
			break
		}
		end += len(line)
	}
	return strings.TrimSpace(text[:end])
}
