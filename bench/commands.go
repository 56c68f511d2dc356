package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"hypervigilant/internal/event"
	"hypervigilant/internal/testkit/standin"
)

// timings is a column of the table of commands.
type timings struct {
	*project
	labels []string
	took   []time.Duration
}

// commands times every other command in a small repository and a large one.
func commands(b *bench) {
	var small, large timings
	b.scoped(func() { small.measure(b.newProject(b.notes(1_000), b.rig.URL)) })
	b.scoped(func() { large.measure(b.newProject(b.notes(100_000), b.rig.URL)) })
	fmt.Print("| Command | 1,000 notes | 100,000 notes |\n|---|---|---|\n")
	for i, label := range small.labels {
		fmt.Printf("| %s | %s | %s |\n", label, show(small.took[i]), show(large.took[i]))
	}
}

func (c *timings) add(label string, took time.Duration) {
	c.labels, c.took = append(c.labels, label), append(c.took, took)
}

// repeat is for commands that can run again to the same effect.
func (c *timings) repeat(commands ...string) {
	for _, command := range commands {
		c.add("`"+command+"`", median(3, c.timed(command)))
	}
}

func (c *timings) once(command, remark string) { c.add("`"+command+"`"+remark, c.timed(command)()) }

func (c *timings) measure(p *project) {
	c.project = p
	for _, command := range []string{"version", "help", "completion bash", "runtime status"} {
		c.add("`"+command+"`", median(3, p.timer(p.root, append([]string{p.program}, strings.Fields(command)...)...)))
	}
	settings := p.read("hypervigilant.toml")
	c.add("`init`", p.timer(p.root, p.program, "init", "--force", "--backend", "remote", "--server-url", p.rig.URL, "--agent-id", p.agent)())
	p.write("hypervigilant.toml", settings)
	p.do("watch --once")
	c.repeat("doctor", "permissions status", "permissions yolo", "prompts list", "prompts test note.md", "watch --once")
	_, refused := p.expect(1, p.root, p.argv("scan")...)
	c.add("`scan`, refused as over budget", refused)
	c.afterSaves()
	c.inGit()
	p.write("hypervigilant.toml", append(settings, "[worktree]\nenabled = true\n"...))
	c.inWorktree()
}

// editing has the agent edit a file in its next turn.
func (c *timings) editing(s save) {
	c.call.Store(new(standin.Use("Edit", arguments{"file_path": s.path, "old_string": s.mark, "new_string": "Fixed."})))
}

func (c *timings) afterSaves() {
	s := c.saveCold()
	c.add("`watch --once --dry-run`, one change", median(3, c.timed("watch --once --dry-run")))
	c.call.Store(new(standin.Use("ReportFinding", arguments{"path": s.path, "line": 1, "severity": "note", "message": "Unclear."})))
	c.once("watch --once", ", one change and a finding")
	var open []event.Issue
	check(json.Unmarshal([]byte(c.do("findings --json")), &open))
	c.repeat("findings", "log", "conversations list")
	c.add("`findings dismiss`", c.timed("findings dismiss "+open[0].ID)())
	c.editing(c.saveCold())
	c.do("watch --once")
	c.add("`status`, after an edit by the agent", median(3, c.timed("status")))
	c.once("undo", "")
	c.once("conversations reset", "")
}

func (c *timings) inGit() {
	c.exec(c.root, "git", "add", "-A")
	c.repeat("review --staged --dry-run", "review --staged")
	c.commitAll(c.tree)
	c.repeat("review --dry-run", "review", "hooks install", "hooks status")
	c.once("hooks uninstall", "")
}

func (c *timings) inWorktree() {
	c.once("watch --once", ", creating the worktree")
	inside := *c.tree
	for line := range strings.Lines(c.exec(c.root, "git", "worktree", "list", "--porcelain")) {
		if dir, ok := strings.CutPrefix(strings.TrimSpace(line), "worktree "); ok {
			inside.root = dir
		}
	}
	c.editing(inside.appendTo(c.cold()))
	c.once("watch --once", ", committing an edit in the worktree")
	c.repeat("worktree status", "worktree diff")
	c.once("worktree merge", "")
	c.once("worktree cleanup", "")
}
