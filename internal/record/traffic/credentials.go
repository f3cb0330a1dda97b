package traffic

import (
	"encoding/json"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/base/secret"
)

var (
	jsonField = regexp.MustCompile(`"([\w-]+)"\s*:\s*("(?:[^"\\]|\\.)*")`)
	xmlField  = regexp.MustCompile(`<(\w+)>([^<]+)</`)
	// signedURL finds the secret parts of a URL in an answer, such as a link to a function's code.
	signedURL = regexp.MustCompile(`(?i)(?:[?&;]|\\u0026)(?:x-(?:amz|goog)-(?:credential|security-token|signature)|signature|sig|awsaccesskeyid|access_token)=([\w%.~/+=-]+)`)
)

// eachField visits the named strings of a JSON, XML, CBOR or form body, and
// those of JSON documents inside them.
func eachField(header map[string]string, data []byte, visit func(name, value string)) {
	if gzipped(data) {
		data, _ = Gunzip(data)
	}
	if isCBOR(header) {
		// Save refuses a body that is not CBOR after all.
		_, _ = editCBOR(data, "", func(name string, value []byte) []byte {
			visit(name, string(value))
			return value
		})
		return
	}
	for name, values := range (request{Header: header, Body: data}).form() {
		visit(name[strings.LastIndex(name, ".")+1:], values[0])
	}
	for _, field := range xmlField.FindAllSubmatch(data, -1) {
		visit(string(field[1]), html.UnescapeString(string(field[2])))
	}
	for _, field := range jsonField.FindAllSubmatch(data, -1) {
		var value string
		if json.Unmarshal(field[2], &value) == nil {
			visit(string(field[1]), value)
			eachField(nil, []byte(value), visit)
		}
	}
}

// signatures finds the credentials in the signed URLs of a text.
func signatures(text []byte) (found []string) {
	for _, match := range signedURL.FindAllSubmatch(text, -1) {
		if value, err := url.PathUnescape(string(match[1])); err == nil {
			found = append(found, value)
		}
	}
	return found
}

// requestCredentials lists the credentials that a request carries. They are not
// stored with it, but the server may repeat them in an answer.
func requestCredentials(live *http.Request, c call) []string {
	found := append(cookieValues(live.Cookies()), c.accessKey)
	for name, values := range live.Header {
		if name = strings.ReplaceAll(name, "-", "_"); secret.IsCredential(name) || strings.Contains(name, "_Auth_") {
			found = append(found, values...)
		}
	}
	if authorization := live.Header.Get("Authorization"); c.accessKey == "" {
		found = append(found, authorization[strings.LastIndex(authorization, " ")+1:])
	}
	if user, password, ok := live.BasicAuth(); ok {
		found = append(found, password)
		if password == "" {
			found = append(found, user)
		}
	}
	for name, values := range live.URL.Query() {
		if signingParameter.MatchString(name) && secret.IsCredential(name) || name == "key" && strings.HasPrefix(values[0], "AIza") {
			found = append(found, values...)
		}
	}
	return found
}

func cookieValues(cookies []*http.Cookie) []string {
	return lo.Map(cookies, func(cookie *http.Cookie, _ int) string { return cookie.Value })
}

// envCredentials lists the credentials in an environment, those in URLs too.
func envCredentials(env variables) (found []string) {
	for name, value := range env {
		if holdsCredential(name, value) {
			found = append(found, value)
		} else if parsed, err := url.Parse(value); err == nil {
			password, _ := parsed.User.Password()
			found = append(found, password)
		}
	}
	return found
}
