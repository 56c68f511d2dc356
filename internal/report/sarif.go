package report

import (
	"net/url"
	"regexp"
	"strings"
	"sync"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
)

const ruleID = "review"

func (r *Report) sarif(version string) *sarif.Report {
	rule := sarif.NewRule(ruleID).WithDescription("A problem that the reviewing agent reported")
	driver := sarif.NewToolComponent().WithName("hypervigilant").WithVersion(version).AddRule(rule)
	run := sarif.NewRun().WithTool(sarif.NewTool().WithDriver(driver)).AddInvocation(r.invocation())
	run.Properties = sarif.NewPropertyBag().Add("outcome", r.Outcome).Add("summary", r.document().Summary)
	for _, f := range r.Findings {
		place := location(f.Path)
		place.PhysicalLocation.WithRegion(sarif.NewRegion().WithStartLine(f.Line))
		run.AddResult(sarif.NewRuleResult(ruleID).WithRuleIndex(0).WithLevel(f.Severity).WithMessage(message(f.Message)).
			AddLocation(place).WithPartialFingerprints(map[string]string{"findingId/v1": f.ID}))
	}
	log := sarif.NewReport()
	log.AddRun(run)
	return log
}

// invocation is where SARIF tells a run that found nothing from one that did not look.
func (r *Report) invocation() *sarif.Invocation {
	invocation := sarif.NewInvocation().WithExecutionSuccessful(r.Outcome != Failed)
	notify := func(level, text string) *sarif.Notification {
		n := sarif.NewNotification().WithLevel(level).WithMessage(message(text))
		invocation.AddToolExecutionNotification(n)
		return n
	}
	for _, skip := range r.Skipped {
		notify(sarif.LevelWarning, "Skipped: "+skip.Reason).AddLocation(location(skip.Path))
	}
	if r.Outcome == Failed {
		notify(sarif.LevelError, r.verdictWithCause())
	} else {
		notify(sarif.LevelNote, r.verdict())
	}
	return invocation
}

func location(path string) *sarif.Location {
	uri := (&url.URL{Path: path}).String()
	return sarif.NewLocationWithPhysicalLocation(sarif.NewPhysicalLocation().WithArtifactLocation(sarif.NewSimpleArtifactLocation(uri)))
}

var placeholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{\d+\}`) })

// message escapes what SARIF would read as a placeholder or a link. Other braces and brackets stay,
// because most readers show the escapes.
func message(text string) *sarif.Message {
	if strings.Contains(text, "](") {
		text = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`).Replace(text)
	}
	return sarif.NewTextMessage(placeholder().ReplaceAllString(text, "{$0}"))
}
