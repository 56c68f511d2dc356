package deliver

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"hypervigilant/internal/event"
	"hypervigilant/internal/glob"
	"hypervigilant/internal/secret"
	"hypervigilant/internal/store"
)

func newTestOutbox(t *testing.T) (*Outbox, map[event.Kind]int) {
	st, err := store.OpenScratch(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = st.Close() })
	said := map[event.Kind]int{}
	return NewOutbox(&Sender{Store: st, Secrets: secret.New(glob.Set{}, ""), Events: func(e event.Event) { said[e.Kind]++ }}, nil), said
}

func TestReasonsThatAlwaysDifferAreSaidAFewTimes(t *testing.T) {
	o, said := newTestOutbox(t)
	for outage := 1; outage <= 2; outage++ {
		for port := range 100 {
			o.Announce(everyRoute, fmt.Errorf("port %d was reset", port))
		}
		o.recover("project")
		o.recover("project")
		if said[event.Waiting] != outage*promptReasons || said[event.Recovered] != outage {
			t.Fatalf("after outage %d: %v", outage, said)
		}
	}
}

func TestPauseGrowsWithWhatAFailureCosts(t *testing.T) {
	failure := errors.New("failed")
	for _, c := range []struct {
		record  *store.Turn
		failure error
		route   string
		want    time.Duration
	}{
		{nil, &unreachableError{failure}, everyRoute, 15 * time.Second},
		{&store.Turn{}, failure, "project", 2 * time.Minute},
		{&store.Turn{Usage: event.Usage{Total: 1}}, failure, "project", 30 * time.Minute},
	} {
		o, _ := newTestOutbox(t)
		var began time.Time
		for range 20 {
			began = time.Now()
			if err := o.keep(&store.Job{Route: "project"}, c.record, c.failure); err != nil {
				t.Fatal(err)
			}
		}
		if retry := o.setbacks[c.route].retry; retry.Sub(began) < c.want*8/10 || time.Until(retry) > c.want*12/10 {
			t.Errorf("the pause is %s, want about %s", time.Until(retry), c.want)
		}
	}
}
