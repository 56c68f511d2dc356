package report

import (
	"net/url"
	"regexp"
	"strings"
	"sync"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
)

const (
	ruleID   = "review"
	ruleText = "A model read the change and reported this problem. It stays open until the model resolves it or a person dismisses it."
	ruleHelp = "Fix the problem and push again. If it is intended, run `hypervigilant findings dismiss ID --why REASON --conversation NAME`."
)

func (r *Report) sarif(version string) *sarif.Report {
	// GitHub's code scanning wants all three texts.
	rule := sarif.NewRule(ruleID).WithDescription("A problem that the reviewing agent reported").
		WithFullDescription(sarif.NewMultiformatMessageString().WithText(ruleText)).
		WithHelp(sarif.NewMultiformatMessageString().WithText(ruleHelp))
	driver := sarif.NewToolComponent().WithName(toolName).WithVersion(version).AddRule(rule)
	run := sarif.NewRun().WithTool(sarif.NewTool().WithDriver(driver)).AddInvocation(r.invocation())
	run.Properties = sarif.NewPropertyBag().Add("outcome", r.Outcome).Add("summary", r.document().Summary)
	for _, f := range r.Findings {
		run.AddResult(f.result())
	}
	log := sarif.NewReport()
	log.AddRun(run)
	return log
}

func (f Finding) result() *sarif.Result {
	// Code scanning needs a line, also for a finding on a whole file.
	lines := sarif.NewRegion().WithStartLine(max(1, f.Line)).WithEndLine(max(1, f.LastLine()))
	place := location(f.Path)
	place.PhysicalLocation.WithRegion(lines)
	// Reviewdog posts the Markdown if there is one, and else the text as if it were Markdown.
	text := message(f.Message).WithMarkdown(withoutPlaceholders(prose(f.Message)))
	// Code scanning reads only primaryLocationLineHash. With the id in it, an alert follows its finding.
	result := sarif.NewRuleResult(ruleID).WithRuleIndex(0).WithLevel(f.Severity).WithMessage(text).AddLocation(place).
		WithPartialFingerprints(map[string]string{"findingId/v1": f.ID, "primaryLocationLineHash": f.ID + ":1"})
	if f.hasFix() {
		replacement := sarif.NewReplacement().WithDeletedRegion(lines).WithInsertedContent(sarif.NewArtifactContent().WithText(f.Fix))
		result.AddFixe(sarif.NewFix().AddArtifactChange(
			sarif.NewArtifactChange().WithArtifactLocation(place.PhysicalLocation.ArtifactLocation).AddReplacement(replacement)))
	}
	return result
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
	return sarif.NewTextMessage(withoutPlaceholders(text))
}

func withoutPlaceholders(text string) string { return placeholder().ReplaceAllString(text, "{$0}") }
