package memory

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"hypervigilant/internal/change"
	"hypervigilant/internal/diff"
	"hypervigilant/internal/event"
	"hypervigilant/internal/glob"
)

const (
	// maxComparedBytes bounds how much of the changes is searched for the lessons' words.
	maxComparedBytes = 256 << 10
	// placeWeight outweighs any words that a lesson shares with the changes.
	placeWeight = 1e6
)

// mostRelevant returns the lessons that fit the room, the most urgent first. The newest get an eighth of it.
// The rest goes to those about the changed files, and then to those that share rare words with the changes.
func mostRelevant(all []event.Lesson, changes []change.Change, room int) []event.Lesson {
	ranked := slices.Clone(all)
	slices.Reverse(ranked)
	if sizeOf(ranked) <= room {
		return ranked
	}
	scores := relevance(all, changes)
	newest := fitting(slices.DeleteFunc(slices.Clone(ranked), func(l event.Lesson) bool { return scores[l.ID] < 0 }), room/8)
	for _, l := range newest {
		scores[l.ID] = math.Inf(1)
	}
	slices.SortStableFunc(ranked, func(a, b event.Lesson) int { return cmp.Compare(scores[b.ID], scores[a.ID]) })
	return fitting(ranked, room)
}

// relevance scores each lesson by id. One that is meant for other files scores below 0.
func relevance(all []event.Lesson, changes []change.Change) map[string]float64 {
	changed := changedWords(changes)
	shared, lessonsWith := make([][]string, len(all)), map[string]float64{}
	for i, l := range all {
		for _, word := range words(l.Text + " " + l.About) {
			if changed[word] && !isCommon(word) && !slices.Contains(shared[i], word) {
				shared[i] = append(shared[i], word)
				lessonsWith[word]++
			}
		}
	}
	scores, matched := map[string]float64{}, map[string]bool{}
	for i, l := range all {
		for _, word := range shared[i] {
			scores[l.ID] += 1 / lessonsWith[word]
		}
		if _, known := matched[l.For]; !known && l.For != "" {
			set, _ := glob.Compile([]string{l.For}) // it was checked when the lesson was added
			matched[l.For] = slices.ContainsFunc(changes, func(c change.Change) bool { return set.Match(c.Path) })
		}
		switch {
		case matched[l.For], l.Path != "" && slices.ContainsFunc(changes, func(c change.Change) bool { return c.Path == l.Path }):
			scores[l.ID] += placeWeight
		case l.For != "":
			scores[l.ID] -= placeWeight
		}
	}
	return scores
}

func changedWords(changes []change.Change) map[string]bool {
	changed, left := map[string]bool{}, maxComparedBytes
	for _, c := range changes {
		text := c.Path
		if c.New != nil && !c.New.Binary {
			text += " " + diff.Decode(c.New.Text[:min(len(c.New.Text), left)])
		}
		for _, word := range words(text) {
			changed[word] = true
		}
		if left -= len(text); left <= 0 {
			break
		}
	}
	return changed
}

// words splits text into runs of letters and digits, in lower case.
func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !unicode.IsMark(r)
	})
}

// isCommon reports a word that nearly every English text holds, and that so tells nothing of one.
func isCommon(word string) bool {
	const common = " a about an and are as at be by did do does for from how i in is it of on or that the this to was we what when why with you "
	return len(word) <= len("about") && strings.Contains(common, " "+word+" ")
}

// fitting returns the start of a list that fits the room, and always its first lesson.
func fitting(lessons []event.Lesson, room int) []event.Lesson {
	for i := range lessons {
		if room -= sizeOf(lessons[i : i+1]); room < 0 && i > 0 {
			return lessons[:i]
		}
	}
	return lessons
}

// sizeOf is the bytes that lessons take in a brief.
func sizeOf(lessons []event.Lesson) (size int) {
	for _, l := range lessons {
		size += len("- \n") + len(describe(l))
	}
	return size
}
