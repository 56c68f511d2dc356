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
}

// brief lists all that must be in the model's context for a job. Anything else of that kind is one more part here.
func (w *Writer) brief(ctx context.Context, job *store.Job) []part {
	isProse := func(c change.Change) bool { return outline.IsProse(c.Path) }
	parts := []part{{name: "review", text: reviewText}}
	if slices.ContainsFunc(job.Changes, func(c change.Change) bool { return !isProse(c) }) {
		parts = append(parts, part{name: "code", text: codeText})
	}
	if slices.ContainsFunc(job.Changes, isProse) {
		parts = append(parts, part{name: "prose", text: proseText})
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

// BriefDigest changes whenever the brief for a job does.
func (w *Writer) BriefDigest(ctx context.Context, job *store.Job) string {
	all := ""
	for _, p := range w.brief(ctx, job) {
		if p.text != "" {
			all += digest(p.text)
		}
	}
	return digest(all)
}

func digest(text string) string { return strconv.FormatUint(xxh3.HashString(text), 36) }
