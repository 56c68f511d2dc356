package secret

import (
	"path"
	"strings"
)

func hasSecretName(file string) bool {
	dir, name := path.Split(strings.ToLower(file))
	name = withoutBackupMarks(name)
	extension := path.Ext(name)
	switch extension {
	case ".example", ".sample", ".template", ".pub":
		return strings.HasPrefix(name, ".env.") && extension == ".pub"
	case ".env", ".pem", ".key", ".p8", ".p12", ".pfx", ".ppk", ".jks", ".jceks", ".keystore",
		".kdbx", ".keychain", ".keychain-db", ".keytab", ".tfstate":
		return true
	}
	switch name {
	case ".envrc", ".netrc", "_netrc", ".npmrc", ".pypirc", ".pgpass", ".my.cnf", ".htpasswd", ".s3cfg",
		".git-credentials", ".dockercfg", ".vault-token", ".dev.vars", "secring.gpg", "credentials.tfrc.json":
		return true
	}
	return strings.HasPrefix(name, ".env.") || extension == "" && isSSHKey(name) || inSecretFolder(dir, name)
}

// withoutBackupMarks gives the name that a copy was made from. Windows ignores final dots and spaces.
func withoutBackupMarks(name string) string {
	name = strings.TrimRight(strings.TrimLeft(name, "#"), "#~. ")
	switch extension := path.Ext(name); extension {
	case ".bak", ".backup", ".old", ".orig", ".save":
		return strings.TrimSuffix(name, extension)
	}
	return name
}

func isSSHKey(name string) bool {
	kind, ok := strings.CutPrefix(name, "id_")
	if !ok {
		return strings.HasPrefix(name, "ssh_host_") && strings.HasSuffix(name, "_key")
	}
	return strings.HasPrefix(kind, "rsa") || strings.HasPrefix(kind, "dsa") ||
		strings.HasPrefix(kind, "ecdsa") || strings.HasPrefix(kind, "ed25519")
}

func inSecretFolder(dir, name string) bool {
	switch path.Base(dir) {
	case ".ssh", ".gnupg", "private-keys-v1.d":
		return true
	case ".aws", ".gem", ".cargo":
		return name == "credentials" || name == "credentials.toml"
	case ".docker":
		return name == "config.json"
	case ".kube":
		return name == "config"
	}
	return false
}
