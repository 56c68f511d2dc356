package hooks

import (
	"testing"
	"time"
)

func TestAWakeDuringTheLookEndsTheWait(t *testing.T) {
	p := &Project{dir: t.TempDir()}
	p.Wake() // nobody listens yet
	heard := make(chan bool)
	go func() { heard <- p.Listen(time.Hour, p.Wake) }()
	select {
	case hasPipe := <-heard:
		if !hasPipe {
			t.Error("there is no pipe")
		}
	case <-time.After(time.Minute):
		t.Error("the call was missed")
	}
}
