package main

import (
	"encoding/json"
	"errors"
	"os"
	"time"

	"hypervigilant/internal/finding"
	"hypervigilant/internal/glob"
	"hypervigilant/internal/route"
	"hypervigilant/internal/secret"
	"hypervigilant/internal/store"
	"hypervigilant/internal/tool"
)

// fixes times the writing of stored fixes in a repository, from the command's start to its end.
func fixes(b *bench) {
	p := b.newProject(b.notes(10_000), b.rig.URL)
	p.do("watch --once")
	one := func() time.Duration { return p.timed("fix " + storeFixes(p, 1))() }
	row(b, "`fix`, one stored fix", median(9, one), atMost(50*ms))
	storeFixes(p, 100)
	note(b, "`fix --all`, 100 stored fixes", p.timed("fix --all")())
	fillHistory(p)
	row(b, "`fix`, one stored fix, full history", median(9, one), atMost(50*ms))
}

// storeFixes reports findings with a fix as a turn would, each on a line saved for it, and returns the last one's id.
func storeFixes(p *project, n int) (id string) {
	st := must(store.Open(p.state))
	defer func() { check(st.Close()) }()
	tools := findingTools(p, st)
	for range n {
		s := p.saveCold()
		reportFinding(p, tools, arguments{"path": s.path, "quote": s.mark, "severity": "error", "message": "Unclear.", "fix": "Fixed."})
	}
	return tools.Reported()[n-1].ID
}

func findingTools(p *project, st *store.Store) *finding.Tools {
	return finding.NewTracker(st, "", secret.New(glob.Set{}, "")).Tools(finding.ToolOptions{Route: route.Project, Files: os.DirFS(p.root)})
}

func reportFinding(p *project, tools *finding.Tools, report arguments) {
	if result := tools.Run(p.ctx, tool.Call{Name: finding.ReportTool, Input: must(json.Marshal(report))}); result.IsError {
		check(errors.New(result.Text))
	}
}
