package check

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/dustin/go-humanize"

	"hypervigilant/internal/display"
)

const (
	// A compiler's first errors come at the start, and a test run's summary at the end.
	shownHead, shownTail = 3 << 10, 5 << 10
	maxLine              = 500
	// kept is how much of each end is looked at. It is far more than is shown, so that a secret is seen whole.
	kept = 64 << 10
)

// capture keeps the two ends of what is written to it.
type capture struct {
	head, tail []byte
	total      int64
}

func (c *capture) Write(data []byte) (int, error) {
	c.total += int64(len(data))
	room := min(len(data), kept-len(c.head))
	c.head, c.tail = append(c.head, data[:room]...), append(c.tail, data[room:]...)
	if len(c.tail) > 2*kept {
		c.tail = append(c.tail[:0], c.tail[len(c.tail)-kept:]...)
	}
	return len(data), nil
}

// styles matches a terminal's colours and links, which would come between a secret and its key.
var styles = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(\x07|\x1b\\)`)
})

// text is what was kept, as plain lines. The line that lost its start is dropped, since the rest may be half a secret.
func (c *capture) text() string {
	text := string(c.head) + string(c.tail)
	if int64(len(text)) < c.total {
		_, tail, _ := bytes.Cut(c.tail, []byte("\n"))
		text = string(c.head) + "\n" + gap(c.total) + "\n" + string(tail)
	}
	text = styles().ReplaceAllString(strings.ToValidUTF8(text, "\uFFFD"), "")
	return strings.NewReplacer("\r\n", "\n", "\r", "\n", "\x00", "").Replace(text)
}

// ends cuts the middle out of a long text, and says so. Total is the size of all that was printed.
func ends(text string, total int64) string {
	var lines []string
	for line := range strings.Lines(strings.TrimSpace(text)) {
		lines = append(lines, display.Clip(strings.TrimSuffix(line, "\n"), maxLine))
	}
	head, tail, room := 0, len(lines), shownHead
	for ; head < tail && len(lines[head]) < room; head++ {
		room -= len(lines[head]) + 1
	}
	for room += shownTail; head < tail && len(lines[tail-1]) < room; tail-- {
		room -= len(lines[tail-1]) + 1
	}
	if head == tail {
		return strings.Join(lines, "\n")
	}
	return strings.Join(slices.Concat(lines[:head], []string{gap(total)}, lines[tail:]), "\n")
}

func gap(total int64) string {
	return fmt.Sprintf("[… it printed %s; the middle is left out …]", humanize.Bytes(uint64(total)))
}
