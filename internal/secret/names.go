package secret

import (
	"path"
	"strings"
)

const (
	// Files with these endings show what a secret file should hold, and are masked like any other.
	templateEndings wordList = ".example .sample .template .dist .tpl .tmpl .j2"
	secretEndings   wordList = ".env .pem .key .p8 .p12 .pfx .pkcs12 .ppk .jks .jceks .keystore .kdb .kdbx .keychain .keychain-db .keytab " +
		".tfstate .kubeconfig .ovpn .secret .secrets .credentials .htpasswd .publishsettings .1pif .1pux .psafe3"
	secretNames wordList = ".envrc .flaskenv .netrc _netrc .npmrc .pypirc .pgpass pgpass.conf .my.cnf .mylogin.cnf htpasswd .s3cfg .boto " +
		".git-credentials .dockercfg .dockerconfigjson .vault-token .dev.vars .authinfo .smbcredentials .passwd-s3fs .terraformrc " +
		".databrickscfg secring.gpg credentials.tfrc.json rclone.conf auth.json token.json token.pickle local.settings.json " +
		"accesstokens.json logins.json key4.db cookies.txt .bash_history .zsh_history .psql_history .mysql_history"
	commonEndings wordList = ".md .go .js .ts .py .c .h .rs .java .tsx .html .css .png"
	// A file with one of these endings, or none, holds data. Its name then says what data.
	dataEndings wordList = ".json .yaml .yml .toml .ini .cfg .conf .config .properties .xml .plist .txt .csv .tsv .tfvars .local .xlsx"
	// Secret data is named by one of these words, with at most words of the next list after it.
	contentWords wordList = "secret secrets credentials creds password passwords passwd kubeconfig apikey apikeys"
	stageWords   wordList = "auto ci db dev development export live local private prod production qa stage staging test"
	// Whoever makes a copy by hand adds one of these.
	copyWords wordList = "bak bk bkp backup copy kopie copie copia old new orig original previous save saved swp swo tmp temp"
)

func hasSecretName(file string) bool {
	file, isFolder := strings.CutSuffix(strings.ToLower(file), "/")
	dir, name := path.Split(file)
	if isFolder && !strings.Contains(name, ".") { // a package is often called secrets or credentials
		return false
	}
	if commonEndings.has(path.Ext(name)) && !strings.Contains(name, ".env") && !inSecretFolder(dir, name) {
		return false // every listed file comes by here, so most must be quick
	}
	if containsAnyOf(dir, "locale", "i18n/", "lang/", "translations/") && dataEndings.has(path.Ext(name)) && name[0] != '.' {
		return false // the texts of a login page, as auth.json or passwords.yml
	}
	return isSecretName(dir, name) || isSecretName(dir, withoutCopyMarks(name))
}

func isSecretName(dir, name string) bool {
	ending := path.Ext(name)
	stem := strings.TrimSuffix(name, ending)
	switch {
	case isEnvFile(name):
		return !hasAnySuffix(name, "example", "sample", "template", ".dist", ".tpl", ".tmpl")
	case templateEndings.has(ending), ending == ".pub":
		return false
	case secretEndings.has(ending), secretNames.has(name):
		return !hasAnySuffix(stem, "example", "sample", "template") || ending != ".env"
	case inSecretFolder(dir, name):
		return true
	case ending == "" || stem == "":
		return isSSHKey(name) || namesSecrets(name)
	}
	return dataEndings.has(ending) && (namesSecrets(stem) || inSecrets(dir) || ending == ".json" && isServiceAccount(stem))
}

// isEnvFile knows .env, .env.local, .env-local and .env_prod, but not .environment.
func isEnvFile(name string) bool {
	rest, ok := strings.CutPrefix(name, ".env")
	if ok && (rest == "" || !isLetter(rest[0])) || hasAnyPrefix(name, ".envrc.", ".dev.vars.") {
		return true
	}
	stage, ok := strings.CutPrefix(name, "env.")
	return ok && stageWords.has(stage) || strings.Contains(name, ".env.") && stageWords.has(path.Ext(name)[1:])
}

// namesSecrets knows secrets, db-credentials and secrets.prod, but not password-policy.
func namesSecrets(stem string) bool {
	if nextStem(stem, 0) == len(stem) && !strings.Contains(stem, "kubeconfig") {
		return false
	}
	words := appendWords(nil, stem)
	for len(words) > 1 && stageWords.has(words[len(words)-1]) {
		words = words[:len(words)-1]
	}
	if len(words) == 0 || wordList("example sample template sealed external about on forgot reset change").hasAny(words) {
		return false
	}
	name := strings.Join(words, " ")
	if strings.Contains(stem, " ") && len(words) > 2 { // a title, such as "how we keep secrets"
		return false
	}
	return contentWords.has(words[len(words)-1]) || words[0] == "kubeconfig" || hasAnyPrefix(name, "client secret ") ||
		hasAnySuffix(name, "api key", "api keys", "accesskeys", "access token", "vault pass")
}

func isServiceAccount(stem string) bool {
	return containsAnyOf(stem, "serviceaccount", "service-account", "service_account", "firebase-adminsdk")
}

// withoutCopyMarks gives the name that a copy was made from: "#.env#", ".env copy 2", "secrets (1).yaml" and
// "id_rsa.2024-05-01.bak" all lose their marks. Windows ignores final dots and spaces.
func withoutCopyMarks(name string) string {
	name = withoutFinalMarks(strings.TrimPrefix(strings.TrimLeft(name, "#"), "copy of "))
	ending := path.Ext(name)
	if stem := strings.TrimSuffix(name, ending); stem != "" {
		return withoutFinalMarks(stem) + ending
	}
	return name
}

func withoutFinalMarks(name string) string {
	for {
		name = strings.TrimRight(name, "#~.-_ ")
		at := strings.LastIndexAny(name, ".-_ ")
		if strings.HasSuffix(name, ")") {
			at = strings.LastIndexByte(name, '(')
		} else if mark := strings.TrimRight(name[at+1:], "0123456789"); mark != "" && !copyWords.has(mark) {
			at = strings.Index(name, ".sync-conflict")
		}
		if at <= 0 {
			return name
		}
		name = name[:at]
	}
}

func isSSHKey(name string) bool {
	return hasAnyPrefix(name, "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519") || hasAnySuffix(name, "_rsa", "_ed25519", "_ecdsa") ||
		hasAnyPrefix(name, "ssh_host_", "deploy") && hasAnySuffix(name, "_key", "-key")
}

func inSecretFolder(dir, name string) bool {
	switch path.Base(dir) {
	case ".ssh", ".gnupg", "private-keys-v1.d", ".secrets":
		return true
	case "secrets":
		return path.Ext(name) == "" && !wordList("makefile dockerfile readme license build").has(name)
	case ".docker":
		return name == "config.json"
	case ".kube":
		return strings.HasPrefix(name, "config") || dataEndings.has(path.Ext(name))
	case "gh":
		return name == "hosts.yml"
	}
	return false
}

// inSecrets reports whether a folder is named for the secrets that its data files hold.
func inSecrets(dir string) bool {
	return wordList("secrets credentials .credentials").has(path.Base(dir))
}
