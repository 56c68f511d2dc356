package secret

import (
	"cmp"
	"strings"
)

// commands are the programs and statements that take a password without calling it one. Each name holds one of stems.
var commands = []struct {
	name  string
	flags []string
}{
	{"identified ", []string{" by ", " by password "}},
	{"curl ", []string{" -u ", " --user ", " --proxy-user "}},
	{"mysql", []string{" -p"}},
	{"mariadb", []string{" -p"}},
	{"redis-cli", []string{" -a "}},
	{"login ", []string{" -p "}}, // docker, podman, az, oc
	{"mongo", []string{" -p "}},
	{"sqlcmd", []string{" -P "}},
	{"sshpass ", []string{" -p "}},
}

// logins are the calls that take a user's name and then a password.
var logins = []string{"login(", "auth(", "auth=(", "credential(", "credentials(", "getconnection("}

// mysqlAddress follows the password in user:password@tcp(host).
const mysqlAddress = "@tcp("

// isCommand reports whether readCommand may find something at the start of text.
func isCommand(text string) bool {
	for _, command := range commands {
		if hasAnyPrefix(text, command.name) {
			return true
		}
	}
	return hasAnyPrefix(text, mysqlAddress, "echo ") || hasAnyPrefix(text, logins...)
}

// readCommand reads the password of a command whose name starts at an offset in the line.
func (s *valueScanner) readCommand(at int) {
	rest := s.line[at:]
	k := key{name: "password", rank: strong, before: s.line[max(0, at-lookAhead):at]}
	switch {
	case hasAnyPrefix(rest, mysqlAddress):
		account := k.before[strings.LastIndexAny(k.before, " \"'`")+1:]
		if _, value, found := strings.Cut(account, ":"); found {
			s.take(s.line[at-len(value):], func(string) int { return len(value) }, k.rank.admits)
		}
	case hasAnyPrefix(rest, "echo "):
		s.readPiped(k, rest[len("echo "):])
	case hasAnyPrefix(rest, logins...):
		last := afterFirstString(rest)
		s.readQuoted(k.atMost(weak), cmp.Or(afterFirstString(last), last))
	}
	for _, command := range commands {
		if hasAnyPrefix(rest, command.name) {
			s.readFlags(k, rest, command.flags)
		}
	}
}

// readPiped reads what is echoed to a program that takes a password on its input.
func (s *valueScanner) readPiped(k key, rest string) {
	echoed, program, _ := strings.Cut(ahead(rest), "|")
	switch user, _, found := strings.Cut(echoed, ":"); {
	case found && strings.Contains(program, "chpasswd"):
		s.readWord(k, rest[len(user)+1:])
	case containsAnyOf(program, "--password-stdin", "--with-token", "sudo -S", "passwd --stdin") && !s.readQuoted(k, rest):
		s.readWord(k, rest)
	}
}

func (s *valueScanner) readFlags(k key, rest string, flags []string) {
	near := ahead(rest)
	if flags[0][1] != '-' { // SQL, in either case
		near = strings.Map(func(r rune) rune { return r | 0x20 }, near[:run(near, " _")])
	}
	for _, flag := range flags {
		at := strings.Index(near, flag)
		if at < 0 {
			continue
		}
		value := rest[at+len(flag):]
		switch {
		case strings.Contains(flag, "-u"), strings.Contains(flag, "user"):
			if user, _, found := strings.Cut(ahead(value), ":"); found && !strings.Contains(user, " ") {
				s.readWord(k, value[len(user)+1:])
			}
		case flag[1] != '-' && hasAnyPrefix(value, "`"): // a sentence about code
		case quoteLength(value) > 0:
			s.readQuoted(k, value)
		case flag[1] != '-':
			s.readWord(k.atMost(weak), value)
		case !strings.Contains(value[:wordEnd(ahead(value))], ":"): // docker run --name mysql -p3306:3306
			s.readWord(k, value)
		}
	}
	if strings.HasSuffix(s.line, `\`) && len(rest) < lookAhead && s.follow == nil {
		s.follow = func(line string) bool {
			s.readFlags(k, line, flags)
			return false
		}
	}
}
