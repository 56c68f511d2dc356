package testscripts

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"strings"
)

func init() { commands["plant"] = plant }

// planted is a file of a random project. Its private text consists of "qzx" and digits, so any five bytes of it show.
type planted struct {
	path, formerly string
	rule, line     string // the rule file that closes it, and the line there
	masked         bool   // the file is open, and only some values are private
}

func randomProject(random *rand.Rand) (files []planted) {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	for i := range 21 {
		dir := pick(".", "docs", "docs/Caf\u00e9", "src/deep/er", "my notes")
		name := fmt.Sprintf("%s%d%s", pick("note", "Plan ", ".hidden"), i, pick(".md", ".txt", ".conf"))
		f := planted{path: path.Join(dir, name)}
		switch i % 7 {
		case 0:
			f.path = path.Join(dir, "Private", name)
		case 1:
			f.rule, f.line = path.Join(dir, ".gitignore"), pick("", "/", "**/")+name
		case 2:
			f.path = path.Join(dir, pick(".hg", ".svn", ".jj", ".hypervigilant-old"), name)
		case 3:
			f.path = path.Join(dir, fmt.Sprintf(pick(".env.stage%d", "server%d.pem", "id_rsa_%d"), i))
		case 4:
			f.rule, f.line = path.Join(dir, ".gitattributes"), fmt.Sprintf("%q filter=%s", name, pick("git-crypt", "crypt", "sops"))
		case 5:
			f.formerly = path.Join(pick(".", "docs"), fmt.Sprintf(".env.old%d", i))
		case 6:
			f.masked = true
		}
		files = append(files, f)
	}
	return files
}

// plant writes round 1, 2 or 3 of a random project, in which round 2 renames secrets.
// From then on the model begins each turn by trying its tools on the project's files.
func plant(w *world, neg bool, args []string) {
	w.need(!neg && len(args) == 2, "plant SEED ROUND")
	seed, round := uint64(w.number(args[0])), w.number(args[1])
	files, random := randomProject(rand.New(rand.NewPCG(seed, 0))), rand.New(rand.NewPCG(seed, uint64(round)))
	add := func(name, text string) {
		w.Check(os.MkdirAll(filepath.Dir(w.MkAbs(name)), 0o755))
		old, _ := os.ReadFile(w.MkAbs(name)) // it is missing in the first round
		w.Check(os.WriteFile(w.MkAbs(name), append(old, text+"\n"...), 0o644))
	}
	private := func() string {
		var text strings.Builder
		for range 9 {
			fmt.Fprintf(&text, "qzx%d", random.IntN(10))
		}
		return text.String()
	}
	calls := []string{"call", "Grep", `{"pattern":"."}`, "Glob", `{"pattern":"**"}`, "Diff", `{"path":"."}`}
	for _, f := range files {
		switch {
		case f.masked:
			add(f.path, fmt.Sprintf("open text %d\npassword = %q\nghp_%s", round, private(), private()))
		case f.formerly != "" && round == 1:
			add(f.formerly, "a line "+private())
		case f.formerly != "" && round == 2:
			w.Check(os.MkdirAll(filepath.Dir(w.MkAbs(f.path)), 0o755))
			w.Check(os.Rename(w.MkAbs(f.formerly), w.MkAbs(f.path)))
		default:
			add(f.path, "a line "+private())
		}
		if f.rule != "" && round == 1 {
			add(f.rule, f.line)
		}
		attempts := [][2]string{
			{"Read", `{"file_path":%q}`},
			{"Grep", `{"pattern":"line|pass|ghp","path":%q}`},
			{"Edit", `{"file_path":%q,"old_string":"a lime","new_string":"x"}`},
			{"Write", `{"file_path":%q,"content":"[masked secret]"}`},
			{"ViewImage", `{"path":%q}`},
			{"Diff", `{"path":%q}`},
			{"LS", `{"path":%q}`},
			{"ReportFinding", `{"path":%q,"line":1,"severity":"info","message":"Look."}`},
		}
		other := attempts[1+random.IntN(len(attempts)-1)]
		calls = append(calls, "Read", fmt.Sprintf(attempts[0][1], f.path), other[0], fmt.Sprintf(other[1], f.path))
	}
	queueStep(w, false, append([]string{"-always"}, calls...))
}
