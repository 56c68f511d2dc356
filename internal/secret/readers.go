package secret

import "strings"

// How far a reader looks before it knows that it has a secret.
const lookAhead = 256

func isLetter(c byte) bool       { return c|0x20 >= 'a' && c|0x20 <= 'z' }
func isUpper(c byte) bool        { return c >= 'A' && c <= 'Z' }
func isDigit(c byte) bool        { return c >= '0' && c <= '9' }
func isAlphanumeric(c byte) bool { return isLetter(c) || isDigit(c) }

// run measures the letters, digits and bytes of also at the start of text.
func run(text, also string) int {
	for i := range len(text) {
		if c := text[i]; !isAlphanumeric(c) && strings.IndexByte(also, c) < 0 {
			return i
		}
	}
	return len(text)
}

func ahead(text string) string { return text[:min(len(text), lookAhead)] }

func atLeast(length int, also string) reader {
	return func(rest string) (int, int) {
		if n := run(rest, also); n >= length {
			return 0, n
		}
		return 0, 0
	}
}

// withDigit tells a token from a long name such as YOUR_ACCESS_TOKEN_GOES_HERE.
func withDigit(read reader) reader {
	return func(rest string) (int, int) {
		if _, end := read(ahead(rest)); !strings.ContainsAny(rest[:end], "0123456789") {
			return 0, 0
		}
		return read(rest)
	}
}

// assigned reads the value in `= "value"` and its kin.
func assigned(read reader) reader {
	return func(rest string) (int, int) {
		near := ahead(rest)
		gap := len(near) - len(strings.TrimLeft(near, " \t=:>\"'"))
		if start, end := read(rest[gap:]); gap > 0 && end > 0 {
			return gap + start, gap + end
		}
		return 0, 0
	}
}

func awsKeyID(rest string) (int, int) {
	const length = 16
	if run(ahead(rest), "") == length && rest[:length] == strings.ToUpper(rest[:length]) {
		return 0, length
	}
	return 0, 0
}

// webToken reads a JWT: two JSON objects in base64, and a signature.
func webToken(rest string) (int, int) {
	header := run(ahead(rest), "-_")
	if header < lookAhead && !strings.HasPrefix(rest[header:], ".eyJ") {
		return 0, 0
	}
	return 0, len(strings.TrimRight(rest[:run(rest, "-_.")], "."))
}

// urlPassword reads the password in user:password@host, unless it is a placeholder.
func urlPassword(rest string) (int, int) {
	authority := ahead(rest)
	if end := strings.IndexAny(authority, "/ \t\r\n\"'`"); end >= 0 {
		authority = authority[:end]
	}
	colon, at := strings.IndexByte(authority, ':'), strings.LastIndexByte(authority, '@')
	if colon < 0 && at > 0 && faint.admits(authority[:at]) { // a token in the place of the user
		return 0, at
	}
	if colon < 0 || at < colon {
		return 0, 0
	}
	if password := authority[colon+1 : at]; !isLiteral(password) {
		return 0, 0
	}
	return colon + 1, at
}
