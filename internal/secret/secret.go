// Package secret keeps secrets on this machine: whole files by their name, and tokens by their shape.
package secret

import (
	"strings"

	"hypervigilant/internal/glob"
)

// Placeholder stands where a secret was.
const Placeholder = "[masked secret]"

// A shorter credential would match ordinary words, and so give itself away.
const minCredential = 6

// Filter applies the secret rules of one project. It is safe for concurrent use.
type Filter struct {
	allow      glob.Set
	credential string
}

// New exempts the files in allow from the rules. The credential in use is masked even in those.
func New(allow glob.Set, credential string) *Filter {
	if len(credential) < minCredential {
		credential = ""
	}
	return &Filter{allow: allow, credential: credential}
}

// IsSecretFile reports whether the file at a slash-separated path is withheld whole.
func (f *Filter) IsSecretFile(path string) bool {
	return hasSecretName(path) && !f.allow.Match(path)
}

// Mask replaces the secrets in text, which comes from the file at path or, with "", from no file.
// Every line keeps its number.
func (f *Filter) Mask(path, text string) string {
	if path != "" && f.allow.Match(path) {
		return f.maskCredential(text)
	}
	return f.mask(new(keyBlock), text)
}

// HoldsMask reports whether writing text would put a placeholder where a secret was.
func HoldsMask(text string) bool { return strings.Contains(text, Placeholder) }

func (f *Filter) mask(keys *keyBlock, text string) string {
	return maskTokens(f.maskCredential(keys.mask(text)))
}

func (f *Filter) maskCredential(text string) string {
	if f.credential == "" {
		return text
	}
	return strings.ReplaceAll(text, f.credential, Placeholder)
}
