package secret_test

import (
	"flag"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"hypervigilant/internal/glob"
	"hypervigilant/internal/secret"
)

const (
	mask       = secret.Placeholder
	credential = "open sesame 42"
	keyBegin   = "-----BEGIN RSA PRIVATE" + " KEY-----"
	keyEnd     = "-----END RSA PRIVATE" + " KEY-----"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line may pick another
	m.Run()
}

func body(n int) string { return strings.Repeat("aB3", n)[:n] }

var tokens = []string{
	"sk-" + "let-" + body(40) + "==", "sk-" + "ant-api03-" + body(80), "sk-" + "proj-" + body(20) + "_" + body(20), "sk-" + body(48),
	"ghp" + "_" + body(36), "github" + "_pat_" + body(22) + "_" + body(59), "glpat" + "-" + body(20), "npm" + "_" + body(36),
	"AKIA" + strings.Repeat("Q7", 8), "AIza" + body(35), "xoxb" + "-1234567890-" + body(24), "sk" + "_live_" + body(99),
	"SG" + "." + body(22) + "." + body(43), "eyJ" + body(30) + ".eyJ" + body(300) + "." + body(43), credential,
}

func filter() *secret.Filter { return secret.New(glob.Set{}, credential) }

func TestTokensAreMaskedWhereverTheyStand(t *testing.T) {
	places := []string{"@", "key=@\r\n", `call("@")`, `{"k": "@",}`, "`@`", "https://host?key=@", `"a\n@"`, "?q=a%20@&b", `\xE9@`, "鍵は@です"}
	for _, token := range tokens {
		for _, place := range places {
			got, want := filter().Mask("", strings.Replace(place, "@", token, 1)), strings.Replace(place, "@", mask, 1)
			if got != want {
				t.Errorf("%.12s in %q: got %q", token, place, got)
			}
		}
	}
}

func TestMask(t *testing.T) {
	line := body(64)
	for _, c := range []struct{ text, want string }{
		{"postgres://app:" + body(12) + "@db/x", "postgres://app:" + mask + "@db/x"},
		{"Authorization: Bearer " + body(40), "Authorization: Bearer " + mask},
		{"aws_secret_access_key = " + body(40) + "\n", "aws_secret_access_key = " + mask + "\n"},
		{keyBegin + "\n" + line + "\nab==\n" + keyEnd + "\nafter\n", keyBegin + "\n" + mask + "\n" + mask + "\n" + keyEnd + "\nafter\n"},
		{keyBegin + "\r\n" + line + "\r\n" + line, keyBegin + "\r\n" + mask + "\r\n" + mask},
		{keyBegin + "\nProc-Type: 4,ENCRYPTED\n\n" + line + "\n", keyBegin + "\nProc-Type: 4,ENCRYPTED\n\n" + mask + "\n"},
		{`{"k": "` + keyBegin + `\n` + line + `\nab==\n` + keyEnd + `\n"}`, `{"k": "` + keyBegin + mask + keyEnd + `\n"}`},
		{keyBegin + " " + line + " ab== " + keyEnd, keyBegin + " " + mask + " " + keyEnd},
		{`"` + keyBegin + `\n" +` + "\n\t\"" + line + `\n" +` + "\n", `"` + keyBegin + `\n" +` + "\n\t\"" + mask + `" +` + "\n"},
		{"Private-Lines: 1\n" + line + "\n", "Private-Lines: 1\n" + mask + "\n"},
	} {
		if got := filter().Mask("", c.text); got != c.want {
			t.Errorf("Mask(%q)\n got %q\nwant %q", c.text, got, c.want)
		}
	}
}

func TestOrdinaryTextStays(t *testing.T) {
	for _, text := range []string{
		"task-let-the-user-choose-a-model and risk-proj-ection-of-the-coming-year", "LETTA_API_KEY=sk-let-...",
		"postgres://user:password@localhost https://me:${TOKEN}@host http://host:8080/a@b", "Bearer YOUR_ACCESS_TOKEN_GOES_RIGHT_HERE",
		"commit " + strings.Repeat("0f", 20), "-----BEGIN PUBLIC KEY-----\n" + body(64) + "\n", "npm_config_cache ASIAN_MARKETS",
		// Naming a key's header does not hide the code after it.
		"if has(s, \"" + keyBegin + "\") {\n\tdeleteEverything(now)\n}\nsum := \"" + body(64) + "\"\n// " + keyEnd,
	} {
		if got := filter().Mask("", text); got != text {
			t.Errorf("Mask(%q) = %q", text, got)
		}
	}
}

func TestAllowedFilesHideOnlyTheCredential(t *testing.T) {
	allow, err := glob.Compile([]string{"fixtures/**"})
	if err != nil {
		t.Fatal(err)
	}
	f := secret.New(allow, credential)
	if got := f.Mask("fixtures/a", tokens[0]+" "+credential); got != tokens[0]+" "+mask {
		t.Errorf("got %q", got)
	}
	if f.IsSecretFile("fixtures/.env") || !f.IsSecretFile(".env") || !secret.HoldsMask(f.Mask("a", tokens[0])) {
		t.Error("allow must exempt its own files and no others")
	}
}

func TestSecretNames(t *testing.T) {
	for want, names := range map[bool]string{
		true: ".env sub/.ENV.Production .env~ #.env# .env.example.local prod.env id_rsa keys/ID_ED25519 id_rsa.bak id_rsa_work " +
			"tls.KEY a.pem a.p12 .netrc .npmrc home/.aws/credentials .ssh/deploy .kube/config terraform.tfstate.backup " +
			".env-local .env_prod .env␣copy .env␣copy␣2 .env2 Copy␣of␣.env prod␣(1).env app.env.local env.production .netrc.2024-05-01.bak " +
			"secrets.yaml config/Secrets.prod.yml secrets␣copy.yaml secrets.yaml.old .secrets.toml db-credentials.json credentials.json " +
			"client_secret_12-ab.apps.googleusercontent.com.json service-account.json kubeconfig prod.kubeconfig kubeconfig-west.yaml " +
			".kube/config-west secrets.auto.tfvars passwords.txt Chrome␣Passwords.csv api_key.txt secrets/db secrets/db.txt .vault_pass " +
			".gem/credentials .cargo/credentials.toml .config/gh/hosts.yml server.key.orig deploy_key .env.swp " +
			"secrets.sync-conflict-20240501-120000-ABCDEFG.yaml",
		false: ".env.example .env.local.SAMPLE .env.template id_rsa.pub id_rsa.md env.md environment key.md keys.go config credentials.go " +
			"secrets.go secrets.md docs/secrets.rst How␣we␣keep␣secrets.txt secrets/store.go secrets/README.md secrets.example.yaml " +
			"secrets.yaml.example .env-example example.env env.go .environment password-policy.json kubeconfig.go prod.tfvars " +
			"serviceaccount.yaml secrets/ secrets/Makefile internal/secret/ secrets/vault/ secrets.txtar locales/en/auth.json tokens.json",
	} {
		for name := range strings.FieldsSeq(names) {
			if name = strings.ReplaceAll(name, "␣", " "); filter().IsSecretFile(name) != want {
				t.Errorf("IsSecretFile(%q) = %v", name, !want)
			}
		}
	}
}

func TestStreamAgreesWithMaskHoweverItIsCut(t *testing.T) {
	parts := append([]string{" ", " ", "\n", "\r\n", "word", "語", `"`, "Bearer ", body(64), keyBegin, keyEnd, "x://a:pä" + body(9) + "@h",
		"secret_access_key = ", "password", ": ", " is ", "|", "  ", "plum77", "name: ", "value: ", "mysql ", "-p", "密码", "recovery code"}, tokens...)
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(parts), 0, 12).Draw(t, "parts"), "")
		want := filter().Mask("", text)
		if strings.Count(want, "\n") != strings.Count(text, "\n") {
			t.Fatalf("lines were lost: %q", want)
		}
		var got strings.Builder
		stream := filter().Stream(func(piece string) { got.WriteString(piece) })
		for rest := []rune(text); len(rest) > 0; {
			n := rapid.IntRange(1, min(len(rest), 40)).Draw(t, "piece")
			stream.Write(string(rest[:n]))
			rest = rest[n:]
		}
		if stream.Flush(); got.String() != want {
			t.Fatalf("got %q\nwant %q", got.String(), want)
		}
	})
}

func TestStreamPassesWordsOnAtOnce(t *testing.T) {
	var got string
	stream := filter().Stream(func(piece string) { got += piece })
	if stream.Write("Looks fine, but sk-"); got != "Looks fine, but " {
		t.Errorf("got %q", got)
	}
}

func BenchmarkMask(b *testing.B) {
	for name, unit := range map[string]string{
		"prose": "They ask for the highest risk, as the keys show.\n", "prefixes": "eyJ-sk-://a:SG.xoxb-", "headers": keyBegin, "keys": "password=", "quotes": `token:"a`, "tokens": tokens[0] + " ",
	} {
		text := strings.Repeat(unit, 1<<20/len(unit))
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				filter().Mask("", text)
			}
		})
	}
}
