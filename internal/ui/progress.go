package ui

import "time"

// progressDelay keeps quick work from flashing a line.
const progressDelay = time.Second

// progress is the line at the bottom of a terminal that says what is taking time.
type progress struct {
	text  string
	timer *time.Timer
	due   bool // the work has lasted long enough
	shown bool
}

// Progress says what is under way; "" says that it is over. The line shows on a
// terminal only, once the work has taken a second.
func (t *Terminal) Progress(text string) {
	t.do(t.err, func() { t.setProgress(text) })
}

func (t *Terminal) setProgress(text string) {
	if !t.err.terminal || isDumb() {
		return
	}
	t.hideProgress()
	p := &t.progress
	p.text = text
	switch {
	case text == "" && p.timer != nil:
		p.timer.Stop()
		*p = progress{}
	case text != "" && p.timer == nil:
		var timer *time.Timer
		timer = time.AfterFunc(progressDelay, func() {
			t.do(t.err, func() { p.due = p.due || p.timer == timer })
		})
		p.timer = timer
	}
}

func (t *Terminal) showProgress() {
	if p := &t.progress; p.due && !t.midLine && !t.asking {
		// Wrapping is off while it is drawn, so that erasing one row always removes it.
		t.write(t.err, t.err.sprintf("\x1b[?7l%s\x1b[?7h", Dim(p.text)))
		p.shown = true
	}
}

func (t *Terminal) hideProgress() {
	if t.progress.shown {
		t.write(t.err, "\r\x1b[K")
		t.progress.shown = false
	}
}
