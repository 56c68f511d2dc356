package report

import (
	"fmt"
	"strings"

	"hypervigilant/internal/display"
	"hypervigilant/internal/finding"
)

var (
	dataEscaper     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	propertyEscaper = strings.NewReplacer(":", "%3A", ",", "%2C")
)

// annotations is workflow commands for GitHub Actions, one a line. GitHub shows only a step's first ten of
// each level, so the verdict comes first, and all the skipped files share one. The log shows the text
// of every one but not its place, so the text repeats that.
func (r *Report) annotations() string {
	var out strings.Builder
	if r.Outcome == Failed {
		fmt.Fprintf(&out, "::error title=Hypervigilant::%s\n", data(r.verdictWithCause()))
	} else {
		fmt.Fprintf(&out, "::notice title=Hypervigilant::%s\n", data(strings.TrimSpace(r.verdict()+"\n"+r.Summary)))
	}
	var skipped []string
	for _, group := range r.skippedByReason() {
		for _, path := range group.paths {
			skipped = append(skipped, "Skipped "+path+": "+group.reason)
		}
	}
	if len(skipped) > 0 {
		fmt.Fprintf(&out, "::notice title=Hypervigilant::%s\n", data(strings.Join(skipped, "\n")))
	}
	for _, f := range r.Findings {
		out.WriteString(f.annotation())
	}
	return out.String()
}

func (f Finding) annotation() string {
	level, place := f.Severity, "file="+property(f.Path)
	if level == finding.Note {
		level = "notice"
	}
	if f.Line > 0 {
		place += fmt.Sprintf(",line=%d", f.Line)
	}
	if f.LastLine() > f.Line {
		place += fmt.Sprintf(",endLine=%d", f.LastLine())
	}
	return fmt.Sprintf("::%s %s,title=Hypervigilant %s::%s\n", level, place, property(f.ID), data(f.Place()+": "+f.Message))
}

func data(text string) string { return dataEscaper.Replace(display.EscapeText(Defuse(text))) }

func property(text string) string { return propertyEscaper.Replace(data(text)) }
