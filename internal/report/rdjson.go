package report

import (
	"hypervigilant/internal/change"
	"hypervigilant/internal/finding"
)

// rdResult is the Reviewdog Diagnostic Format. Reviewdog passes over the fields after Diagnostics.
// They are no diagnostics, because each of those becomes a comment.
type rdResult struct {
	Source      rdSource       `json:"source"`
	Diagnostics []rdDiagnostic `json:"diagnostics"`
	Outcome     Outcome        `json:"outcome"`
	Skipped     []change.Skip  `json:"skipped"`
	Markdown    string         `json:"markdown"`
}

type rdSource struct {
	Name string `json:"name"`
}

type rdDiagnostic struct {
	Message     string         `json:"message"`
	Location    rdLocation     `json:"location"`
	Severity    string         `json:"severity"`
	Suggestions []rdSuggestion `json:"suggestions,omitempty"`
}

type rdLocation struct {
	Path  string  `json:"path"`
	Range rdRange `json:"range,omitzero"`
}

// rdRange has no columns, which makes it whole lines, the last one included.
type rdRange struct {
	Start rdPosition `json:"start"`
	End   rdPosition `json:"end"`
}

type rdPosition struct {
	Line int `json:"line"`
}

type rdSuggestion struct {
	Range rdRange `json:"range"`
	Text  string  `json:"text"`
}

var rdSeverities = map[string]string{finding.Error: "ERROR", finding.Warning: "WARNING", finding.Note: "INFO"}

func (r *Report) rdjson() rdResult {
	result := rdResult{Source: rdSource{toolName}, Diagnostics: []rdDiagnostic{},
		Outcome: r.Outcome, Skipped: r.document().Skipped, Markdown: r.markdown(commentBytes)}
	for _, f := range r.gravestFirst() {
		lines := rdRange{rdPosition{f.Line}, rdPosition{f.LastLine()}}
		// Reviewdog posts the message as Markdown.
		d := rdDiagnostic{Message: prose(f.Message) + " (" + code(f.ID) + ")", Location: rdLocation{f.Path, lines}, Severity: rdSeverities[f.Severity]}
		if f.hasFix() {
			d.Suggestions = []rdSuggestion{{lines, f.Fix}}
		}
		result.Diagnostics = append(result.Diagnostics, d)
	}
	return result
}
