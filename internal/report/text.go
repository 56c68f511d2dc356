package report

import (
	"strings"

	"hypervigilant/internal/event"
	"hypervigilant/internal/ui"
)

// printText leaves the cause of a failure to stderr.
func (r *Report) printText(term *ui.Terminal) {
	if r.Summary != "" {
		for line := range strings.Lines(r.Summary) {
			term.Printf("%s %s\n", ui.Dim("|"), inert(line))
		}
		term.Printf("\n")
	}
	for _, f := range r.Findings {
		PrintFinding(term, f.Issue)
		for _, line := range f.Excerpt {
			if f.Line <= line.Number && line.Number <= f.LastLine() {
				term.Printf("%s %5d %s %s\n", ui.Bold(">"), line.Number, ui.Dim("|"), ui.Bold(inert(line.Text)))
			} else {
				term.Printf("  %5d %s %s\n", line.Number, ui.Dim("|"), inert(line.Text))
			}
		}
		term.Printf("\n")
	}
	for _, group := range r.skippedByReason() {
		for _, path := range group.paths {
			term.Printf("%s %s: %s\n", ui.Yellow("skipped"), Defuse(path), group.reason)
		}
	}
	paint := map[Outcome]func(any) ui.Styled{Clean: ui.Green, Findings: ui.Yellow, Empty: ui.Bold, Failed: ui.Red}
	term.Printf("%s\n", paint[r.Outcome](r.verdict()))
}

// PrintFinding prints a finding in the path:line form that editors and terminals link.
func PrintFinding(term *ui.Terminal, f event.Issue) {
	place := Defuse(f.Place())
	if strings.HasPrefix(strings.TrimSpace(place), "::") {
		place = "./" + place
	}
	first, rest, _ := strings.Cut(f.Message, "\n")
	term.Printf("%s: %s %s %s\n", ui.Bold(place), ui.Severity(f.Severity), inert(first), ui.Dim("["+f.ID+"]"))
	for line := range strings.Lines(rest) {
		term.Printf("  %s %s\n", ui.Dim("|"), inert(line))
	}
}

// inert prepares one line from outside. The caller puts a mark before it, as a CI runner obeys
// a line that starts with "::".
func inert(line string) ui.Text { return ui.Text(Defuse(strings.TrimRight(line, "\r\n"))) }

// Defuse breaks the older form of a runner's commands, which it obeys anywhere in a line of the log.
func Defuse(text string) string { return defuser.Replace(text) }

var defuser = strings.NewReplacer("##[", "## [", "##vso[", "## vso[")
