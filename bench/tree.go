package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

const (
	noteBytes    = 4000
	notesAFolder = 20
)

// tree is a folder of files to watch.
type tree struct {
	name       string
	root       string
	extensions []string
	untouched  []string // in random order
	prose      *prose
}

func (b *bench) newTree(name string) *tree {
	return &tree{name: name, root: must(os.MkdirTemp(b.dir, "tree-")), extensions: []string{"md", "txt"}, prose: newProse()}
}

func (t *tree) globs() (globs []string) {
	for _, extension := range t.extensions {
		globs = append(globs, "**/*."+extension)
	}
	return globs
}

func notePath(i int) string {
	folder := i / notesAFolder
	return fmt.Sprintf("area-%03d/topic-%02d/note-%06d.md", folder/25, folder%25, i)
}

// fill writes n notes, last changed between a month and two years ago.
func (t *tree) fill(n, length int, path func(i int) string) *tree {
	for i := range n {
		t.write(path(i), t.prose.note(length))
		t.age(path(i))
		t.untouched = append(t.untouched, path(i))
	}
	t.shuffle()
	return t
}

func (t *tree) age(path string) {
	then := time.Now().Add(-time.Duration((30 + 700*t.prose.Float64()) * float64(24*time.Hour)))
	check(os.Chtimes(filepath.Join(t.root, path), then, then))
}

func (t *tree) shuffle() {
	t.prose.Shuffle(len(t.untouched), func(i, j int) { t.untouched[i], t.untouched[j] = t.untouched[j], t.untouched[i] })
}

func (t *tree) write(path string, text []byte) {
	location := filepath.Join(t.root, path)
	check(os.MkdirAll(filepath.Dir(location), 0o755))
	check(os.WriteFile(location, text, 0o644))
}

// cold returns a file that nobody has saved.
func (t *tree) cold() (path string) {
	path, t.untouched = t.untouched[0], t.untouched[1:]
	return path
}

// folder makes a plain folder of n notes.
func (b *bench) folder(n int) *tree {
	defer b.exec(".", "sync")
	return b.newTree(humanize.Comma(int64(n))+" notes").fill(n, noteBytes, notePath)
}

// notes returns the repository of n notes that the sections share.
func (b *bench) notes(n int) *tree {
	return b.shared(fmt.Sprint(n), func() *tree { return b.folder(n) })
}

// goSource returns a repository of Go's own source, a tree that nothing here was tuned to.
func (b *bench) goSource() *tree {
	return b.shared("go", func() *tree {
		t := b.newTree("Go's src")
		t.extensions = []string{"go"}
		b.exec(t.root, "cp", "-RL", "--no-preserve=mode", strings.TrimSpace(b.exec(".", "go", "env", "GOROOT"))+"/src/.", ".")
		b.exec(t.root, "git", "init", "-q")
		for path := range strings.FieldsFuncSeq(b.exec(t.root, "git", "ls-files", "-oz", "--exclude-standard"), isNull) {
			t.age(path)
			if strings.HasSuffix(path, ".go") && must(os.Stat(filepath.Join(t.root, path))).Size() < maxSaved && !t.isGenerated(path) {
				t.untouched = append(t.untouched, path)
			}
		}
		t.shuffle()
		return t
	})
}

// isGenerated reports a file that a message would only name, so that no save of it could be timed.
func (t *tree) isGenerated(path string) bool {
	text := bytes.ToLower(must(os.ReadFile(filepath.Join(t.root, path))))
	return bytes.Contains(text, []byte("generated")) || bytes.Contains(text, []byte("do not edit"))
}

func isNull(r rune) bool { return r == 0 }

// everyTree lists the trees that most figures are taken on.
func (b *bench) everyTree() []*tree {
	return []*tree{b.notes(1_000), b.notes(10_000), b.notes(100_000), b.goSource()}
}

// shared builds a tree once, and hands it out with all that earlier sections did to it committed.
func (b *bench) shared(key string, build func() *tree) *tree {
	t := b.trees[key]
	if t == nil {
		t = build()
		b.trees[key] = t
		b.initRepository(t)
	} else if b.exec(t.root, "git", "status", "--porcelain") != "" {
		b.commitAll(t)
	}
	return t
}

func (b *bench) initRepository(t *tree) {
	b.exec(t.root, "git", "init", "-q")
	for key, value := range map[string]string{"user.name": "Bench", "user.email": "bench@example.invalid", "gc.auto": "0"} {
		b.exec(t.root, "git", "config", key, value)
	}
	t.write(".git/info/exclude", []byte("/hypervigilant.toml\n/lefthook.yml\n"))
	// The threshold sends the files straight to a pack, as in a clone.
	b.exec(t.root, "git", "-c", "core.bigFileThreshold=1", "-c", "core.compression=1", "add", "-A")
	b.commitAll(t)
	b.exec(t.root, "git", "repack", "-dq")
	b.exec(".", "sync")
}

func (b *bench) commitAll(t *tree) {
	b.exec(t.root, "git", "add", "-A")
	b.exec(t.root, "git", "-c", "core.hooksPath="+os.DevNull, "commit", "-qm", "Work")
}

// prose writes seeded text with the word frequencies of English, so that it compresses like English.
type prose struct {
	*rand.Rand
	words []string
	rank  *rand.Zipf
}

func newProse() *prose {
	p := &prose{Rand: rand.New(rand.NewPCG(1, 2))}
	p.words = strings.Fields(`the of and to a in that is was it for on with as we be at by this had not are but from or have an they
		which one you were all there would their when who will more no if out so what up its about into than them can only other new
		some could time these two may then do first any now such like our over even most made after also many before must through`)
	syllables := strings.Fields(`re con in de ter al ing er pro com tion ly ment ver sta man per ex ac an ar ble cal ful ni or pre
		ra ri si ti ty un ven lo mi nal ous port sen tra ure ward light ship ness ed es ic is ive ma mo par ro sur tu vi work`)
	for len(p.words) < 20_000 {
		var word string
		for range 2 + p.IntN(2) {
			word += syllables[p.IntN(len(syllables))]
		}
		p.words = append(p.words, word)
	}
	p.rank = rand.NewZipf(p.Rand, 1.15, 2.7, uint64(len(p.words)-1))
	return p
}

func (p *prose) sentence() []byte {
	var text []byte
	for range 6 + p.IntN(16) {
		text = append(append(text, p.words[p.rank.Uint64()]...), ' ')
	}
	return slices.Concat(bytes.ToUpper(text[:1]), text[1:len(text)-1], []byte(".\n"))
}

// note is Markdown of about that many bytes, a sentence a line.
func (p *prose) note(length int) []byte {
	text := append([]byte("# "), p.sentence()...)
	for len(text) < length {
		if p.IntN(4) == 0 {
			text = append(text, '\n')
		}
		text = append(text, p.sentence()...)
	}
	return text
}
