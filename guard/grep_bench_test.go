package guard

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"
)

// BenchmarkGrep searches 10,000 notes of 4 kB, beside ripgrep where that is installed.
func BenchmarkGrep(b *testing.B) {
	p := newProject(b, nil)
	random := rand.New(rand.NewPCG(1, 2))
	words := strings.Fields("the of and a to in is that for it with as was on be by review change folder agent note draft plan release meeting budget")
	for i := range 10_000 {
		var note strings.Builder
		for note.Len() < 4000 {
			note.WriteString(words[random.IntN(len(words))] + string(" \n"[random.IntN(12)/11]))
		}
		if i%1000 == 0 {
			note.WriteString("rendezvous 2031\n")
		}
		p.save(fmt.Sprintf("%03d/%02d.md", i/20, i%20), note.String())
	}
	for _, where := range []string{"folder", "repository"} {
		if where == "repository" {
			p.git("init", "-q")
			p.git("add", ".")
		}
		a := p.agent()
		for _, search := range [][2]string{{"literal", "rendezvous"}, {"any case", "(?i)RENDEZVOUS"}, {"regexp", `rendez\w+ \d+`}, {"no literal", `\w{10}`}} {
			b.Run(where+"/"+search[0]+"/Grep", func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					expectTenLines(b, a.does("Grep", args{"pattern": search[1]}))
				}
			})
			if _, err := exec.LookPath("rg"); err != nil {
				continue
			}
			b.Run(where+"/"+search[0]+"/ripgrep", func(b *testing.B) {
				for b.Loop() {
					out, _ := exec.CommandContext(b.Context(), "rg", "--no-config", "-n", "-g", "!state", search[1], p.root).Output()
					expectTenLines(b, string(out))
				}
			})
		}
	}
}

func expectTenLines(b *testing.B, out string) {
	if strings.Count(out, "\n") != 10 {
		b.Fatalf("found %q", out)
	}
}
