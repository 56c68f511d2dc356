package main

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"time"

	projects "hypervigilant/engine/project"
	"hypervigilant/gitwatch"
	"hypervigilant/internal/diff"
	"hypervigilant/internal/display"
)

// commits times the hook, the way from a commit to the model, and the reading of a commit.
func commits(b *bench) {
	small, largest := b.notes(1_000), b.notes(100_000)
	closed := must(net.Listen("tcp", "127.0.0.1:0"))
	check(closed.Close())
	b.scoped(func() { hookCost(b.newProject(small, b.rig.URL), small.name) })
	b.scoped(func() { hookCost(b.newProject(small, "ws://"+closed.Addr().String()), small.name+", server down") })
	b.scoped(func() { hookCost(b.newProject(largest, b.rig.URL), largest.name) })
	for _, t := range []*tree{b.notes(10_000), largest} {
		b.scoped(func() { commitToModel(b.newProject(t, b.rig.URL)) })
	}
	for _, files := range []int{1, 1_000} {
		b.scoped(func() { commitToChanges(b.newProject(largest, b.rig.URL), files) })
	}
}

func (p *project) installHooks() {
	p.do("hooks install")
	p.later(func() {
		p.stopWorkers()
		_, _ = os.RemoveAll(filepath.Join(p.root, ".git/hypervigilant")), os.RemoveAll(filepath.Join(p.root, ".git/hooks"))
	})
}

// lastCommit is when git last moved the branch.
func (p *project) lastCommit() time.Time {
	return must(os.Stat(filepath.Join(p.root, ".git/logs/HEAD"))).ModTime()
}

// hookCost takes turns between commits with no hook, with ours, and with lefthook running `true`. It
// leaves out what git does before it moves the branch, which in a large repository varies by more than a hook costs.
func hookCost(p *project, label string) {
	const theirs = ".git/lefthook-hooks"
	lefthook := filepath.Join(p.peers, "lefthook/lefthook")
	check(os.Setenv("LEFTHOOK_BIN", lefthook))
	p.write("lefthook.yml", []byte("post-commit:\n  commands:\n    nothing:\n      run: \"true\"\n"))
	p.exec(p.root, lefthook, "install")
	p.exec(p.root, "sh", "-c", `rm -rf "$0" && mkdir "$0" && mv .git/hooks/post-commit "$0" && rm -rf .git/hooks/*`, theirs)
	check(os.Rename(filepath.Join(p.root, "lefthook.yml"), filepath.Join(p.root, ".git/lefthook.yml")))
	check(os.Setenv("LEFTHOOK_CONFIG", filepath.Join(p.root, ".git/lefthook.yml")))
	p.installHooks()
	with := func(hooks string) func() time.Duration {
		return func() time.Duration {
			p.exec(p.root, "git", "add", p.saveCold().path)
			p.exec(p.root, "git", "-c", "core.hooksPath="+hooks, "commit", "-qm", "Work")
			return time.Since(p.lastCommit())
		}
	}
	ours := func() time.Duration {
		defer p.sleep(300 * ms) // for the worker, which must not slow the next commit
		return with(".git/hooks")()
	}
	took := medians(11, with(os.DevNull), with(theirs), ours)
	row(p.bench, label+": what the hook adds", took[2]-took[0], atMost(10*ms), beside("lefthook", took[1]-took[0]))
}

func commitToModel(p *project) {
	p.installHooks()
	w, _ := p.watch()
	path := p.cold()
	row(p.bench, p.name+": commit to model, with a watcher", median(11, func() time.Duration {
		p.turn(w, path)
		return p.timeCommit(w, path)
	}), atMost(150*ms))
}

// timeCommit commits a file, and returns how long that took to reach the model. It waits for the reply that w prints.
func (p *project) timeCommit(w *process, path string) time.Duration {
	began := time.Now()
	p.exec(p.root, "git", "commit", "-qm", "Work", path)
	arrived := p.await(p.messages, began, "a commit was made").at
	p.await(w.output, arrived, reply)
	return arrived.Sub(p.lastCommit())
}

// commitToChanges has no command of its own, so it runs here: open the repository, read the commit, print each patch.
func commitToChanges(p *project, files int) {
	for range files {
		p.saveCold()
	}
	p.commitAll(p.tree)
	loaded := must(projects.Load(p.root, p.config))
	secrets := loaded.Secrets()
	st := must(loaded.ScratchStore(p.ctx))
	defer func() { _ = st.Close() }()
	filter := gitwatch.NewFilter(loaded.Selection(p.root).Access(st), loaded.Config.MaxFileSizeBytes)
	took := medians(9, func() time.Duration {
		began := time.Now()
		repo := must(gitwatch.Open(p.ctx, p.root))
		defer repo.Close()
		changes := must(repo.Commit(p.ctx, "HEAD", filter)).Changes
		for _, c := range changes {
			diff.Patch(c, secrets.Mask)
		}
		if len(changes) != files {
			fail("a commit of %d files gave %d changes", files, len(changes))
		}
		return time.Since(began)
	}, p.timer(p.root, "git", "show"))
	git := beside("git show", took[1])
	target := git.times(2)
	if files == 1 {
		target = atMost(60 * ms)
	}
	row(p.bench, fmt.Sprintf("%s: a commit of %s to patches", p.name, display.Count(files, "file")), took[0], target, git)
}
