package finding

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hypervigilant/internal/store"
)

// Bounds on the open findings. Errors may go to twice as many, so that notes cannot crowd one out.
const (
	maxOpen         = 500 // on one branch
	MaxOpenInReview = 100 // each of a review's messages lists them all
)

// record stores a new finding, or joins it to the one that it repeats, and returns what now stands.
// Folded says that it was taken for a finding in other words.
func (t *Tools) record(f store.Finding, different bool) (kept store.Finding, folded bool, err error) {
	tr, v := t.tracker, t.tracker.view(t.tree())
	v.file(f.Path) // read before the transaction
	var repeated bool
	err = tr.update(func(all []store.Finding) ([]store.Finding, error) {
		near := neighbours(v, all, f)
		if same := slices.IndexFunc(near, func(l Located) bool { return isRepeat(l, f) }); same >= 0 {
			kept = repeat(all[indexOf(all, near[same].ID)], near[same], f)
		} else if like, ok := t.foldTarget(near, f); ok && !different {
			kept, folded = fold(all[indexOf(all, like.ID)], like, f), true
		} else {
			kept = f
			kept.ID = newID(all, f)
		}
		repeated = slices.ContainsFunc(all, func(known store.Finding) bool {
			return known.ID == kept.ID && known.State == store.FindingOpen && known.Severity == kept.Severity
		})
		if err := checkRoom(v, all, kept); err != nil {
			return nil, err
		}
		kept.Branches, kept.StagedOn = withBranch(kept.Branches, f.Branch), cmp.Or(tr.stagedOn, kept.StagedOn)
		if tr.join(&kept, kept.State); kept.State == store.FindingOpen {
			t.resolved = slices.DeleteFunc(t.resolved, func(id string) bool { return id == kept.ID })
		}
		return []store.Finding{kept}, nil
	})
	kept.Repeated = repeated
	return kept, folded, err
}

// neighbours are the findings in the file of f, as they stand there.
func neighbours(v *view, all []store.Finding, f store.Finding) (near []Located) {
	only := v.tracker.view(Tree{Branch: v.Branch})
	only.files[f.Path], only.missing[f.Path] = v.file(f.Path), v.lacks(f.Path)
	for i := range all {
		if slices.Contains(pathsOf(&all[i]), f.Path) {
			if l := only.located(&all[i]); !l.Hidden && l.Removed == f.Removed {
				near = append(near, l)
			}
		}
	}
	return near
}

// isRepeat takes the same words at another line for another finding, unless the known one's lines
// have changed or one of the two has no line.
func isRepeat(known Located, f store.Finding) bool {
	isVague := known.Changed || isWhole(&known.Finding) || isWhole(&f)
	return wording(known.Message) == wording(f.Message) && (known.Line == f.Line || isVague && known.State != store.FindingResolved)
}

// repeat gives a known finding, which stands at here, the lines and the fix of its new report.
func repeat(known store.Finding, here Located, f store.Finding) store.Finding {
	known.Path, known.Line, known.EndLine = here.Path, here.Line, here.EndLine
	if known.State == store.FindingDismissed {
		return known
	}
	if known.State == store.FindingOpen {
		f.Severity = graver(known.Severity, f.Severity)
	} else {
		setState(&known, store.FindingOpen)
	}
	if known.Severity = f.Severity; isWhole(&f) && !isWhole(&known) {
		return known
	} else if isWhole(&f) != isWhole(&known) {
		known.Places = f.Places // the line that stood for the file is not its text
	}
	if f.Fix == "" && known.Places[0].Exact == f.Places[0].Exact {
		f.Fix = known.Fix
	}
	earlier := known.Places
	f.ID, known.Places = known.ID, f.Places[:1]
	known.Issue = f.Issue
	for _, p := range slices.Concat(earlier, f.Places) {
		known.Places = withPlace(known.Places, p)
	}
	return known
}

// foldTarget picks, of the findings from earlier turns that f could be, the one nearest in its words.
// One that this turn has not reported yet goes first, so that two problems on one line stay two.
func (t *Tools) foldTarget(near []Located, f store.Finding) (_ Located, ok bool) {
	near = slices.DeleteFunc(slices.Clone(near), func(l Located) bool {
		within := l.Line <= f.Line && f.LastLine() <= l.LastLine() || f.Line <= l.Line && l.LastLine() <= f.LastLine()
		return isWhole(&f) || isWhole(&l.Finding) || !within || l.Changed || l.State == store.FindingResolved || l.Turn == t.opts.Turn ||
			Rank(f.Severity) > Rank(l.Severity) || f.Removed && l.Places[0].Text != f.Places[0].Text
	})
	if len(near) == 0 {
		return Located{}, false
	}
	score := func(l Located) float64 {
		if t.hasReported(l.ID) {
			return sharedWords(l.Message, f.Message) - 0.5
		}
		return sharedWords(l.Message, f.Message)
	}
	return slices.MaxFunc(near, func(a, b Located) int { return cmp.Compare(score(a), score(b)) }), true
}

// fold adds the words of f to the thread of a known finding, which stands at here.
func fold(known store.Finding, here Located, f store.Finding) store.Finding {
	if !slices.ContainsFunc(known.Thread, func(r store.Reply) bool { return wording(r.Text) == wording(f.Message) }) {
		addReply(&known, store.Agent, f.Message)
	}
	if known.Deleted {
		setState(&known, store.FindingOpen)
	}
	known.Path, known.Line, known.EndLine = here.Path, here.Line, here.EndLine
	if known.Fix == "" && known.Places[0].Exact == f.Places[0].Exact {
		known.Fix = f.Fix
	}
	return known
}

func checkRoom(v *view, all []store.Finding, f store.Finding) error {
	room, open := maxOpen, 0
	if v.tracker.review != "" {
		room = MaxOpenInReview
	}
	if f.Severity == Error {
		room *= 2
	}
	for i := range all {
		if known := &all[i]; known.State == store.FindingOpen && v.tracker.holds(known) && v.isOnBranch(known) && (known.Watched || v.tracker.review != "") {
			if open++; known.ID == f.ID {
				return nil
			}
		}
	}
	if f.State == store.FindingOpen && open >= room {
		return fmt.Errorf("%d findings are open, which is the limit; resolve those that are fixed, and sum up the rest in your reply", open)
	}
	return nil
}

func wording(message string) string {
	return strings.TrimRight(strings.Join(strings.Fields(strings.ToLower(message)), " "), ".!")
}

// sharedWords is the share of the shorter message's words that the other has too.
func sharedWords(a, b string) float64 {
	few, many := strings.Fields(wording(a)), strings.Fields(wording(b))
	if len(few) > len(many) {
		few, many = many, few
	}
	total := len(few)
	shared := slices.DeleteFunc(few, func(word string) bool { return !slices.Contains(many, word) })
	return float64(len(shared)) / float64(max(1, total))
}

// newID derives the id from the finding, so that runners which share no state agree on it.
func newID(all []store.Finding, f store.Finding) string {
	id := hash(fmt.Sprintf("%s\x00%d\x00%s", f.Path, f.Line, wording(f.Message)))[:shortDigits]
	for indexOf(all, id) >= 0 || !strings.ContainsAny(id, "abcdf") { // one that reads as a number loses its quotes
		id = hash(id)[:shortDigits]
	}
	return id
}
