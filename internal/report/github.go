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

// annotations is workflow commands for GitHub Actions, one a line, the verdict last.
func (r *Report) annotations() string {
	var out strings.Builder
	for _, f := range r.Findings {
		level := f.Severity
		if level == finding.Note {
			level = "notice"
		}
		fmt.Fprintf(&out, "::%s file=%s,line=%d,title=Hypervigilant %s::%s\n", level, property(f.Path), f.Line, property(f.ID), data(f.Message))
	}
	for _, skip := range r.Skipped {
		fmt.Fprintf(&out, "::notice title=Hypervigilant::%s\n", data("Skipped "+skip.Path+": "+skip.Reason))
	}
	if r.Outcome == Failed {
		fmt.Fprintf(&out, "::error title=Hypervigilant::%s\n", data(r.verdictWithCause()))
	} else {
		fmt.Fprintf(&out, "::notice title=Hypervigilant::%s\n", data(strings.TrimSpace(r.verdict()+"\n"+r.Summary)))
	}
	return out.String()
}

func data(text string) string { return dataEscaper.Replace(display.EscapeText(Defuse(text))) }

func property(text string) string { return propertyEscaper.Replace(data(text)) }
