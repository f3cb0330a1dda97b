package secret

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"html"
	"maps"
	"net/url"
	"slices"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"
	"pgregory.net/rapid"

	"github.com/tfroundtrip/tfroundtrip/result"
)

func asBase64(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

var encoders = map[string]func(string) string{
	"base64":          asBase64,
	"base64 for URLs": func(s string) string { return base64.RawURLEncoding.EncodeToString([]byte(s)) },
	"wrapped":         func(s string) string { return run{width: 20, lineBreak: "\r\n  "}.wrap(asBase64(s)) },
	"after a path":    func(s string) string { return "/user-data/" + asBase64(s) },
	"base64gzip":      func(s string) string { return asBase64(pack(s)) },
	"hex":             func(s string) string { return "0x" + hex.EncodeToString([]byte(s)) },
	"upper-case hex":  func(s string) string { return strings.ToUpper(hex.EncodeToString([]byte(s))) },
	"JSON":            func(s string) string { quoted, _ := json.Marshal(s); return string(quoted) },
	"XML":             html.EscapeString,
	"URL":             url.PathEscape,
}

func TestASecretIsFoundUnderAnyEncodings(t *testing.T) {
	var s Set
	s.Add("made-up?>db/word")
	rapid.Check(t, func(t *rapid.T) {
		before := rapid.StringMatching(`[a-z ]{0,40}\n`).Draw(t, "before")
		layers := rapid.SliceOfN(rapid.SampledFrom(slices.Sorted(maps.Keys(encoders))), 0, 3).Draw(t, "layers")
		for line, want := range map[string]bool{"login made-up?>db/word": true, "export DB_PASSWORD=other": true, "login made-up?>db": false} {
			text := before + line + "\necho done\n"
			for _, name := range layers {
				text = encoders[name](text)
			}
			if s.In(text) != want || s.In(s.Scrub(text)) {
				t.Fatalf("%q as %q: In is %v, and Scrub gives %q", line, text, s.In(text), s.Scrub(text))
			}
		}
	})
}

func TestAValueUnderACredentialsNameIsMasked(t *testing.T) {
	// The secret is between « and ».
	for _, marked := range []string{
		"#!/bin/sh\nexport PW=«abc»; run\n", "DB_PASSWORD=«a&b;c»\nPORT=1", `docker run -e API_KEY='«a b»' app`,
		`{"db": {"password": "«x\"y»"}}`, `{"pin_password": «4711»}`, `  DB_PASSWORD = "«admin»"`, "[db]\npassword = «hunter»\n",
		`[{"name":"PORT","value":"8080"},{"name":"DB_PASSWORD","value":"«pw»"}]`,
		`[{"value":"«pw»","type":"PLAINTEXT","name":"DB_PASSWORD"},{"value":"web","name":"ROLE"}]`,
		"env:\n  - name: GITHUB_TOKEN\n    value: «abc»\n  - name: ROLE\n    value: web\n", "db:\n  password: «abc» # old\n",
		"<item><key>DB_PASSWORD</key><value>«abc»</value></item>", `"#!/bin/sh\nPW=«abc»\nrun"`,
		"postgres://app:«abc»@db:5432/app", "Server=db;Password=«abc»;Port=1", "mysql --password «abc» db",
		"«-----BEGIN RSA PRIVATE KEY-----\nAAAA\n-----END RSA PRIVATE KEY-----»",
		"Bearer «made-up-1234»", "Authorization: token «made-up-1234»", "Basic «" + asBase64("app:made-up") + "»",
		`{"auths":{"r":{"auth":"«` + asBase64("app:made-up") + `»"}}}`, "clone with «ghp_" + strings.Repeat("x", 36) + "»",
		"https://files.test/a?sv=1&sig=«made-up-signature%3D»&sp=r", "app:«abc»@tcp(db:3306)/app", "curl -s -u app:«abc» db",
		"CREATE ROLE app WITH LOGIN PASSWORD '«abc»';", "create user 'app'@'%' identified by '«abc»'",
		`["serve", "--password", "«abc»", "--port"]`, `{"api_keys": ["«abc»"], "hosts": ["web"]}`,

		"Bearer authentication", "Basic Monitoring", `authorization = "AWS_IAM"`, `curl -u "app:$PW" db`, "docker run -u app:app web",
		`CREATE ROLE "{{name}}" WITH LOGIN PASSWORD '{{password}}';`, `["--password", "--port"]`, `var.passwords["app"]`,

		"password = var.db_password", "password = random_password.db.result", `password = "${var.x}"`, `token = file("t")`,
		"export PW=$(cat /run/pw) TOKEN=\"$OTHER\" DB_PASS=${X}", `{"manage_master_user_password": true, "secret": "****"}`,
		`{"name":"DB_PASSWORD","valueFrom":"arn:aws:ssm:r:1:parameter/db"},{"value":"web"}`, "DB_PASSWORD=/prod/db/password",
		"arn:aws:secretsmanager:us-east-1:123456789012:secret:db-AbCdEf", "Error: invalid token: expired", `secret_id = "db"`,
		"https://example.test:8443/a@b", "password = (sensitive value)", `{"NextToken":"abcdef"}`,
	} {
		text, want := strings.NewReplacer("«", "", "»", "").Replace(marked), marked
		if before, rest, found := strings.Cut(marked, "«"); found {
			_, after, _ := strings.Cut(rest, "»")
			want = before + Mask + after
		}
		if got := new(Set).Scrub(text); got != want {
			t.Errorf("got  %q\nwant %q", got, want)
		}
	}
}

func planOf(t *testing.T, changes ...string) *Set {
	t.Helper()
	var plan tfjson.Plan
	text := `{"format_version": "1.2", "resource_changes": [{"change": ` + strings.Join(changes, `}, {"change": `) + `}]}`
	if err := json.Unmarshal([]byte(text), &plan); err != nil {
		t.Fatal(err)
	}
	var s Set
	s.AddPlan(&plan, func(string, tfjson.ResourceMode, string) *tfjson.SchemaBlock { return nil })
	return &s
}

func TestAShortSecretDoesNotSpread(t *testing.T) {
	changes := []string{`{"after": {"tags": {"Environment": "prod"}}}`}
	for _, value := range []string{"2", "true", "prod", "staging", "abc12"} {
		changes = append(changes, fmt.Sprintf(`{"after": {"value": %q}, "after_sensitive": {"value": true}}`, value))
	}
	s := planOf(t, changes...)
	for _, value := range []string{"10.0.2.0/24", "2", "true", "prod", "the staging database", "web-abc12"} {
		if s.In(value) || s.InArgument("description", cty.StringVal(value)) {
			t.Errorf("%q counts as a secret", value)
		}
	}
	const message = "2 ways were tried in prod for 10.0.2.0/24 and web-abc12. The password is too short, got "
	if got := s.Scrub(message + "abc12."); got != message+Mask+"." {
		t.Errorf("got %q", got)
	}
}

func TestAPlansNamedValuesAreLearnt(t *testing.T) {
	s := planOf(t, `{"before": {"secret_id": "name-of-a-store", "name": "prod-database",
		"environment": [{"variables": {"DB_PASSWORD": "from-a-map", "DB_SECRET": "prod-database", "ADMIN_PASS": "admin"}}],
		"variable": [{"name": "API_KEY", "value": "pw1"}], "user_data": "`+asBase64("export PW=from-a-script\n")+`"}}`)
	if got, want := strings.Join(s.Values(), " "), "from-a-map from-a-script"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	for path, want := range map[string]bool{
		`environment[0].variables["ADMIN_PASS"]=admin`: true, "username=admin": false, "variable[0].value=pw1": true,
		"secret_id=name-of-a-store": false, `data["secret"]=abc`: true, "url=db/from-a-map": true,
	} {
		path, value, _ := strings.Cut(path, "=")
		scenario := result.Scenario{Findings: []result.Finding{{Attributes: []result.Attribute{{Path: path, Before: json.RawMessage(`"` + value + `"`)}}}}}
		if s.ScrubScenario(&scenario); scenario.Findings[0].Attributes[0].Sensitive != want {
			t.Errorf("%s = %s: sensitive is %v", path, value, !want)
		}
	}
	pair := cty.ObjectVal(map[string]cty.Value{"name": cty.StringVal("TOKEN"), "value": cty.StringVal("x"), "type": cty.UnknownVal(cty.String)})
	if !s.InArgument("variable", cty.ListVal([]cty.Value{pair})) {
		t.Error("a pair in a list was missed")
	}
}

func TestGzipThatIsTooLargeToReadCountsAsASecret(t *testing.T) {
	large := pack(strings.Repeat("\x00", maxUnpacked+1))
	if s := new(Set); !s.In(asBase64(large)) || !s.In(asBase64(pack(strings.Repeat(large, 100)))) || s.In(asBase64(pack("echo hello"))) {
		t.Error("want the two large values to count, and the small one not")
	}
}

func TestIndexFindsWhatAPlainSearchDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		texts := rapid.SliceOfDistinct(rapid.StringMatching(`[ab]{1,10}`), rapid.ID).Draw(t, "texts")
		text := rapid.StringMatching(`[abc]{0,40}`).Draw(t, "text")
		var got, want []string
		for at := range len(text) {
			for end := len(text); end > at; end-- {
				if slices.Contains(texts, text[at:end]) {
					want = append(want, fmt.Sprint(at, text[at:end]))
				}
			}
		}
		for at, found := range NewIndex(texts).Find(text) {
			got = append(got, fmt.Sprint(at, found))
		}
		if !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func FuzzScrub(f *testing.F) {
	f.Add(`{"name":"PW","value":"a\`)
	f.Add("a://b:c@d <pw>x</pw> --password \"")
	var s Set
	s.Add("hunter2-hunter2", "pw")
	f.Fuzz(func(t *testing.T, text string) {
		if got := s.Scrub(text + " hunter2-hunter2"); strings.Contains(got, "hunter2-hunter2") {
			t.Errorf("got %q", got)
		}
	})
}

func TestAnOptionNamesTheNextElementOfAList(t *testing.T) {
	s := planOf(t, `{"before": {"args": ["--password", "made-up-1", "--host", "database-1"]}}`)
	if !s.In("made-up-1") || s.In("database-1") {
		t.Errorf("the secrets are %q", s.Values())
	}
	if !s.InArgument("args", cty.ListVal([]cty.Value{cty.StringVal("--password"), cty.StringVal("short")})) {
		t.Error("a short password in a list of arguments would be written")
	}
}
