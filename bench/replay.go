package main

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"
)

const replayedSaves = 89

// replay writes the latest changes of a real history in place, one after the other, in a folder beside 10,000 notes.
func replay(b *bench) {
	t := b.folder(10_000)
	t.extensions = []string{"md", "txt", "go", "txtar", "toml", "sql", "ts", "js", "py", "rs", "c", "h", "java"}
	base, versions := b.latestVersions(t.extensions)
	archive := path.Join(b.dir, "base.tar")
	b.exec(b.history, "git", "archive", "--prefix=project/", "-o", archive, base)
	b.exec(t.root, "tar", "-xf", archive)
	for name := range strings.Lines(b.exec(t.root, "find", "project", "-type", "f")) {
		t.age(strings.TrimSuffix(name, "\n"))
	}
	b.initRepository(t)

	r, n := b.againstPeers(t), len(versions)
	ours, peers := r.run(n, func() save {
		v := versions[0]
		versions = versions[1:]
		return t.save("project/"+v.path, v.text, t.write)
	})
	best := slices.MinFunc(peers, func(a, b other[time.Duration]) int { return cmp.Compare(a.value, b.value) })
	row(b, fmt.Sprintf("Mean of %d saves from a repository's history", n), ours, best.sooner(2), peers...)
}

type version struct {
	path string
	text []byte
}

// latestVersions lists what the newest commits wrote, oldest first, and the commit before them.
func (b *bench) latestVersions(extensions []string) (base string, versions []version) {
	git := func(args ...string) string { return b.exec(b.history, append([]string{"git"}, args...)...) }
	commits := strings.Fields(git("rev-list", "--first-parent", "HEAD"))
	for i := 0; i+1 < len(commits) && len(versions) < replayedSaves; i++ {
		base = commits[i+1]
		var written []version
		for name := range strings.FieldsFuncSeq(git("diff", "-z", "--name-only", "--no-renames", "--diff-filter=AM", base, commits[i]), isNull) {
			if !slices.Contains(extensions, strings.TrimPrefix(path.Ext(name), ".")) {
				continue
			}
			if text := git("show", commits[i]+":"+name); len(text) < maxSaved && !strings.Contains(text, "\x00") {
				written = append(written, version{name, []byte(text)})
			}
		}
		versions = append(written, versions...)
	}
	if len(versions) == 0 {
		fail("%s has no history of text files to replay; name another repository with HISTORY=", b.history)
	}
	return base, versions[:min(len(versions), replayedSaves)]
}
