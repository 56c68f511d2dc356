package mcp

import (
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"hypervigilant/internal/change"
	"hypervigilant/internal/event"
)

func TestPagesAreBoundedAndLoseNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		whole := answer{Note: "A note.", Text: strings.Repeat(rapid.SampledFrom([]string{"a", "é", "x😀"}).Draw(t, "unit"), rapid.IntRange(0, 20_000).Draw(t, "units"))}
		for i, size := range rapid.SliceOfN(rapid.IntRange(0, 9000), 0, 12).Draw(t, "findings") {
			whole.Findings = append(whole.Findings, issue{Issue: event.Issue{Line: i, Message: strings.Repeat("m", size)}})
		}
		for range rapid.IntRange(0, 600).Draw(t, "files") {
			whole.NotReviewed = append(whole.NotReviewed, change.Skip{Path: "some/folder/file.bin", Reason: "not text"})
		}
		var p pages
		read := answer{Note: whole.Note}
		for page := p.first(whole); ; {
			size := len(page.Text) + sizeOf(page.Findings) + sizeOf(page.NotReviewed)
			if size > pageBytes+len("null,null,") || !utf8.ValidString(page.Text) || page.Note != whole.Note || page.Total != len(whole.Findings) {
				t.Fatalf("a page of %d bytes has the note %q and the total %d", size, page.Note, page.Total)
			}
			read.Text, read.Findings, read.NotReviewed = read.Text+page.Text, append(read.Findings, page.Findings...), append(read.NotReviewed, page.NotReviewed...)
			if page.NextCursor == "" {
				break
			}
			var err error
			if page, err = p.at(page.NextCursor); err != nil {
				t.Fatal(err)
			}
		}
		if !reflect.DeepEqual(read, whole) {
			t.Fatal("the pages do not add up to the answer")
		}
	})
}

func TestOnlyTheLatestAnswersAreKept(t *testing.T) {
	var p pages
	var cursors []string
	for range keptAnswers + 1 {
		cursors = append(cursors, p.first(answer{Text: strings.Repeat("a", pageBytes+1)}).NextCursor)
	}
	for i, cursor := range cursors {
		if _, err := p.at(cursor); (err != nil) != (i == 0) {
			t.Errorf("answer %d: %v", i, err)
		}
	}
}
