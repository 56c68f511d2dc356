package guard

import (
	"errors"
	"strings"
	"testing"
)

func TestNoMatchNamesTheCharacter(t *testing.T) {
	text := "It is early.\nIt’s late, and we’ve “gone” home.\n\tif ready {\n\t\tstart()\n\t}\n" + strings.Repeat("Filler text. ", 200) + "A 10\u00a0km walk.\n"
	for old, want := range map[string]string{
		`It's late, and we've "gone" home.`: `line 2 the file has "’" (U+2019) where old_string has "'" (U+0027). Copy from the nearest text:` + "\nIt’s late, and we’ve “gone” home.",
		"if ready {\n        start()":       `line 4 the file has "\t" (U+0009) where old_string has " " (U+0020)`,
		"it is early.":                      `line 1 the file has "I" (U+0049) where old_string has "i" (U+0069)`,
		"A 10 km walk.":                     `"\u00a0" (U+00A0)`,
		"km walk.\nMore":                    `the file has its end`,
	} {
		if got := noMatch(text, old).Error(); !strings.Contains(got, want) || len(got) > 500 {
			t.Errorf("%q: %s", old, got)
		}
	}
	if err := noMatch(text, "quantum zebras jump"); !errors.Is(err, errNoMatch) {
		t.Errorf("nothing is near, but: %v", err)
	}
}

func FuzzNoMatch(f *testing.F) {
	f.Add("It’s late\n", "It's late")
	f.Fuzz(func(t *testing.T, text, old string) {
		if got := noMatch(text, old).Error(); len(got) > maxRefusal {
			t.Errorf("%d bytes", len(got))
		}
	})
}
