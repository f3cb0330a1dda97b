package traffic

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
	"pgregory.net/rapid"
)

const firstSecret = "redactedsecretvalue00001"

func expectAbsent(t *testing.T, text string, secrets ...string) {
	t.Helper()
	for _, secret := range secrets {
		if strings.Contains(text, secret) {
			t.Errorf("%q is in\n%s", secret, text)
		}
	}
}

func asJSON(text string) string { return string(must(json.Marshal(text))) }

func asXML(text string) string { return string(must(xml.Marshal(text))) }

func asBase64(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func asGzip(text string) string { return string(Gzip([]byte(text))) }

func scrubberOf(secrets ...string) *scrubber {
	p := newPlaceholders(Redaction{})
	p.addSecrets(secrets)
	return must(newScrubber(p.of))
}

func TestScrubbingAnEncodedSecretGivesTheEncodedPlaceholder(t *testing.T) {
	encodings := map[string]func(string) string{
		"plain":           func(s string) string { return s },
		"JSON":            asJSON,
		"JSON in JSON":    func(s string) string { return asJSON(asJSON(s)) },
		"JSON with \\/":   func(s string) string { return strings.ReplaceAll(asJSON(s), "/", `\/`) },
		"JSON in a URL":   func(s string) string { return url.QueryEscape(asJSON(s)) },
		"JSON in XML":     func(s string) string { return asXML(asJSON(s)) },
		"path":            url.PathEscape,
		"query":           url.QueryEscape,
		"XML":             asXML,
		"HCL":             func(s string) string { return string(hclwrite.TokensForValue(cty.StringVal(s)).Bytes()) },
		"base64":          asBase64,
		"base64 for URLs": func(s string) string { return base64.RawURLEncoding.EncodeToString([]byte(s)) },
		"gzip":            asGzip,
		"gzip in base64":  func(s string) string { return asBase64(asGzip(s)) },
	}
	rapid.Check(t, func(t *rapid.T) {
		pieces := rapid.SampledFrom([]string{"a", "Z9", " ", "+", "/", `\`, `"`, "'", "<", "&", "%", "%41", "${", "%{", "\n", "\t", "é", "😀", "=", "?"})
		secret := "plan" + strings.Join(rapid.SliceOfN(pieces, 1, 6).Draw(t, "pieces"), "") + "ted"
		prefix := rapid.StringMatching(`x{0,2} `).Draw(t, "prefix")
		s := scrubberOf(secret)
		for name, encode := range encodings {
			got, want := s.text(encode(prefix+secret+".")), encode(prefix+firstSecret+".")
			if got != want && strings.TrimRight(got, "=") != want {
				t.Fatalf("%s:\ngot  %q\nwant %q", name, got, want)
			}
		}
	})
}

func TestScrubbing(t *testing.T) {
	for _, c := range []struct {
		name       string
		secrets    []string
		text, want string
	}{
		{"a short secret is a whole word", []string{"test"}, `latest test%20test\ntest`, `latest P1%20P1\nP1`},
		{"a word is not a field's name", []string{"password"}, `<password>password</password> {"password":"password"} password = 1`,
			`<password>P1</password> {"password":"P1"} password = 1`},
		{"a number stays a number", []string{"4711"}, `{"pin":4711,"id":147110}`, `{"pin":999900001,"id":147110}`},
		{"the longer secret wins", []string{"hunter22", "hunter22-and-more"}, "hunter22-and-more hunter22", "P2 P1"},
		{"a placeholder is left alone", []string{"secretvalue"}, "secretvalue " + firstSecret, "P1 P1"},
		{"ASCII escapes in JSON", []string{"pässwörd😀"}, `"p\u00e4ssw\u00F6rd\ud83d\ude00"`, `"P1"`},
		{"a document made of a secret", []string{"hunter22", `{"password":"hunter22","user":"admin"}`},
			`{\"password\":\"hunter22\",\"user\":\"admin\"}`, `{\"password\":\"P1\",\"user\":\"P2\"}`},
		{"a document that is a secret", []string{`{"password":"hunter22"}`}, `"{\"password\":\"hunter22\"}"`, `"{\"password\":\"P1\"}"`},
		{"a document that an answer holds as an object", []string{`{"a":{"b":["hunter22",12.75]}}`}, `{"data": {"a":{"b":["hunter22",12.75]}}}`, `{"data": {"a":{"b":["P1",999900002]}}}`},
		{"an escape in JSON is not cut", []string{"name-of-it"}, `{"a":"\name-of-it","b":"name-of-it"}`, `{"a":"\name-of-it","b":"P1"}`},
		{"a secret built from others", []string{"hunter22", "hunter33", "db://hunter22:hunter33/"}, "db://hunter22:hunter33/", "db://P1:P2/"},
		{"and put in base64", []string{"hunter22:x1", asBase64("hunter22:x1")}, asBase64("hunter22:x1"), asBase64(firstSecret)},
		{"a secret that holds another by chance", []string{"admin", "admin-x7-K2"}, "admin-x7-K2", "P2"},
		{"an indented heredoc", []string{"line one\nline two\n"}, "<<-EOT\r\n  line one\r\n  line two\r\nEOT", "<<-EOT\r\n  P1\r\nEOT"},
		{"PEM keeps its frame", []string{"-----BEGIN X-----\nAAAAbbbb\nCCCCdddd\n-----END X-----\n"}, "-----BEGIN X-----\n AAAAbbbb\n CCCCdddd\n-----END X-----", "-----BEGIN X-----\n P1\n P2\n-----END X-----"},
		{"an ARN stays one", []string{"arn:aws:iam::111122223333:role/hunter"}, "arn:aws:iam::111122223333:role/hunter", "arn:aws:iam::000000000000:role/P1"},
		{"a URL stays one", []string{"https://hooks.test/T0/hunter"}, "https://hooks.test/T0/hunter", "https://P1.example"},
		{"a UUID and an address stay so", []string{"0a1b2c3d-0000-1111-2222-333344445555", "10.1.2.0/24"}, "0a1b2c3d-0000-1111-2222-333344445555 10.1.2.0/24",
			"00000000-0000-4000-8000-999999990001 198.18.0.2/32"},
		{"base64 inside a path", []string{"hunter22"}, "/v1/" + asBase64("hunter22"), "/v1/" + asBase64(firstSecret)},
	} {
		t.Run(c.name, func(t *testing.T) {
			want := strings.NewReplacer("P1", firstSecret, "P2", "redactedsecretvalue00002").Replace(c.want)
			expect(t, "scrubbed", scrubberOf(c.secrets...).text(c.text), want)
		})
	}
}

func TestASecretImportIDKeepsItsLength(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		key := append([]byte("\xff\xfe\xfd"), rapid.SliceOfN(rapid.Byte(), 0, 40).Draw(t, "key")...)
		id, asHex := base64.StdEncoding.EncodeToString(key), hex.EncodeToString(key)
		p := newPlaceholders(Redaction{ImportIDs: []string{id}})
		p.addSecrets([]string{id, asHex})
		replaced, err := base64.StdEncoding.Strict().DecodeString(p.of[id])
		if err != nil || p.of[id] == id || len(replaced) != len(key) || p.of[asHex] != hex.EncodeToString(replaced) {
			t.Fatalf("%v: %v", p.of, err)
		}
	})
}

func TestASecretInBinaryBase64IsDestroyedAtEveryOffset(t *testing.T) {
	const secret = "hunter22?>hunter22"
	for offset := range 3 {
		encoded := url.QueryEscape(asBase64(strings.Repeat("\xff", offset+1) + secret + "\xff"))
		scrubbed := must(url.QueryUnescape(scrubberOf(secret).text(encoded)))
		expectAbsent(t, scrubbed, base64Forms(secret)...)
		if !strings.Contains(scrubbed, asBase64(firstSecret)) {
			t.Errorf("offset %d: got %s", offset, scrubbed)
		}
	}
}

func TestNoCredentialIsStored(t *testing.T) {
	metadata := httptest.NewServer(answering(`{"AccessKeyId":"planted-machine-key","Token":"planted-machine-token","Note":"planted"}`))
	defer metadata.Close()
	s := record(t, func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "session", Value: "planted-new-cookie"})
		w.Header().Set("X-Subject-Token", "planted-header")
		switch r.URL.Path {
		case "/oauth/token":
			fmt.Fprint(w, `{"access_token":"planted-access","id_token":"eyJplanted.planted.planted","expires_in":3600}`)
		case "/federation/credentials":
			fmt.Fprint(w, `{"roleCredentials":{"secretAccessKey":"planted-sso-key","sessionToken":"planted-sso-token"}}`)
		default:
			fmt.Fprintf(w, `{"echo":%q,"MasterUserPassword":"planted-field","nested":"{\"private_key\":\"planted-nested\"}",`+
				`"code":"https://b.test/k?X-Amz-Security-Token=planted%%2Furl\u0026X-Amz-Signature=planted-signature"}`,
				fmt.Sprint(r.Header, r.URL, "planted-environment planted-new-cookie planted-machine-token planted-access planted-in-url"))
		}
	}, "EXAMPLE_TOKEN=planted-bearer", "OTHER_SECRET=planted-environment", "DATABASE=postgres://me:planted-in-url@db",
		"AWS_CONTAINER_CREDENTIALS_FULL_URI="+metadata.URL)
	calls := func(bearer, other string) []ask {
		return []ask{
			{url: "$ENDPOINT_URL/oauth/token", header: map[string]string{"Content-Type": formType},
				body: "grant_type=client_credentials&scope=read&client_secret=" + other},
			{url: "$ENDPOINT_URL/federation/credentials?role_name=r", header: map[string]string{"X-Amz-Sso_bearer_token": other + "-sso"}},
			{url: "$ENDPOINT_URL/echo?access_token=" + other + "-query", header: map[string]string{
				"Authorization": "Bearer " + bearer, "Cookie": "session=" + other + "-cookie", "X-Api-Key": other + "-key",
			}},
		}
	}
	ask{url: "$AWS_CONTAINER_CREDENTIALS_FULL_URI/role"}.send(t, s.env)
	for _, call := range calls("planted-bearer", "planted") {
		expect(t, "the provider gets the real answer", strings.Contains(call.send(t, s.env).body, "planted"), true)
	}
	dir, _ := s.saved(t, Redaction{})
	expectAbsent(t, stored(dir), "planted", "OTHER_SECRET", "metadata")

	_, env := replay(t, dir)
	expect(t, "the token that was used", parseEnv(env)["EXAMPLE_TOKEN"], DummyCredential)
	for _, call := range calls(DummyCredential, "other") {
		got := call.send(t, env)
		if got.status != http.StatusOK || !json.Valid([]byte(got.body)) {
			t.Errorf("%s: got %v", call.url, got)
		}
	}
}

func TestRequestsAnswersAndConfigurationStillAgree(t *testing.T) {
	const secret = `hunter "22"&`
	cborOf := func(value string) string {
		// The time stamp is a tagged float, which must come through unchanged.
		return "\xa2\x61t\xc1\xfb\x41\xd9\x00\x00\x00\x20\x00\x00\x61v" + string(must(cborEncoder.Marshal(value)))
	}
	for _, c := range []struct {
		name   string
		header map[string]string
		call   func(secret string) ask
		answer func(secret string) string
	}{
		{"query", nil, func(s string) ask { return queryCall("r/sns", "Action=A&Name="+url.QueryEscape(s)) }, asXML},
		{"JSON with a checksum", map[string]string{"X-Amz-Crc32": "1", "X-Amz-Checksum-Crc32": "AAAA"},
			func(s string) ask { return jsonCall("r/dynamodb", "A", `{"Name":`+asJSON(s)+`}`) }, asJSON},
		{"REST in gzip", map[string]string{"Content-Encoding": "gzip"},
			func(s string) ask { return ask{url: "$ENDPOINT_URL/things/" + url.PathEscape(s)} }, asJSON},
		{"base64 in a well-known field", nil, func(string) ask { return ask{url: "$ENDPOINT_URL/"} },
			func(s string) string { return `{"SecretBinary":"` + asBase64(s) + `"}` }},
		{"CBOR", map[string]string{"Content-Type": "application/cbor"}, func(s string) ask { return cborCall(cborOf(s)) }, cborOf},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := record(t, func(w http.ResponseWriter, _ *http.Request) {
				for name, value := range c.header {
					w.Header().Set(name, value)
				}
				if text := c.answer(secret); c.header["Content-Encoding"] == "gzip" {
					fmt.Fprint(w, asGzip(text))
				} else {
					fmt.Fprint(w, text)
				}
			})
			expect(t, "live", c.call(secret).send(t, s.env).body, c.answer(secret))
			dir, summary := s.saved(t, Redaction{Secrets: []string{secret}})
			expectAbsent(t, strings.ToLower(stored(dir)), "hunter", "crc32")
			placeholder := summary.Replace(secret)
			_, env := replay(t, dir)
			expect(t, "replayed", c.call(placeholder).send(t, env).body, c.answer(firstSecret))
		})
	}
}

func TestAValueUnderACredentialsNameIsNotStored(t *testing.T) {
	definitions := `[{"environment":[{"name":"DB_PASSWORD","value":"planted%41pair"},{"name":"ROLE","value":"visible"}]}]`
	s := record(t, answering(`{"definitions":`+asJSON(definitions)+`,"userData":"`+asBase64("export PW=planted-script\n")+`"}`))
	ask{url: "$ENDPOINT_URL/"}.send(t, s.env)
	dir, summary := s.saved(t, Redaction{})
	expectAbsent(t, stored(dir), append(base64Forms("planted-script"), "planted")...)
	expectAbsent(t, summary.Replace(`user_data = "export PW=planted-script"`), "planted")
	expect(t, "the other value stays", strings.Contains(stored(dir), "visible"), true)
}

func TestAccountsAreReplacedConsistently(t *testing.T) {
	const identity = `<Account>555555555551</Account><OwnerId>333333333331</OwnerId><P>arn%3Aaws%3Aiam%3A%3A111111111112%3Aroot</P><Size>123456789012</Size>`
	s := record(t, answering(identity))
	call := func(arn string) ask { return queryCall("r/sns", "Action=A&Arn="+url.QueryEscape(arn)) }
	call("arn:aws:sns:r:555555555551:t").send(t, s.env)

	dir, _ := s.saved(t, Redaction{})
	expect(t, "kept unless asked", strings.Contains(stored(dir), "555555555551"), true)
	summary := must(s.Save(dir, Redaction{AnonymizeAccounts: true}))
	expectAbsent(t, stored(dir), "555555555551")
	expect(t, "an account that only the state has", summary.Replace("arn:aws:iam::777777777771:root"), "arn:aws:iam::999999990004:root")
	_, env := replay(t, dir)
	expect(t, "answer", call(summary.Replace("arn:aws:sns:r:555555555551:t")).send(t, env).body,
		`<Account>999999990001</Account><OwnerId>999999990003</OwnerId><P>arn%3Aaws%3Aiam%3A%3A999999990002%3Aroot</P><Size>123456789012</Size>`)
}

func TestASecretIsReplacedInsideHexAndWrappedBase64(t *testing.T) {
	wrapped := func(s string) string { return asBase64(s)[:20] + "\n" + asBase64(s)[20:40] + "\n" + asBase64(s)[40:] }
	for name, encode := range map[string]func(string) string{
		"hex":             func(s string) string { return hex.EncodeToString([]byte(s)) },
		"gzip in hex":     func(s string) string { return hex.EncodeToString([]byte(asGzip(s))) },
		"wrapped":         wrapped,
		"wrapped in JSON": func(s string) string { return `{"UserData":` + asJSON(wrapped(s)) + `}` },
	} {
		const secret = "made-up-of-24-characters"
		expect(t, name, scrubberOf(secret).text(encode("#!/bin/sh\nlogin "+secret+"\n")), encode("#!/bin/sh\nlogin "+firstSecret+"\n"))
	}
}
