package prompt

import (
	"context"
	_ "embed" // for the texts
	"slices"
	"strconv"

	"github.com/zeebo/xxh3"

	"hypervigilant/internal/change"
	"hypervigilant/internal/outline"
	"hypervigilant/internal/store"
)

var (
	//go:embed texts/review.txt
	reviewText string
	//go:embed texts/code.txt
	codeText string
	//go:embed texts/prose.txt
	proseText string
	//go:embed texts/verdict.txt
	verdictText string
)

// A part of the brief is sent on its own, whenever a conversation does not hold its text.
type part struct {
	name string
	text string
	// withdrawal says that the part no longer holds. It is sent in place of an empty text, if there was one before.
	withdrawal string
	// standIn means that text only names the part, and so does not replace a text that was sent before.
	standIn bool
	bearsOn func(change.Change) bool // nil for all changes
}

// brief lists all that must be in the model's context for a job. Anything else of that kind is one more part here.
func (w *Writer) brief(ctx context.Context, job *store.Job) []part {
	parts := []part{{name: "review", text: reviewText}}
	for _, method := range []part{
		{name: "code", text: codeText, bearsOn: func(c change.Change) bool { return !outline.IsProse(c.Path) }},
		{name: "prose", text: proseText, bearsOn: func(c change.Change) bool { return outline.IsProse(c.Path) }},
	} {
		if slices.ContainsFunc(job.Changes, method.bearsOn) {
			parts = append(parts, method)
		}
	}
	if job.Trigger == store.Review {
		parts = append(parts, part{name: "verdict", text: verdictText})
	}
	return append(parts, w.conventions(ctx, job.Changes)...)
}

// tell returns the texts that a conversation lacks, and records them in told.
func tell(parts []part, told map[string]string) (texts []string) {
	for _, p := range parts {
		held, wasTold := told[p.name]
		switch {
		case p.text == "" && wasTold:
			texts = append(texts, p.withdrawal)
			delete(told, p.name)
		case p.text != "" && held != digest(p.text) && (!p.standIn || !wasTold):
			texts = append(texts, p.text)
			told[p.name] = digest(p.text)
		}
	}
	return texts
}

// BriefDigests identifies, for each of a job's files, the parts of the brief that bear on it.
func (w *Writer) BriefDigests(ctx context.Context, job *store.Job) map[string]string {
	parts := slices.DeleteFunc(w.brief(ctx, job), func(p part) bool { return p.text == "" })
	digests := map[string]string{}
	for _, p := range parts {
		sum := digest(p.text)
		for _, c := range job.Changes {
			if p.bearsOn == nil || p.bearsOn(c) {
				digests[c.Path] += sum
			}
		}
	}
	return digests
}

func digest(text string) string { return strconv.FormatUint(xxh3.HashString(text), 36) }
