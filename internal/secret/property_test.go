package secret_test

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"hypervigilant/internal/secret"
)

// Any random value is masked whole in any place of any sample, and nothing else changes.
func TestRandomValuesAreMaskedWhole(t *testing.T) {
	values := rapid.StringMatching(`Qz7[a-w][0-9]([a-w][A-W][0-9][-_+]?){6,150}k`)
	rapid.Check(t, func(t *rapid.T) {
		for _, s := range samples {
			value, parts := values.Draw(t, "value"), strings.Split(s.text, "«")
			if len(parts) == 1 {
				continue
			}
			i := rapid.IntRange(1, len(parts)-1).Draw(t, "place")
			old, rest, _ := strings.Cut(parts[i], "»")
			if strings.Trim(old, "0123456789") == "" || strings.Contains(old, "=") {
				continue // a number or a list of cookies
			}
			if len(value) > 100 && strings.ContainsAny(rest[:min(1, len(rest))], "@<]") {
				value = value[:100] + "k" // what closes these must be near
			}
			parts[i] = value + rest
			if got := filter().Mask(s.file, marks.Replace(strings.Join(parts, ""))); got != s.masked() {
				t.Fatalf("%s: got %q", s.file, got)
			}
		}
	})
}

// FuzzMask holds any text to what callers rely on.
func FuzzMask(f *testing.F) {
	for _, s := range samples {
		f.Add(s.file, marks.Replace(s.text), uint8(3))
	}
	f.Fuzz(func(t *testing.T, file, text string, size uint8) {
		filter().IsSecretFile(file)
		done := 0
		for _, s := range filter().Find(file, text) {
			if s.Start < done || s.End <= s.Start || strings.Contains(text[s.Start:s.End], "\n") {
				t.Fatalf("a bad span %+v after %d", s, done)
			}
			done = s.End
		}

		var streamed strings.Builder
		stream := filter().Stream(func(piece string) { streamed.WriteString(piece) })
		for rest := text; rest != ""; {
			n := min(len(rest), int(size)+1)
			stream.Write(rest[:n])
			rest = rest[n:]
		}
		if stream.Flush(); streamed.String() != filter().Mask("", text) {
			t.Fatalf("streamed %q\n  masked %q", streamed.String(), filter().Mask("", text))
		}

		fields := []string{strings.ToValidUTF8(file, ""), strings.ToValidUTF8(text, "")}
		encoded, _ := json.Marshal(fields)
		line := secret.EscapeKeys(string(encoded))
		var decoded []string
		if err := json.Unmarshal([]byte(line), &decoded); err != nil || decoded[0] != fields[0] || decoded[1] != fields[1] {
			t.Fatalf("%s does not say the same: %v", line, err)
		}
		if filter().Mask("", line) != filter().MaskShapes("", line) {
			t.Fatalf("a key is left in %s", line)
		}
	})
}
