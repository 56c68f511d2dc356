package main

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// The units of a figure, beside time.Duration.
type (
	size    int64
	percent float64
	count   int
)

type figure interface {
	time.Duration | size | percent | count
}

const (
	kB size = 1000
	mB      = 1000 * kB
	ms      = time.Millisecond
)

// report prints a table a section, and counts the targets.
type report struct {
	targets, met int
	inTable      bool
}

// other is a peer's figure.
type other[T figure] struct {
	name  string
	value T
}

// target is the most that a figure may be. The zero target is none.
type target[T figure] struct {
	limit T
	why   string
}

func beside[T figure](name string, value T) other[T] { return other[T]{name, value} }

func atMost[T figure](limit T) target[T] { return target[T]{limit: limit} }

// times allows a multiple of a peer's figure.
func (o other[T]) times(factor float64) target[T] {
	return target[T]{T(float64(o.value) * factor), fmt.Sprintf("%g × %s", factor, o.name)}
}

// sooner asks for a fraction of a peer's figure.
func (o other[T]) sooner(factor float64) target[T] {
	return target[T]{T(float64(o.value) / factor), fmt.Sprintf("%s ÷ %g", o.name, factor)}
}

// when drops a target that is not set for this case.
func (t target[T]) when(applies bool) target[T] {
	if applies {
		return t
	}
	return target[T]{}
}

func (r *report) heading(name string) {
	fmt.Printf("\n## %s\n\n", name)
	r.inTable = false
}

func row[T figure](b *bench, label string, ours T, goal target[T], others ...other[T]) {
	if !b.inTable {
		fmt.Print("| Figure | Ours | Peers (ours ÷ theirs) | At most | Met |\n|---|---|---|---|---|\n")
		b.inTable = true
	}
	var peers []string
	for _, o := range others {
		peers = append(peers, fmt.Sprintf("%s %s (%.2f)", o.name, show(o.value), float64(ours)/float64(o.value)))
	}
	var limit, verdict string
	if goal.limit > 0 {
		b.targets++
		limit, verdict = show(goal.limit), "**no**"
		if ours <= goal.limit {
			b.met++
			verdict = "yes"
		}
	}
	if goal.why != "" {
		limit += " (" + goal.why + ")"
	}
	fmt.Printf("| %s | %s | %s | %s | %s |\n", label, show(ours), strings.Join(peers, ", "), limit, verdict)
}

// note is a row without a target.
func note[T figure](b *bench, label string, ours T, others ...other[T]) {
	row(b, label, ours, target[T]{}, others...)
}

func show[T figure](value T) string {
	switch v := float64(value); any(value).(type) {
	case percent:
		return fmt.Sprintf("%.2f%%", v)
	case count:
		return fmt.Sprintf("%.0f", v)
	case size:
		switch {
		case v >= 1e6:
			return fmt.Sprintf("%.0f MB", v/1e6)
		case v >= 1e4:
			return fmt.Sprintf("%.0f kB", v/1e3)
		}
		return fmt.Sprintf("%.0f B", v)
	default:
		switch {
		case v >= 1e9:
			return fmt.Sprintf("%.2f s", v/1e9)
		case v >= 1e7:
			return fmt.Sprintf("%.0f ms", v/1e6)
		}
		return fmt.Sprintf("%.1f ms", v/1e6)
	}
}

func mean(samples []time.Duration) (sum time.Duration) {
	for _, sample := range samples {
		sum += sample
	}
	return sum / time.Duration(len(samples))
}

// medians takes turns between the measurements, so that a busy moment falls on all alike.
func medians(rounds int, measurements ...func() time.Duration) []time.Duration {
	samples := make([][]time.Duration, len(measurements))
	for range rounds {
		for i, measure := range measurements {
			samples[i] = append(samples[i], measure())
		}
	}
	middles := make([]time.Duration, len(samples))
	for i := range samples {
		slices.Sort(samples[i])
		middles[i] = samples[i][rounds/2]
	}
	return middles
}

func median(rounds int, measure func() time.Duration) time.Duration {
	return medians(rounds, measure)[0]
}
