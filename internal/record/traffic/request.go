package traffic

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/internal/base/jsonvalue"
	"github.com/tfroundtrip/tfroundtrip/internal/base/secret"
)

// requestHeaders select the data that is asked for. No other header is stored.
var requestHeaders = []string{
	"accept", "content-type", "range", "x-amz-target", "x-amz-account-id", "x-amz-object-attributes",
	"x-ms-continuation", "x-vault-namespace",
}

var (
	// signingParameter matches the parts of a signed or keyed URL.
	signingParameter = regexp.MustCompile(`(?i)^(x-(amz|goog)-(algorithm|credential|date|expires|security-token|signature|signedheaders)|` +
		`signature(method|version|nonce)?|sig|(aws)?accesskeyid|googleaccessid|securitytoken|(access|private|auth)_token|api[-_]?key|oauth_\w+)$`)
	// volatileParameter matches what differs between two calls of one meaning.
	volatileParameter = regexp.MustCompile(`(?i)^(client_?(request_?)?token|idempotency_?(token|key)|callerreference|timestamp|nonce|x-id|_)$`)
	// grantParameter matches all that is kept of a request for a token.
	grantParameter = regexp.MustCompile(`^(Action|Version|RoleArn|grant_type|grantType|scope|resource|audience)$`)
	tokenAction    = regexp.MustCompile(`^(AssumeRo(le|ot)|Get(Session|Federation)Token)`)

	credentialScope = regexp.MustCompile(`^(?:AWS4-\S+ Credential=)?([^/,]+)/\d{8}/(?:([^/,]+)/)?([^/,]+)/aws4_request`)
	sdkService      = regexp.MustCompile(`aws-sdk-go-v2/.* api/([\w-]+)`)
	virtualHost     = regexp.MustCompile(`^(.+)\.(s3([.-][\w.-]+)?\.(amazonaws\.com(\.cn)?|localhost\.localstack\.cloud)|endpoint\d*\.invalid|localhost|127\.0\.0\.1)$`)
)

// call is a request as a provider made it.
type call struct {
	caller
	request request
	// accessKey is the ID of the AWS key that signed it.
	accessKey string
	// bearer is the token that came with it.
	bearer string
	// secretFields are the credentials in the body of a request for a token.
	secretFields []string
}

// describe reduces a request to what is stored and matched, without credentials.
// The body can still be read afterwards. The call has a name even after an error.
func describe(live *http.Request, at destination) (call, error) {
	r := request{Method: live.Method, Host: at.host, Header: map[string]string{}}
	for _, name := range requestHeaders {
		if value := strings.Join(live.Header.Values(name), ", "); value != "" {
			r.Header[name] = value
		}
	}
	query := live.URL.Query()
	c := call{caller: at.caller}
	if token, found := strings.CutPrefix(live.Header.Get("Authorization"), "Bearer "); found {
		c.bearer = token
	}
	if scope := credentialScope.FindStringSubmatch(cmp.Or(query.Get("X-Amz-Credential"), live.Header.Get("Authorization"))); scope != nil {
		c.accessKey, r.Region, r.Service = scope[1], scope[2], scope[3]
	} else if sdk := sdkService.FindStringSubmatch(live.UserAgent()); sdk != nil {
		r.Service = sdk[1]
	}

	r.Path = canonicalPath(live.URL.EscapedPath())
	if r.Service != "" {
		r.Path = awsPath(r, strings.TrimPrefix(r.Path, at.prefix))
	}
	maps.DeleteFunc(query, func(name string, values []string) bool {
		// "key" is too common a name to drop, except when it holds a Google API key.
		return incidental(name) || name == "key" && strings.HasPrefix(values[0], "AIza")
	})
	r.Query = query.Encode()

	data, err := peekBody(&live.Body)
	if err == nil {
		data, err = unpack(data, live.Header.Get("Content-Encoding"))
	}
	if err == nil {
		r.Body = data
		if r.tokenExchange() {
			eachField(r.Header, data, func(name, value string) {
				if secret.IsSecretField(name) {
					c.secretFields = append(c.secretFields, value)
				}
			})
		}
		r.dropIncidentalFields()
	}
	c.request = r
	return c, err
}

func incidental(parameter string) bool {
	return signingParameter.MatchString(parameter) || volatileParameter.MatchString(parameter)
}

// canonicalPath escapes every segment in one way.
func canonicalPath(escaped string) string {
	segments := strings.Split(cmp.Or(escaped, "/"), "/")
	for i, segment := range segments {
		if plain, err := url.PathUnescape(segment); err == nil {
			segments[i] = url.PathEscape(plain)
		}
	}
	return strings.Join(segments, "/")
}

// awsPath puts a bucket that the host names into the path, and drops a final
// slash, unless it ends an object's key.
func awsPath(r request, path string) string {
	if r.Service == "s3" && r.Header["x-amz-account-id"] == "" {
		if bucket := virtualHost.FindStringSubmatch(hostname(r.Host)); bucket != nil {
			path = "/" + bucket[1] + path
		}
		if strings.Count(path, "/") > 2 {
			return path
		}
	}
	return cmp.Or(strings.TrimSuffix(path, "/"), "/")
}

func hostname(host string) string {
	return (&url.URL{Host: host}).Hostname()
}

func (r *request) dropIncidentalFields() {
	tokenExchange := r.tokenExchange()
	drop := func(name string) bool {
		return volatileParameter.MatchString(name) || tokenExchange && !grantParameter.MatchString(name)
	}
	if form := r.form(); form != nil {
		maps.DeleteFunc(form, func(name string, _ []string) bool { return drop(name) || signingParameter.MatchString(name) })
		r.Body = body(form.Encode())
	} else if fields := r.jsonFields(); fields != nil {
		maps.DeleteFunc(fields, func(name string, _ json.RawMessage) bool { return drop(name) })
		// What has just been decoded can be encoded.
		text, _ := jsonvalue.Marshal(fields, "")
		r.Body = compact(text)
	}
	if query, err := url.ParseQuery(r.Query); err == nil && tokenExchange {
		maps.DeleteFunc(query, func(name string, _ []string) bool { return drop(name) })
		r.Query = query.Encode()
	}
}

// form decodes a URL-encoded body, and returns nil for any other.
func (r request) form() url.Values {
	if !strings.HasPrefix(r.Header["content-type"], "application/x-www-form-urlencoded") || json.Valid(r.Body) {
		return nil
	}
	form, err := url.ParseQuery(string(r.Body))
	if err != nil {
		return nil
	}
	return form
}

// jsonFields decodes a body that is a JSON object, and returns nil for any other.
func (r request) jsonFields() (fields map[string]json.RawMessage) {
	if json.Unmarshal(r.Body, &fields) != nil {
		return nil
	}
	return fields
}

// parameters are those of the query and of a form together.
func (r request) parameters() url.Values {
	parameters, _ := url.ParseQuery(r.Query)
	for name, values := range r.form() {
		parameters[name] = append(parameters[name], values...)
	}
	return parameters
}

// tokenExchange reports whether the request trades one credential for another.
func (r request) tokenExchange() bool {
	return tokenAction.MatchString(r.parameters().Get("Action")) && slices.Contains([]string{"", "sts"}, r.Service) || r.isOAuth()
}

func (r request) isOAuth() bool {
	fields := r.jsonFields()
	return r.parameters().Has("grant_type") || fields["grant_type"] != nil || fields["grantType"] != nil
}

// name is short, such as "elasticloadbalancing DescribeListeners". It holds no
// parameter, but the name of a REST call holds its path.
func (r request) name() string {
	if r.Service == "" {
		return r.Method + " " + r.Host + r.Path
	}
	target := r.Header["x-amz-target"]
	operation := cmp.Or(target[strings.LastIndex(target, ".")+1:], r.parameters().Get("Action"))
	if _, cborOperation, found := strings.Cut(r.Path, "/operation/"); found && isCBOR(r.Header) {
		operation = cborOperation
	}
	if operation != "" {
		return r.Service + " " + operation
	}
	name := r.Service + " " + r.Method + " " + r.Path
	for parameter := range strings.SplitSeq(r.Query, "&") {
		// S3 tells its calls apart by a parameter with no value.
		if flag, found := strings.CutSuffix(parameter, "="); found {
			return name + "?" + flag
		}
	}
	return name
}
