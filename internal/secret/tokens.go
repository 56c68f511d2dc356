package secret

import (
	"strings"
	"sync"
)

// A shape is a literal prefix and a reader of what follows it. There are no regular expressions
// here: one pass finds the prefixes, and a reader that fails has looked at a bounded stretch.
type shape struct {
	prefix string
	read   reader
	place  place
}

// A reader returns where the secret lies in the text after a prefix, or an end of 0.
type reader func(rest string) (start, end int)

type place int

const (
	anywhere  place = iota // the prefix is part of the token
	wordStart              // the same, but the prefix also ends ordinary words, as in "task-let-"
	label                  // the prefix introduces the secret, and stays
)

func knownShapes() []shape {
	var shapes []shape
	add := func(p place, read reader, prefixes ...string) {
		for _, prefix := range prefixes {
			shapes = append(shapes, shape{prefix, read, p})
		}
	}
	add(wordStart, atLeast(16, "-_=+/"), "sk-let-")
	add(wordStart, atLeast(16, "-_"), "sk-ant-", "sk-proj-", "sk-svcacct-", "sk-admin-", "sk-or-v1-")
	add(wordStart, atLeast(32, ""), "sk-", "hf_", "gsk_", "xai-")
	add(anywhere, atLeast(16, ""), "sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_")
	add(anywhere, atLeast(30, ""), "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "npm_", "shpat_", "dop_v1_")
	add(anywhere, atLeast(30, "_"), "github_pat_")
	add(anywhere, atLeast(20, "-_"), "glpat-", "glrt-", "GOCSPX-", "pypi-AgE", "sq0atp-", "sq0csp-", "AGE-SECRET-KEY-1")
	add(anywhere, withDigit(atLeast(16, "-")), "xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xoxe-", "xapp-")
	add(wordStart, atLeast(35, "-_"), "AIza")
	add(wordStart, withDigit(atLeast(60, "-_.")), "SG.", "ya29.")
	add(wordStart, awsKeyID, "AKIA", "ASIA")
	add(wordStart, webToken, "eyJ")
	add(label, atLeast(30, "/"), "hooks.slack.com/services/")
	add(label, atLeast(60, "/-_"), "discord.com/api/webhooks/")
	add(label, atLeast(40, "+/="), "AccountKey=")
	add(label, atLeast(20, "-_+/="), "_authToken=")
	add(label, withDigit(atLeast(24, "-_+/=.")), "Bearer ", "bearer ")
	add(label, assigned(atLeast(40, "+/")), "secret_access_key", "SECRET_ACCESS_KEY", "SecretAccessKey", "secretAccessKey")
	add(label, urlPassword, "://")
	return shapes
}

// A shapeIndex finds shapes by the first two bytes of their prefix.
type shapeIndex struct {
	group  [1 << 16]uint8 // 0 when no prefix starts so
	groups [][]shape
}

var index = sync.OnceValue(func() *shapeIndex {
	x := &shapeIndex{groups: [][]shape{nil}}
	for _, s := range knownShapes() {
		g := &x.group[pair(s.prefix[0], s.prefix[1])]
		if *g == 0 {
			*g = uint8(len(x.groups))
			x.groups = append(x.groups, nil)
		}
		x.groups[*g] = append(x.groups[*g], s)
	}
	return x
})

func pair(a, b byte) uint16 { return uint16(a) | uint16(b)<<8 }

func findTokens(text string) (found []Span) {
	x, done := index(), 0
	for i := x.skip(text, 0); i < len(text); i = x.skip(text, max(i+1, done)) {
		if start, end := x.match(text, i); end > 0 {
			found, done = append(found, Span{Start: start, End: end}), end
		}
	}
	return found
}

// skip returns the next place from i on where a prefix may start, or len(text).
func (x *shapeIndex) skip(text string, i int) int {
	for ; i+1 < len(text); i++ {
		if x.group[pair(text[i], text[i+1])] != 0 {
			return i
		}
	}
	return len(text)
}

func (x *shapeIndex) match(text string, at int) (start, end int) {
	for _, s := range x.groups[x.group[pair(text[at], text[at+1])]] {
		rest, ok := strings.CutPrefix(text[at:], s.prefix)
		if !ok || s.place == wordStart && !endsWord(text[:at]) {
			continue
		}
		if start, end = s.read(rest); end == 0 {
			continue
		}
		after := at + len(s.prefix)
		if s.place == label {
			return after + start, after + end
		}
		return at, after + end
	}
	return 0, 0
}

// endsWord reports whether a new word starts after text. Escapes such as \n, \xE9 and %20 end one too.
func endsWord(text string) bool {
	back := func(n int, c byte) bool { return len(text) >= n && text[len(text)-n] == c }
	return text == "" || !isAlphanumeric(text[len(text)-1]) ||
		back(2, '\\') || back(3, '%') || back(4, '\\') && back(3, 'x')
}
