package stage

import (
	"fmt"
	"strings"

	"hypervigilant/internal/change"
	"hypervigilant/internal/diff"
	"hypervigilant/internal/ui"
)

// Title opens a demo.
func (s *Stage) Title(title, about string) {
	s.Term.Printf("%s\n%s\n", ui.Bold(title), ui.Text(about))
}

// Scene starts the next numbered part.
func (s *Stage) Scene(title string) {
	s.scenes++
	s.Term.Printf("\n%s %s\n", ui.Cyan(fmt.Sprintf("── %d ──", s.scenes)), ui.Bold(title))
}

// Say comments on what happens.
func (s *Stage) Say(format string, args ...any) {
	s.Term.Printf("%s\n", ui.Dim(ui.Text(fmt.Sprintf(format, args...))))
}

// Show prints a command as a person would type it.
func (s *Stage) Show(words ...string) {
	for i, word := range words {
		if strings.ContainsAny(word, " *") {
			words[i] = "'" + word + "'"
		}
	}
	s.Term.Printf("%s %s\n", ui.Green("$"), ui.Bold(strings.Join(words, " ")))
}

// Edit replaces some text in a file, as a person would in an editor, and shows the difference.
func (s *Stage) Edit(name, old, replacement string) error {
	before, err := s.Read(name)
	if err != nil {
		return err
	}
	if !strings.Contains(before, old) {
		return fmt.Errorf("%s no longer holds %q, which the demo was about to change", name, old)
	}
	after := strings.Replace(before, old, replacement, 1)
	patch := diff.Patch(change.Change{Path: name, Old: change.NewVersion([]byte(before)), New: change.NewVersion([]byte(after))}, nil)
	_, hunks, _ := strings.Cut(patch.Text, "\n@@")
	s.Term.Printf("%s %s\n", ui.Bold("You save"), name)
	s.Term.Patch("@@" + hunks)
	return s.Write(name, after)
}
