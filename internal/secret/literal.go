package secret

import (
	"path"
	"slices"
	"strings"
)

// These judge a value by itself, and never compare it with the text around it. Otherwise an agent
// could confirm a guess by editing that text.

const minValue = 4

const (
	keywords wordList = "true false null none undefined empty unset required optional string text bytes boolean bool number " +
		"integer object array unknown never void default auto include omit same-origin basic bearer digest read write inherit " +
		"enabled disabled hidden missing invalid expired unauthorized prompt value test contraseña"
	// One of these marks a placeholder.
	markers wordList = "your yours yourpassword example placeholder changeme replaceme redacted masked todo fixme tbd here dummy fake sample"
	// A value of these words and credentials' words alone names a credential, and is none.
	namingWords wordList = "a amz aws change confirm current database db me my mypassword name new old proxy replace some test the " +
		"this user username value x"
	// One of these makes a phrase a sentence, rather than a passphrase.
	sentenceWords wordList = "a an and are be by for from if in is it must no not of on or please see should that the to was when with"
	// These say something about a password.
	states wordList = "absent available bad blank clear correct different fine good gone here incorrect kept known long lost made " +
		"mandatory necessary okay plain plaintext present private public random read ready right safe secure insecure sensitive sent " +
		"set short shown simple stale strong there unique unsafe valid weak written wrong"
	fileEndings wordList = ".cfg .conf .crt .env .go .html .ini .js .json .key .md .pem .png .pub .py .sh .toml .ts .txt .xml .yaml .yml"
)

// admits reports whether a value under a key of this rank is a secret.
func (r rank) admits(value string) bool {
	if strings.ContainsAny(value, " \t") {
		return r >= strong && isPassphrase(value) && isLiteral(value)
	}
	switch r {
	case faint:
		return len(value) >= 20 && run(value, "+/=-_:") == len(value) && turns(value) >= len(value)/4 && isLiteral(value)
	case weak:
		return looksRandom(value) && isLiteral(value)
	default:
		return r != ordinary && isLiteral(value)
	}
}

func isPassphrase(value string) bool {
	words := strings.Fields(strings.TrimRight(strings.ToLower(value), ".!?"))
	if run(value, "") == 0 || len(value) > lookAhead*3/4 || strings.HasSuffix(strings.TrimSpace(value), ":") {
		return false
	}
	isSentence := sentenceWords.hasAny(words) || slices.ContainsFunc(words, isCredentialWord)
	return !isSentence || len(words) <= 5 && slices.ContainsFunc(words, func(word string) bool { return isLetter(word[0]) && hasDigit(word) })
}

func isCredentialWord(word string) bool { return rankOfWord(word, "") != ordinary }

// looksRandom reports whether a word is neither a plain one nor a name made of plain ones.
func looksRandom(word string) bool {
	parts := len(appendWords(make([]string, 0, 8), word))
	if len(word) < 6 || parts == 0 {
		return false
	}
	return hasDigit(word) || strings.ContainsAny(word, "!@#$%^&+") || strings.Count(word, "-") >= 2 ||
		len(word) >= 16 && (parts == 1 && run(word, "") == len(word) || turns(word) > len(word)*2/5)
}

// turns counts the changes between capitals, small letters and digits.
func turns(word string) (n int) {
	for i := 1; i < len(word); i++ {
		a, b := word[i-1], word[i]
		if isAlphanumeric(a) && isAlphanumeric(b) && (isDigit(a) != isDigit(b) || isUpper(a) != isUpper(b)) {
			n++
		}
	}
	return n
}

func isLiteral(value string) bool {
	return len(value) >= minValue && value[0] != ',' && !isReference(value) && !isPlaceholder(value)
}

// isReference knows variables, templates, format strings, paths and addresses.
func isReference(value string) bool {
	first, inner, last := value[0], value[1:len(value)-1], value[len(value)-1]
	switch {
	case containsAnyOf(value, "${", "$(", "{{", "#{", "%{", "%(", "<%", "<?", `\(`, "://", "&lt;", Placeholder):
		return true
	case first == '$': // $ecret99 is a password, and $DB_PASS2 is not
		name := value[1:]
		return !isDigit(name[0]) && run(name, "_:.$/") == len(name) && (isCapitals(name) || !hasDigit(name))
	case first == '%':
		return len(value) < 12 && !hasDigit(value) || value[1] == '[' || last == '%' && run(inner, "_") == len(inner) && isCapitals(inner)
	case first == '<', first == '[', first == '(':
		return strings.IndexByte(">])", last) >= 0 || hasAnyPrefix(value, "[masked") || !hasDigit(value)
	case first == '{':
		return last == '}' && (len(inner) < 4 || !looksRandom(inner)) || strings.ContainsAny(inner, `"'`)
	case first == '@':
		return last == '@' && !hasDigit(value) || isCredentialWord(lastWord(value))
	}
	return hasAnyPrefix(value, "./", "../", "~/", `C:\`, "env:", "file:", "vault:", "arn:", "ENC[", "ENC(") ||
		hasAnyPrefix(value, "--") && !hasDigit(value) || first == '/' && turns(value) < len(value)/4 || fileEndings.has(path.Ext(value))
}

func isPlaceholder(value string) bool {
	lower := strings.ToLower(value)
	if isColourOrVersion(lower) || keywords.has(strings.TrimSuffix(lower, ":")) || lower == "password:" || containsAnyOf(lower, "...", "…", "xxxx", "***", "•••") || strings.Trim(value, value[:1]+"-") == "" {
		return true
	}
	words := appendWords(make([]string, 0, 8), value)
	if len(words) == 0 {
		return !hasDigit(value)
	}
	if run(value, " _-.") < len(value) || hasDigit(value) {
		return words[0] == "your" || markers.has(lower) || keywords.has(lower)
	}
	isVariable := isCapitals(value) && strings.Contains(value, "_") && rankOfKey(value, "") != ordinary
	return isVariable || markers.hasAny(words) || !slices.ContainsFunc(words, func(word string) bool {
		return !isCredentialWord(word) && !namingWords.has(word) && !tokenKinds.has(word) && !keyKinds.has(word)
	})
}

func isColourOrVersion(value string) bool {
	return value[0] == '#' && len(value) == 7 && strings.Trim(value[1:], "0123456789abcdef") == "" ||
		strings.Count(value, ".") == 2 && strings.Trim(value, "^~.0123456789") == ""
}

// isExpression reports whether a word without quotes is code: a call, an index, or the name of a field or a credential.
func isExpression(word string, syntax syntax) bool {
	if syntax == source && (strings.ContainsAny(word, `()[]{}<>,;\`) || strings.IndexByte("*&!", word[0]) >= 0) {
		return true
	}
	name := strings.TrimLeft(word, "*&!:")
	n := run(name, "_.:$?")
	switch {
	case n == 0:
		return false
	case hasAnyPrefix(name, "var.", "local.", "data.", "module.", "self.", "this.", "process.", "os.", "env."):
		return true
	case n < len(name): // in settings, Xk(9mQ is a password
		return strings.IndexByte("([<", name[n]) >= 0 &&
			(strings.ContainsAny(name[len(name)-1:], `)]>({"'`) || syntax != settings && !hasDigit(name)) || hasAnyPrefix(name[n:], "->")
	case word[0] == '*' && syntax == settings: // an alias in YAML
		return !hasDigit(name)
	case syntax == settings:
		return strings.Contains(name, ".") && isCredentialWord(lastWord(name))
	}
	return (!hasDigit(name) || syntax == source) && (strings.Contains(name, ".") && isLetter(name[0]) || name != word)
}

// describes reports whether a plain word after "the password is" is likely to say something about it.
func describes(word string) bool {
	word = strings.ToLower(word)
	return states.has(word) || hasAnySuffix(word, "ed", "ing", "ble", "ly", "ive", "ous", "ant", "ent", "al", "where")
}
