package hooks

import (
	"testing"
	"time"
)

func TestARingDuringTheLookEndsTheWait(t *testing.T) {
	p := &Project{dir: t.TempDir()}
	p.Ring() // nobody listens yet
	heard := make(chan bool)
	go func() { heard <- p.Listen(time.Hour, p.Ring) }()
	select {
	case hasBell := <-heard:
		if !hasBell {
			t.Error("there is no bell")
		}
	case <-time.After(time.Minute):
		t.Error("the ring was missed")
	}
}
