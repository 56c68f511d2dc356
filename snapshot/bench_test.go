package snapshot

import (
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"
)

// fillWithNotes writes notes of about 4 kB in words of a seeded vocabulary.
func (p *project) fillWithNotes(count, perFolder int) *project {
	random := rand.New(rand.NewPCG(1, 2))
	words := make([]string, 5000)
	for i := range words {
		for range 2 + random.IntN(8) {
			words[i] += string(rune('a' + random.IntN(26)))
		}
	}
	for i := range count {
		var text strings.Builder
		for text.Len() < 4000 {
			text.WriteString(words[random.IntN(1+random.IntN(len(words)))] + " ")
		}
		p.write(fmt.Sprintf("area%d/topic%d/note%d.md", i/perFolder/25, i/perFolder, i), text.String())
	}
	p.include("**/*.md", "**/*.txt")
	return p
}

// measure also reports CPU time, which other load on the machine disturbs less.
func measure(b *testing.B, step func()) {
	b.ReportAllocs()
	before := cpuTime()
	for b.Loop() {
		step()
	}
	b.ReportMetric(float64(cpuTime()-before)/float64(b.N)/float64(time.Millisecond), "cpu-ms/op")
}

func BenchmarkTree(b *testing.B) {
	for _, shape := range []struct {
		name             string
		count, perFolder int
	}{{"1k", 1000, 20}, {"10k", 10_000, 20}, {"100k", 100_000, 20}, {"flat100k", 100_000, 100_000}} {
		b.Run(shape.name, func(b *testing.B) { benchmarkTree(b, newProject(b).fillWithNotes(shape.count, shape.perFolder)) })
	}
}

func benchmarkTree(b *testing.B, p *project) {
	b.Run("FirstRun", func(b *testing.B) {
		measure(b, func() {
			p.stop()
			p.must(os.RemoveAll(p.stateDir))
			p.start().stop()
		})
	})
	p.start()
	b.Run("QuietSweep", func(b *testing.B) {
		measure(b, func() { p.pollEverything(b.Context()) })
		var memory runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&memory)
		b.ReportMetric(float64(memory.HeapAlloc)/1e6, "live-MB")
	})
	b.Run("Folders", func(b *testing.B) { measure(b, func() { p.poll(b.Context(), p.currentPlan().folders) }) })
	b.Run("Hot", func(b *testing.B) { measure(b, func() { p.poll(b.Context(), p.hotVisits(true)) }) })
	status := func(b *testing.B) { measure(b, func() { p.start().Summary() }) }
	p.options.ReadOnly = true
	b.Run("Status", status)
	p.git("init", "--quiet")
	b.Run("StatusInRepository", status)
}
