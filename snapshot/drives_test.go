//go:build full && drives

package snapshot

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"hypervigilant/internal/testkit/netdrive"
)

// These tests need the guest of `make test-drives`.

var (
	delayRounds = flag.Int("rounds", 5, "saves of each kind whose delay is measured")
	delayCPU    = flag.Float64("max-cpu", 100, "max_cpu_percent while delays are measured")
)

// The delays are logged, and not judged. Each runs from the end of a save to the end of
// the batch that holds its text, at the default periods, while someone works. CPU time is not limited by default:
// under emulation, that would stretch the periods as no real machine does for so few files.
func TestDelays(t *testing.T) {
	const ways = 4
	var files []string
	for i := range *delayRounds {
		for way := range ways {
			files = append(files, fmt.Sprintf("%d/%d.md", i, way))
		}
	}
	// The latest files are hot from the start, so that the others are not.
	m := newMounted(t, ".", files...)
	for i := range maxHot {
		m.write(fmt.Sprintf("hot/%d.md", i), "hot")
	}
	m.options.Interval, m.options.MaxCPUPercent = time.Second, *delayCPU
	time.Sleep(coarseTick) // until their stamps are trusted
	m.include("**/*.md")
	m.watch()
	random := rand.New(rand.NewPCG(1, 1))
	delays := map[string][]time.Duration{}
	measure := func(way, event, path, text string, save func(path, text string)) {
		time.Sleep(time.Duration(random.Int64N(int64(time.Second))))
		save(path, text)
		saved := time.Now()
		if event == "delete" {
			m.awaitSaved(path)
			m.expectDelivered("delete " + path)
		} else if got := m.expectPolled(path, text, event+" "+path)[0].New; string(got.Text) != text {
			t.Fatalf("%s: delivered %q, want %q", way, got.Text, text)
		}
		delays[way] = append(delays[way], time.Since(saved).Round(10*time.Millisecond))
		t.Log(way, time.Since(saved))
	}
	byRename := func(path, text string) {
		m.write(path+"~", text)
		m.move(path+"~", path)
	}
	for i := range *delayRounds {
		file := func(way int) string { return fmt.Sprintf("%d/%d.md", i, way) }
		measure("in place", "change", file(0), "a longer text than was there before", m.write)
		measure("hot file", "change", file(0), "a still longer text than was there before", m.write)
		measure("hot file by rename", "change", file(0), "renamed while hot", byRename)
		measure("same size", "change", file(1), strings.ToUpper(textOf(file(1))), m.write)
		measure("by rename", "change", file(2), "renamed", byRename)
		measure("new file", "add", file(ways), "new", m.write)
		measure("deletion", "delete", file(3), "", func(path, _ string) { m.remove(path) })
	}
	m.expectWarnings()
	for way, all := range delays {
		slices.Sort(all)
		t.Logf("%s, %s: median %v, longest %v", netdrive.Kind(), way, all[len(all)/2], all[len(all)-1])
	}
}

// A file that is open while an NFS 4 server restarts keeps its old size on the client, whatever is saved meanwhile.
func TestServerThatGoesAwayIsNoDeletion(t *testing.T) {
	saves := map[string]string{"docs/shorter.md": "edited", "docs/longer.md": "a longer text than was there before"}
	m := newMounted(t, ".", "a.md", "docs/shorter.md", "docs/longer.md")
	m.watch()
	for path := range saves {
		netdrive.HoldOpen(t, filepath.Join(m.point, path))
	}
	m.Crash()
	func() {
		defer netdrive.StartServer()
		m.until("it shows", func() bool { return len(m.warnings()) > 0 })
		m.expectDelivered()
		for path, text := range saves {
			m.must(os.WriteFile(netdrive.OnServer(m.at(path)), []byte(text), 0o644))
		}
	}()
	for path := range saves {
		m.awaitSaved(path)
	}
	for _, c := range m.expectDelivered("change docs/longer.md", "change docs/shorter.md") {
		m.expectTexts(c, textOf(c.Path), saves[c.Path])
		plain, err := os.ReadFile(filepath.Join(m.point, c.Path))
		t.Logf("a plain read of %s gives %q, %v", c.Path, plain, err)
	}
	m.write("a.md", "edited")
	m.expectPolled("a.md", "edited", "change a.md")
	m.expect()
	t.Logf("warnings: %q", m.warnings())
}
