package secret_test

import (
	"strings"
	"testing"
)

// A sample is a file in which «» stands around each secret. The values are invented.
type sample struct{ file, text string }

var (
	marks   = strings.NewReplacer("«", "", "»", "")
	samples = []sample{
		{"a.yaml", "db:\n  user: app\n  password: «sunshine» # rotate\n  port: 5432\n"},
		{"a.yml", "- password: '«it''s-me»'\n  token: «correct-horse»\n  passphrase: «blue tractor seven moon»\n  pin: «4821»\n"},
		{"a.yml", "password: &db «Xk(9mQ;2,a»\nsecret_key_base: \"«0f3a9c»\"\nPOSTGRES_PASSWORD: «my-secret-pw1»\n"},
		{"a.yaml", "password: |\n  «first-line»\n\n  «second9»\nuser: app\napi_key: >-\n    «abc123def»\n"},
		{"a.yaml", "password:\n  «below-it»\nsecret:\n  name: tls\npasswords:\n  - «one1one»\n  - «two2two»\n"},
		{"a.yaml", "env:\n- name: DB_PASSWORD\n  value: «plum»\n- name: API_TOKEN\n  valueFrom:\n    secretKeyRef:\n      key: password\n- name: MODE\n  value: fast\n"},
		{"a.yaml", "environment:\n  - MYSQL_ROOT_PASSWORD=«plum»\n  - \"API_KEY=«pear-tree»\"\nauth: {user: app, password: «plum», port: 1}\n"},
		{"a.yaml", "data:\n  url: «cGx1bQ==»\n  conf: |\n    «mode = fast»\nkind: Secret\nmetadata:\n  name: mine\n---\nkind: ConfigMap\ndata:\n  url: plain\n"},
		{"cluster", "users:\n- name: admin\n  user:\n    client-key-data: «LS0tLS1CRUdJTiBS»\n    token: «k8s-abcdef.0123»\n"},
		{"a.json", `{"client_id":"web","client_secret":"«a\"b c1»","password":«12345678»,"api_keys":["«k1k1k1»", "«k2k2k2»"]}`},
		{"a.json", "[{\n  \"name\": \"DB_PASSWORD\",\n  \"value\": \"«plum»\"\n}, {\"ParameterKey\": \"DBPassword\", \"ParameterValue\": \"«pear»\"}]"},
		{"a.json", "{\"adminPassword\": {\n  \"value\": \"«plum»\"\n}, \"body\": \"{\\\"password\\\":\\\"«pear»\\\"}\"}"},
		{"a.toml", "[db]\npassword = '«plum»'\ntoken = \"\"\"\n«abc-123»\n\"\"\"\nuser = \"app\"\n"},
		{"a.ini", "[client]\npassword = «plum pie» ; note\nPwd=«pear»\n"},
		{"a.properties", "spring.datasource.password=«plum»\nmail.pass : «pear»\nx.password=${DB_PASSWORD:«fig-tree»}\n"},
		{"redis.conf", "requirepass «foobared»\nport 6379\n"},
		{"a.xml", "<server><password>«p&amp;q r»</password><wsse:Password Type=\"x\">«plum»</wsse:Password><secret><![CDATA[«a<b>c»]]></secret>"},
		{"a.config", "<add key=\"ApiKey\" value=\"«plum»\"/>\n<user name=\"tom\" password=\"«pear»\"/>\n<entry key=\"db.password\">«fig-1»</entry>"},
		{"a.xml", "<name>db.password</name>\n<value>«plum»</value>\n<key>Password</key>\n<string>«pear»</string>\n<password>\n  «fig-1»\n</password>\n"},
		{"prod.tfvars", "db_password = \"«plum»\"\napi_token = <<-EOT\n  «abc123»\n  EOT\nregion = \"west\"\n"},
		{"a.tf", "variable \"db_password\" {\n  type    = string\n  default = \"«plum»\"\n}\n"},
		{"a.sh", "export DB_PASSWORD=«plum» MODE=fast\nPGPASSWORD='«a b c9»' psql\nrun --password «pear» --token=«abc123» --user me\n: ${API_KEY:-«fig-1»}\n"},
		{"a.sh", "mysql -u root -p«plum» db\ncurl -u me:«pear» host\nsshpass -p '«figs»' ssh host\ndocker login -u me -p «plum»\nredis-cli -a «pear»\n"},
		{"a.ps1", "$Password = ConvertTo-SecureString \"«plum»\" -AsPlainText\n$env:API_TOKEN = '«pear»'\n"},
		{"Dockerfile", "ENV DB_PASSWORD «plum»\nENV A=1 API_KEY=\"«pear»\"\nARG NPM_TOKEN=«figs»\n"},
		{"a.cs", `var c = "Server=db;User Id=sa;Password=«plum pie»;Encrypt=true"; string Password { get; set; } = "«pear»";`},
		{"a.txt", "Driver={SQL};Uid=sa;Pwd=«plum»;\nhost=db password=«pear» dbname=x\njdbc:mysql://db/x?user=a&password=«figs»&ssl=true\n"},
		{"a.md", "[feed](https://host/a?access_token=«plum»&page=2) https://host/?sig=«aB3dE5fG7hI9jK1lM3nO5p»\n"},
		{"a.http", "Authorization: Basic «YWxhZGRpbjpvcGVu»\nX-Api-Key: «plum»\nCookie: «sid=a1b2c3; lang=en»\n"},
		{"a.sh", `curl -H "Authorization: Bearer «abc123»" -H 'X-Auth-Token: «plum»' -d 'user=a&password=«pear»' host`},
		{"a.go", "password := \"«plum»\"\nconst apiKey string = `«pear»`\nsecret := []byte(\"«figs»\")\nopen(\"me:«plum»@tcp(db)/x\")\nos.Setenv(\"DB_PASSWORD\", \"«pear»\")\n"},
		{"a.py", "connect(user='a', password='«plum»')\nSECRET_KEY: str = r\"«pear»\"\nconf['password'] = '«figs»'\nos.getenv('DB_PASS', '«plum»')\nget(url, auth=('me', '«pear22»'))\n"},
		{"a.js", "const c = {apiKey: '«plum»', token: \"«a1b2c3d4»\"}\nconst p = process.env.PASSWORD || '«pear»'\nif (password === '«figs»') {}\n// password: «plum77»\n"},
		{"A.java", "ds.setPassword(\"«plum»\");\nprivate static final String API_SECRET =\n    \"«pear»\";\n"},
		{"a.php", "define('DB_PASSWORD', '«plum»');\n$c = ['password' => '«pear»'];\n"},
		{"a.rs", "const API_KEY: &str = \"«plum»\";\n"},
		{"a.c", "#define WIFI_PASSWORD \"«plum»\"\nchar pass[] = \"«pear»\";\n"},
		{"a.sql", "CREATE USER a WITH PASSWORD '«plum»';\nALTER USER b IDENTIFIED WITH caching_sha2_password BY '«pear»';\ncreate user c identified by «tiger77»;\n"},
		{"a.sql", "INSERT INTO users (name, password, note) VALUES\n  ('a,b', '«plum»', 'fine'),\n  (lower('C'), '«pear»', 'fine');\nSELECT f('a', 'plain');\n"},
		{"a.sh", "echo 'root:«plum»' | chpasswd\necho «pear» | docker login --password-stdin\necho done | tee log\n"},
		{"a.md", "The wifi password is «sunshine». My PIN is «4821», and the password for the router is `«plum»` now.\n"},
		{"a.md", "**Password:** «plum»\n- **API key**: «pear»\n- Wifi password: «figs»\nPassword (admin): «plum»\npassword for the NAS: «pear99» (old)\n"},
		{"a.md", "| Site | User | Password |\n|---|---|---|\n| bank | me | «plum» |\n\n| Token | «a1b2c3d4» |\n\n## Password\n\n«Plum-99»\n"},
		{"a.csv", "site,user,Password,note\nbank,me,«plum»,fine\nshop,\"a,b\",\"«pe\"\"ar,1»\",fine\n"},
		{"a.yaml", "env:\n- value: «plum»\n  name: DB_PASSWORD\nargs:\n- --password\n- «pear77»\npasswords:\n  admin: «figs88»\n  file: list2\n"},
		{"a.xml", `<add value="«plum»" key="password"/><add value="fast" key="mode"/>`},
		{"a.py", "user, password = 'me', '«plum»'\nsecret = os.environ.get('S', '«pear»')\ntoken = '«blue-tractor-moon»'\nconf = '''\npassword: «figs88»\n'''\n"},
		{"a.tsx", `<Login password={"«plum»"} />; getConnection(url, "root", "«pear77»")`},
		{"a.md", "Пароль: «plum»\n密码：«pear»\nMot de passe : «figs»\n*Recovery code*: «1234-5678»\nUser: me Password: «plum» Host: db\n"},
		{"", "Log in with password «Plum-99» and change the password to «Pear-77»."},

		{"a.yaml", "password: ${DB_PASSWORD}\ntoken: ${{ secrets.TOKEN }}\nsecret: !Ref Secret\npassword: *db\npassword: \"{{ vault_db }}\"\npassword: ''\n"},
		{"a.yaml", "password_file: /run/db\nsecretName: tls-cert\nid-token: write\npassword: changeme\napi_key: <your key>\nmax_tokens: 4096\nkey: app\n"},
		{"a.sh", "PASSWORD=$1\nTOKEN=$(cat file)\nAPI_KEY=\"$OTHER\"\nrun --password-stdin --token \"$TOKEN\"\nPWD=/home/me\nAPI_KEY=YOUR_API_KEY\n: ${TOKEN:?unset}\n"},
		{"a.py", "password = getpass('Password: ')\nself.token = token\nprint('password: ' + typed + 'done')\nkey = 'name'\ntoken = 'identifier'\napi_key = f'{prefix}-x'\n"},
		{"a.ts", "password: string;\nconst ACCESS_TOKEN = 'access_token';\nerrors.password = 'Password is too short';\npick(['password', 'nickname']);\n"},
		{"a.json", `{"minipass": "^7.1.3", "token": "#a1b2c3"}`},
		{"a.tf", "password = var.db_password\n"},
		{"a.md", "The password is stored elsewhere. The password is wrong. A token is a word. The secret is patience.\nPassword: ask Maria for it\n"},
		{"a.md", "Usage: login <user> <password> --token TOKEN\n\n```js\npassword: config.password,\ntoken = readToken()\n```\n--- PASS: TestOne\n"},
		{"", "Password reset 2024.md\nnotes/password: is a folder; use LS\nThe password is hard-coded."},
	}
)

func (s sample) masked() string {
	var out strings.Builder
	for rest := s.text; rest != ""; {
		before, after, found := strings.Cut(rest, "«")
		if out.WriteString(before); found {
			out.WriteString(mask)
		}
		_, rest, _ = strings.Cut(after, "»")
	}
	return out.String()
}

func TestValuesAreMaskedByTheirKey(t *testing.T) {
	for _, s := range samples {
		for _, saved := range []func(string) string{
			func(text string) string { return text },
			func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") },
		} {
			want := saved(s.masked())
			if got := filter().Mask(s.file, saved(marks.Replace(s.text))); got != want {
				t.Errorf("%s:\n got %q\nwant %q", s.file, got, want)
				break
			}
			if again := filter().Mask(s.file, want); again != want {
				t.Errorf("%s, masked twice:\n got %q\nwant %q", s.file, again, want)
				break
			}
		}
	}
}

func TestMaskShapesLeavesWhatOnlyAKeyMarks(t *testing.T) {
	got := filter().MaskShapes("a.yaml", "password: plum\ntoken: old-"+tokens[4]+"\n")
	if want := "password: plum\ntoken: " + mask + "\n"; got != want {
		t.Errorf("got %q", got)
	}
}
