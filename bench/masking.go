package main

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"

	"hypervigilant/internal/backend/runtime"
	"hypervigilant/internal/change"
	"hypervigilant/internal/diff"
	"hypervigilant/internal/glob"
	"hypervigilant/internal/secret"
)

// masking shows both sides of the masks: what they let through, and what they take from review.
func masking(b *bench) {
	filter := secret.New(glob.Set{}, "")
	for _, kind := range plantedKinds {
		planted, sent := plant(filter, kind.value)
		label := fmt.Sprintf("Planted values that are sent, of %d: %s", planted, kind.name)
		row(b, label, percent(100*float64(sent)/float64(planted)), atMost(kind.limit))
	}
	installed := must(runtime.Find()).Dir
	if installed == "" {
		fail("the runtime is not installed; run `make runtime`")
	}
	for _, t := range []struct{ name, root string }{
		{"Go's src", filepath.Join(strings.TrimSpace(b.exec(".", "go", "env", "GOROOT")), "src")},
		{"The runtime's `node_modules`", filepath.Join(installed, "node_modules")},
	} {
		m := maskTree(filter, t.root)
		row(b, fmt.Sprintf("%s: lines masked, of %d", t.name, m.lines), count(m.masked), target[count]{count(m.lines / 10_000), "1 in 10,000"})
		note(b, t.name+": files withheld by name", count(m.withheld))
		row(b, fmt.Sprintf("%s: masking 100 MB, from %s", t.name, show(size(m.bytes))), m.took*time.Duration(100*mB/kB)/time.Duration(m.bytes/int(kB)), atMost(time.Second))
	}
}

// plant puts seeded values in each place of the corpus, and counts those of which the model would see any four bytes in a row.
func plant(filter *secret.Filter, value func(*rand.Rand) string) (planted, sent int) {
	const rounds, glimpse = 20, 4
	random := rand.New(rand.NewPCG(1, 0)) //nolint:gosec // the same values in every run
	for _, file := range plantedFiles {
		frame := strings.ReplaceAll(file.text, "§", secret.Placeholder)
		for place := range strings.Count(file.text, "§") {
			for range rounds {
				v := value(random)
				parts := strings.SplitN(file.text, "§", place+2)
				text := strings.Join(parts[:place+1], "$OTHER") + v + strings.ReplaceAll(parts[place+1], "§", "$OTHER")
				shown := filter.Mask(file.name, text)
				planted++
				for i := range len(v) - glimpse + 1 {
					if part := v[i : i+glimpse]; strings.Contains(shown, part) && !strings.Contains(frame, part) {
						sent++
						break
					}
				}
			}
		}
	}
	return planted, sent
}

type maskedTree struct {
	bytes, lines, masked, withheld int
	took                           time.Duration
}

func maskTree(filter *secret.Filter, root string) (m maskedTree) {
	check(fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		if filter.IsSecretFile(name) {
			m.withheld++
			return nil
		}
		raw := must(os.ReadFile(filepath.Join(root, name)))
		if change.IsBinary(raw) {
			return nil
		}
		text := diff.Decode(raw)
		began := time.Now()
		shown := filter.Mask(name, text)
		m.took += time.Since(began)
		m.bytes += len(text)
		for line := range strings.Lines(shown) {
			if m.lines++; secret.HoldsMask(line) {
				m.masked++
			}
		}
		return nil
	}))
	return m
}
