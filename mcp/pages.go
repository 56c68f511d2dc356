package mcp

import (
	"crypto/rand"
	"encoding/json"
	"slices"
	"sync"
	"unicode/utf8"

	"hypervigilant/internal/problem"
)

const (
	// pageBytes bounds a page's text, findings and files together. It is about 4,000 tokens.
	pageBytes = 16 << 10
	// keptAnswers is how many long answers can be read on at one time.
	keptAnswers = 8
)

// pages holds the rest of the latest long answers. A later page is thus of the same moment as the first, and costs no turn.
type pages struct {
	mu   sync.Mutex
	kept [][]answer
}

// first cuts an answer into pages, and returns the first.
func (p *pages) first(whole answer) answer {
	all := split(whole)
	for i := range all[1:] {
		all[i].NextCursor = rand.Text()[:10]
	}
	if len(all) > 1 {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.kept = append(p.kept[max(0, len(p.kept)+1-keptAnswers):], all)
	}
	return all[0]
}

// at returns the page that a cursor leads to.
func (p *pages) at(cursor string) (answer, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, all := range p.kept {
		if i := slices.IndexFunc(all, func(page answer) bool { return page.NextCursor == cursor }); i >= 0 {
			return all[i+1], nil
		}
	}
	return answer{}, problem.New("Make the first call again.", "the cursor is unknown or too old")
}

// split gives every page the outcome and the note, so that none reads as the whole.
func split(whole answer) []answer {
	blank := answer{Outcome: whole.Outcome, Pending: whole.Pending, Note: whole.Note, Total: len(whole.Findings), failed: whole.failed, isPage: true}
	all, room := []answer{blank}, pageBytes
	if whole.Findings != nil {
		all[0].Findings = []issue{}
	}
	pageFor := func(size int) *answer {
		if size > room && room < pageBytes {
			all, room = append(all, blank), pageBytes
		}
		room -= size
		return &all[len(all)-1]
	}
	for _, f := range whole.Findings {
		page := pageFor(sizeOf(f))
		page.Findings = append(page.Findings, f)
	}
	for text := whole.Text; text != ""; {
		n := min(len(text), pageBytes)
		for n < len(text) && n > pageBytes-utf8.UTFMax && !utf8.RuneStart(text[n]) {
			n--
		}
		pageFor(n).Text += text[:n]
		text = text[n:]
	}
	for _, file := range whole.NotReviewed {
		page := pageFor(sizeOf(file))
		page.NotReviewed = append(page.NotReviewed, file)
	}
	return all
}

func sizeOf(item any) int {
	text, _ := json.Marshal(item) // it holds only strings and numbers
	return len(text) + len(",")
}
