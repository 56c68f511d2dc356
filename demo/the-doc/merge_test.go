package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"pgregory.net/rapid"
)

func TestMerge(t *testing.T) {
	for _, c := range []struct{ name, base, draft, file, withDraft, withFile string }{
		{"other lines", "a\nb\nc", "A\nb\nc", "a\nb\nC", "A\nb\nC", ""},
		{"a line after one that is cut", "a\nTODO: x\n", "a\nTODO: x\nmore\n", "a\n", "a\nmore\n", ""},
		{"new lines at one place", "a", "a\nmine", "a\ntheirs", "a\nmine\ntheirs", ""},
		{"the same edit", "a\n", "a\nb\n", "a\nb\n", "a\nb\n", ""},
		{"typing on after a corrected word", "we recieve\n", "we recieve it\n", "we receive\n", "we receive it\n", ""},
		{"a paragraph above corrected ones", "teh one\n\nteh two\n", "teh one more\n\nteh two\n", "new\n\nthe one\n\nthe two\n", "new\n\nthe one more\n\nthe two\n", ""},
		{"a line between corrected ones", "teh one\n\nteh two\n", "teh one\nmine\n\nteh two\n", "the one\n\nthe two\n", "the one\nmine\n\nthe two\n", ""},
		{"a filed line among cut ones", "a\nb\nc\nd\n", "a\nd\n", "a\nb\nfiled\nc\nd\n", "a\nfiled\nd\n", ""},
		{"Chinese", "船四月出\n", "船四月出发\n", "船五月出\n", "船五月出发\n", ""},
		{"the same word", "a\n-\n1\n-\nb", "A\n-\n2\n-\nb", "a\n-\n3\n-\nB", "A\n-\n2\n-\nB", "A\n-\n3\n-\nB"},
		{"the lines next to the same word", "a x\nb 1\nc x\n", "a y\nb 2\nc x\n", "a x\nb 3\nc z\n", "a y\nb 2\nc z\n", "a y\nb 3\nc z\n"},
		{"typing on in a line that is cut", "TODO: x\nb", "TODO: x y\nb", "\nb", "TODO: x y\nb", "\nb"},
	} {
		m := merge(c.base, c.draft, c.file)
		expect(t, c.name, m.withDraft, c.withDraft)
		if expect(t, c.name+" needs a choice", len(m.overlaps) > 0, c.withFile != ""); c.withFile != "" {
			expect(t, c.name, m.withFile, c.withFile)
		}
	}
}

// writer draws texts as pieces, in which every word that it invents is unique.
type writer struct {
	*rapid.T
	gaps  []string
	words int
}

func (w *writer) pieces(letter string, most int) (all []string) {
	for range rapid.IntRange(0, most).Draw(w.T, "pieces") {
		w.words++
		word := fmt.Sprintf("%s%d%s", letter, w.words, letter)
		all = append(all, rapid.SampledFrom([]string{word, word, word + "🌱", ""}).Draw(w.T, "word")+
			rapid.SampledFrom(w.gaps).Draw(w.T, "gap"))
	}
	return all
}

// revise cuts some pieces and types others.
func (w *writer) revise(text []string, letter string) []string {
	text = slices.Clone(text)
	for range rapid.IntRange(0, 4).Draw(w.T, "edits") {
		from := rapid.IntRange(0, len(text)).Draw(w.T, "from")
		text = slices.Replace(text, from, rapid.IntRange(from, min(from+3, len(text))).Draw(w.T, "to"), w.pieces(letter, 3)...)
	}
	return text
}

func (w *writer) join(pieces []string) string {
	if rapid.Bool().Draw(w.T, "ends bare") {
		return strings.TrimRight(strings.Join(pieces, ""), " \n")
	}
	return strings.Join(pieces, "")
}

func uniqueWords(pieces []string, letter string) (words []string) {
	for _, piece := range pieces {
		if strings.HasPrefix(piece, letter) {
			words = append(words, strings.TrimRight(piece, "🌱.- \n"))
		}
	}
	return words
}

func TestAMergeLosesNoTypedText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := &writer{T: t, gaps: []string{" ", " ", "\n", "\n\n", ". ", "\n- "}}
		old := w.pieces("b", 30)
		mine, theirs := w.revise(old, "é"), w.revise(old, "f")
		base, draft, file := w.join(old), w.join(mine), w.join(theirs)
		m := merge(base, draft, file)
		var shown overlap
		for _, o := range m.overlaps {
			shown = overlap{shown.Draft + o.Draft, shown.File + o.File}
		}
		once := func(words []string, where, text string) {
			for _, word := range words {
				if n := strings.Count(text, word); n != 1 {
					t.Fatalf("%s is %d times in %s\nbase  %q\ndraft %q\nfile  %q\n%q", word, n, where, base, draft, file, m)
				}
			}
		}
		once(uniqueWords(mine, "é"), "my choice", m.withDraft)
		once(uniqueWords(mine, "é"), "the file's choice and what it discards", m.withFile+shown.Draft)
		once(uniqueWords(theirs, "f"), "the file's choice", m.withFile)
		once(uniqueWords(theirs, "f"), "my choice and what it discards", m.withDraft+shown.File)
		for _, word := range uniqueWords(mine, "b") {
			if strings.Contains(file, word) && (!strings.Contains(m.withDraft+shown.File, word) || !strings.Contains(m.withFile+shown.Draft, word)) {
				t.Fatalf("%s, which both sides kept, is gone from %q", word, m)
			}
		}
		if m.overlaps == nil && m.withDraft != m.withFile {
			t.Fatalf("a difference that is not shown: %q", m)
		}
		for _, alone := range []merged{merge(base, draft, base), merge(base, base, draft), merge(base, draft, draft)} {
			if alone.withDraft != draft || alone.overlaps != nil {
				t.Fatalf("one side's change from %q to %q gives %q", base, draft, alone)
			}
		}
	})
}

func selected(d draft) string {
	return string(utf16.Decode(utf16.Encode([]rune(d.Text))[d.Start:d.End]))
}

func TestTheCaretStaysInItsWordAndSelectsNothingNew(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := &writer{T: t, gaps: []string{" ", " ", "\n", "\n\n"}}
		old := w.pieces("é", 30)
		before, after := w.join(old), w.join(w.revise(old, "f"))
		for _, word := range uniqueWords(old, "é") {
			for _, into := range []int{len("é"), len(word)} {
				if at := toUnits(before[:strings.Index(before, word)+into]); strings.Contains(after, word) {
					want := toUnits(after[:strings.Index(after, word)+into])
					if got := (draft{before, at, at}).become(after); got != (draft{after, want, want}) {
						t.Fatalf("the caret in %s of %q goes to %+v, and not to %d", word, before, got, want)
					}
				}
			}
		}
		runes := []rune(before)
		from := rapid.IntRange(0, len(runes)).Draw(t, "from")
		was := draft{before, toUnits(string(runes[:from])), toUnits(string(runes[:rapid.IntRange(from, len(runes)).Draw(t, "to")]))}
		if now := was.become(after); selected(now) != "" && selected(now) != selected(was) || was.become(before) != was {
			t.Fatalf("%+v became %+v", was, now)
		}
	})
}

func TestTheCaretAtAnEdge(t *testing.T) {
	for before, after := range map[string]string{
		"a|": "a|\nb", "a\n|b": "a\nnew\n|b", "a|\nb": "a| more\nb", "we teh|\n": "we the|\n", "we t|eh one": "we the| one",
		"a\nTODO: x|\nb": "a\n|\nb", "a\ngo|ne\nb": "a\n|b", "|teh one": "|the one", "all| gone": "|",
	} {
		text := strings.Replace(after, "|", "", 1)
		at := moveCaret(strings.Replace(before, "|", "", 1), text, strings.Index(before, "|"))
		expect(t, before, text[:at]+"|"+text[at:], after)
	}
}
