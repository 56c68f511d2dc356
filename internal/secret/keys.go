package secret

import (
	"cmp"
	"strings"
	"sync"
)

// A rank says how surely a key holds a credential, and so what its value must look like to be masked.
type rank int

const (
	ordinary rank = iota
	faint         // STRIPE_KEY: only a long, random value
	weak          // token, which parsers have too: a value that is no plain word or name
	strong        // client_secret: any literal of one word
	password      // any literal, a phrase or a number too
)

const (
	// Before "token" and "key", these make a credential.
	tokenKinds wordList = "access api app auth bearer bot client deploy github gitlab id oauth personal private refresh secret " +
		"security service session slack vault webhook"
	keyKinds wordList = "access account admin api app application auth client consumer decryption deploy developer encryption " +
		"hmac jwt licence license master preshared priv private recovery secret service shared signing subscription wifi"
	// Before "key", these make something that is no secret.
	openKeyKinds wordList = "cache foreign gpg host idempotency object partition primary project pub public publishable sort ssh"
	// Before "pass" too.
	passesOfOtherKinds wordList = "ask band by com encom first get high low mini multi over render second single sur to tres under"
	// After a credential's word, these leave the meaning as it is, and these make a fact about the credential.
	sameThing wordList = "b base data dev development hash hex live local new old plain prod production staging str string test text value"
	factAbout wordList = "algorithm arn at class command count dir endpoint env error expiry field file format header hint id ids label " +
		"len length location message method mode name names path pattern policy prefix prompt provider re ref regex size " +
		"time timeout title type uri url var version"
	// At the start of a key, these make a switch or a message.
	switches wordList = "allow bad change enable enter err error forgot get has hide incorrect invalid is missing no require " +
		"reset show use wrong"
)

// rankOfKey judges a key by its last word that names a credential. Previous is the word before it on its line.
func rankOfKey(key, previous string) rank {
	words := appendWords(append(make([]string, 0, 8), previous), key)
	most := password
	for i := len(words) - 1; i > 0; i-- {
		if r := rankOfWord(words[i], words[i-1]); r != ordinary {
			if most < password && r < strong {
				most = faint
			}
			if i > 1 && switches.has(words[1]) {
				most = min(most, weak)
			}
			return min(r, most)
		}
		if factAbout.has(words[i]) {
			break
		}
		if !sameThing.has(words[i]) {
			most = weak
		}
	}
	return ordinary
}

func rankOfWord(word, previous string) rank {
	switch word {
	case "pw", "psk", "pin", "creds", "dbpw", "rootpw", "bindpw", "masterauth":
		return strong
	case "auth", "authorization", "credential", "credentials", "cookie", "passwords", "secrets", "apikeys":
		return weak
	case "sig", "signature":
		return faint
	case "keys", "tokens":
		if rankOfWord(word[:len(word)-1], previous) == strong {
			return weak
		}
		return ordinary
	}
	if word == "passe" && previous == "de" || hasAnySuffix(word, "password", "passwd", "passphrase", "passcode", "pwd", "pswd", "passwort", "kennwort", "wachtwoord") {
		return password
	}
	if kind, ok := strings.CutSuffix(word, "pass"); ok && !passesOfOtherKinds.has(cmp.Or(kind, previous)) {
		return strong
	}
	if kind, ok := strings.CutSuffix(word, "token"); ok {
		if tokenKinds.has(kind) || tokenKinds.has(previous) {
			return strong
		}
		return weak
	}
	kind, isKey := strings.CutSuffix(word, "key")
	switch {
	case strings.HasSuffix(word, "secret"), isKey && (keyKinds.has(kind) || kind == "" && keyKinds.has(previous)):
		return strong
	case word == "key" && !openKeyKinds.has(previous):
		return faint
	}
	return ordinary
}

// phrases are the keys of a password that are no plain names.
var phrases = []string{"recovery code", "backup code", "access code", "contraseña", "senha", "hasło", "пароль", "密码", "密碼", "パスワード", "비밀번호"}

// maxStem is the length of the longest stem, or more.
const maxStem = 16

// stems are the texts at which a closer look starts. Each key above holds one, and so does each of commands.
var stems = append([]string{
	"pass", "pwd", "pswd", "psk", "pw", "pin", "secret", "token", "key", "auth", "cred", "cookie", "sig=", "signature=",
	"kennwort", "wachtwoord", "identified ", "curl ", "mysql", "mariadb", "redis-cli", "login", "mongo", "sqlcmd", "sshpass ", "echo ", "@tcp(", "getconnection(",
}, phrases...)

// A stemIndex lists the stems by their first three bytes. Five bits of each tell letters apart, in either case.
type stemIndex [1 << 15]uint8 // 1 + the stem's place in stems, or 0

var stemStarts = sync.OnceValue(func() *stemIndex {
	x := new(stemIndex)
	for i, stem := range stems {
		for third := range byte(32) {
			if at := window(stem[0], stem[1], third); x[at] == 0 && (len(stem) == 2 || stem[2]&31 == third) {
				x[at] = uint8(i + 1)
			}
		}
	}
	return x
})

func window(a, b, c byte) uint { return uint(a&31)<<10 | uint(b&31)<<5 | uint(c&31) }

// nextStem returns where the first stem from i on starts, or len(text).
func nextStem(text string, i int) int {
	x, seen := stemStarts(), uint(0)
	for from := i; i < len(text); i++ {
		seen = (seen<<5 | uint(text[i]&31)) & (1<<15 - 1)
		if first := x[seen]; first != 0 && i-2 >= from && hasAnyPrefix(text[i-2:], stems[first-1:]...) {
			return i - 2
		}
	}
	return len(text)
}
