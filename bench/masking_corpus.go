package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// plantedKinds are the values that people use. A plain word cannot always be told from a sentence, so it has no target.
var plantedKinds = []struct {
	name  string
	limit percent
	value func(*rand.Rand) string
}{
	{"32 random letters and digits", 1, func(r *rand.Rand) string { return randomText(r, 32, alphanumerics) }},
	{"40 hexadecimal digits", 1, func(r *rand.Rand) string { return randomText(r, 40, "0123456789abcdef") }},
	{"16 characters from a password manager", 5, func(r *rand.Rand) string { return randomText(r, 16, alphanumerics+"!#%*+-@^_") }},
	{"a word, a number and a mark", 5, func(r *rand.Rand) string {
		return fmt.Sprint(strings.ToUpper(plainWord(r)[:1]), plainWord(r), r.IntN(2030), "!")
	}},
	{"three words with hyphens", 0, func(r *rand.Rand) string { return plainWord(r) + "-" + plainWord(r) + "-" + plainWord(r) }},
	{"one plain word", 0, plainWord},
}

const alphanumerics = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"

func randomText(r *rand.Rand, length int, alphabet string) string {
	text := make([]byte, length)
	for i := range text {
		text[i] = alphabet[r.IntN(len(alphabet))]
	}
	return string(text)
}

func plainWord(r *rand.Rand) string {
	words := strings.Fields("monkey dragon walrus lantern marble giraffe velvet thunder pumpkin harbour falcon biscuit morning elephant")
	return words[r.IntN(len(words))]
}

// plantedFiles are written after the documentation of real programs, not after the unit tests. A value goes at each §.
var plantedFiles = []struct{ name, text string }{
	{"compose.yaml", "services:\n  db:\n    environment:\n      MARIADB_ROOT_PASSWORD: §\n      RABBITMQ_DEFAULT_PASS: \"§\"\n" +
		"    command: redis-server --requirepass §\n  web:\n    environment:\n      - GF_SECURITY_ADMIN_PASSWORD=§\n      - DATABASE_URL=postgres://web:§@db/web\n"},
	{"values.yaml", "auth:\n  postgresPassword: §\nsmtp:\n  smtp_auth_password: '§'\nbearer_token: §\nansible_become_pass: §\nencryptionKey: §\n"},
	{"pod.yaml", "      env:\n        - name: STRIPE_SECRET\n          value: §\n      args: [\"--db-password=§\", \"--api-key\", \"§\"]\n"},
	{"ci.yml", "    with:\n      username: deploy\n      password: §\n    env:\n      SONAR_TOKEN: §\n    run: |\n      helm install --set auth.rootPassword=§ db\n"},
	{"appsettings.json", "{\n  \"ConnectionStrings\": {\"Main\": \"Data Source=.;User ID=web;Password=§\"},\n  \"Jwt\": {\"SigningKey\": \"§\"},\n" +
		"  \"refresh_token\": \"§\",\n  \"auths\": {\"registry\": {\"auth\": \"§\"}}\n}\n"},
	{"mcp.json", `{"servers":{"search":{"env":{"BRAVE_API_KEY":"§"},"headers":{"Authorization":"Bearer §"}}}}`},
	{"config.toml", "[registry]\ntoken = \"§\"\n[outputs.influx]\n  http_headers = { X-API-Key = \"§\" }\n  shared_secret = '§'\n"},
	{"grafana.ini", "[security]\nadmin_password = §\n;secret_key = §\n"},
	{"wg0.conf", "[Interface]\nPrivateKey = §\n[Peer]\nPresharedKey = §\n"},
	{"wpa_supplicant.conf", "network={\n\tssid=\"home\"\n\tpsk=\"§\"\n}\n"},
	{"msmtprc", "account work\nuser me\npassword §\n"},
	{"gradle.properties", "signing.password=§\nRELEASE_STORE_PASSWORD=§\nsasl.jaas.config=PlainLoginModule required username=\"a\" password=\"§\";\n"},
	{"settings.xml", "<server>\n  <passphrase>§</passphrase>\n</server>\n<property name=\"hibernate.connection.password\" value=\"§\" />\n" +
		"<Connector keystorePass=\"§\" />\n<string name=\"maps_api_key\">§</string>\n"},
	{"main.tf", "resource \"aws_db_instance\" \"a\" {\n  master_password = \"§\"\n}\nprovider \"azurerm\" {\n  client_secret   = \"§\"\n}\n"},
	{"deploy.sh", "export VAULT_TOKEN=§\nlocal admin_pw=\"§\"\nkeytool -list -storepass §\nmysqldump -uroot -p§ shop\nwget --http-password=§ host\n" +
		"curl -sS \\\n  -H \"PRIVATE-TOKEN: §\" \\\n  host\nkubectl create secret generic db --from-literal=password=§\nopenssl rsa -passin pass:§\n"},
	{"run.bat", "set DB_PASSWORD=§\r\nset \"API_TOKEN=§\"\r\n"},
	{"Makefile", "DEPLOY_TOKEN ?= §\nrun:\n\tdocker run -e MINIO_ROOT_PASSWORD=§ minio\n"},
	{"app.service", "[Service]\nEnvironment=\"SMTP_PASSWORD=§\"\n"},
	{"Dockerfile", "FROM debian\nENV APP_ENV=prod \\\n    JWT_SECRET=§\nRUN echo 'root:§' | chpasswd\n"},
	{"settings.py", "DATABASES = {'default': {'PASSWORD': '§'}}\nEMAIL_HOST_PASSWORD = \"§\"\napp.secret_key = b'§'\nclient = Client(\n    auth_token=\"§\",\n)\n" +
		"smtp.login('me@host', '§')\n"},
	{"mail.ts", "createTransport({ auth: { user: 'me', pass: '§' } });\nconst webhookSecret: string = `§`;\nheaders.set('x-api-key', '§');\n" +
		"fetch('https://host/v1?appid=1&apikey=§');\n"},
	{"store.go", "opts := &redis.Options{\n\tPassword: \"§\",\n}\nvar jwtSecret = []byte(\"§\")\nreq.SetBasicAuth(\"admin\", \"§\")\n" +
		"dsn := \"host=db user=a password=§ sslmode=disable\"\n"},
	{"Db.kt", "val dbPassword = \"§\"\nprops.put(\"ssl.key.password\", \"§\")\nbuilder.clientSecret(\"§\")\n"},
	{"build.gradle", "release {\n    storePassword '§'\n    keyPassword \"§\"\n}\n"},
	{"devise.rb", "config.secret_key = '§'\n:password => \"§\",\nENV.fetch('API_TOKEN', '§')\n"},
	{"config.php", "$db_passwd = \"§\";\n$cfg['Servers'][$i]['controlpass'] = '§';\n'secret' => env('AWS_SECRET', '§'),\n"},
	{"init.sql", "ALTER ROLE web WITH ENCRYPTED PASSWORD '§';\nCREATE LOGIN web WITH PASSWORD = N'§';\nGRANT ALL ON *.* TO 'a'@'%' IDENTIFIED BY '§';\n" +
		"INSERT INTO users (name, password) VALUES ('admin', '§');\n"},
	{"Home.md", "---\npassword: §\n---\nGuest Wi-Fi password is §\n\n* Router admin password: §\n* Alarm passcode = §\n\nlogin: me / pw: §\n\n" +
		"> Your temporary password is \"§\".\n\nI set the database password to § yesterday.\n\n| Service | Login | Passwort |\n| :-- | :-- | :-- |\n| NAS | me | § |\n"},
	{"Runbook.md", "Use the API key `§` for staging.\n\n```sh\nexport GRAFANA_TOKEN=§\n```\n\n__Client secret__: §\n\nRoot password:\n\n    §\n"},
	{"access.log", "GET /reset?token=§ HTTP/1.1\nlevel=debug user=a password=§ ok=true\n"},
	{"accounts.csv", "name;url;username;password\nShop;https://shop;me;§\n"},
}
