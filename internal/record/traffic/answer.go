package traffic

import (
	"bytes"
	"fmt"
	"html"
	"io"
	"maps"
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/internal/base/jsonvalue"
)

var (
	// answerHeader matches the headers that carry data, paging or an error's code.
	answerHeader = regexp.MustCompile(`^(content-(type|encoding|language|disposition|range)|cache-control|etag|expires|last-modified|` +
		`link|location|smithy-protocol|x-amzn-(errortype|query-error)|x-amz-.*|x-ms-(continuation|error-code|meta-.*)|` +
		`x-((next-|prev-|per-)?page|total(-pages|-count)?))$`)
	// incidentalHeader matches those among them that differ in each answer, or
	// would not fit a scrubbed body.
	incidentalHeader = regexp.MustCompile(`^x-amz-(request-?id|id-2|apigw-id|cf-.*|crc32|checksum-.*|date|.*token)$`)

	xmlRequestID = regexp.MustCompile(`(?i)(<(?:request|host)id>)[^<]+`)
	throttling   = regexp.MustCompile(`(?:<Code>|"(?:__type|[cC]ode)": ?"(?:[\w.]*#)?|^)(Throttl\w+|Request(Throttled\w*|LimitExceeded)|` +
		`TooManyRequestsException|ProvisionedThroughputExceededException|PriorRequestNotComplete|SlowDown)\b`)
)

// capture copies the parts of a live response that a replay needs. The response's
// body can still be read afterwards.
func capture(live *http.Response, asked request) (answer, error) {
	a := answer{Status: live.StatusCode, Header: map[string]string{}}
	for name, values := range live.Header {
		name = strings.ToLower(name)
		// In the answer to HEAD, the length and checksums describe the stored object.
		describesObject := asked.Method == http.MethodHead && (name == "content-length" || strings.HasPrefix(name, "x-amz-checksum-"))
		if describesObject || answerHeader.MatchString(name) && !incidentalHeader.MatchString(name) {
			a.Header[name] = strings.Join(values, ", ")
		}
	}
	data, err := peekBody(&live.Body)
	if err != nil {
		return a, err
	}
	if a.Body, err = unpack(data, a.Header["content-encoding"]); err != nil {
		return a, err
	}
	if len(data) > 0 {
		if !strings.Contains(live.Request.Header.Get("Accept-Encoding"), "gzip") && gzipped(data) {
			// Nobody asked for compression, so it belongs to the stored object.
			a.Body = data
			return a, nil
		}
		delete(a.Header, "content-encoding")
	}
	switch {
	case strings.HasPrefix(a.Header["content-type"], "application/x-amz-json"):
		a.Body = compact(a.Body)
	case asked.Service != "" && (asked.Service != "s3" || a.Status >= http.StatusMultipleChoices):
		a.Body = xmlRequestID.ReplaceAll(a.Body, []byte("${1}0"))
	}
	return a, nil
}

// transient reports whether an SDK would retry after this answer.
func (a answer) transient() bool {
	return a.Status == http.StatusTooManyRequests ||
		a.Status >= http.StatusInternalServerError && a.Status != http.StatusNotImplemented ||
		a.Status >= http.StatusBadRequest && (throttling.Match(a.Body) || throttling.MatchString(a.Header["x-amzn-errortype"]))
}

func (a answer) equal(other answer) bool {
	return a.Status == other.Status && maps.Equal(a.Header, other.Header) && bytes.Equal(a.Body, other.Body)
}

func (a answer) response(to *http.Request) *http.Response {
	response := &http.Response{
		StatusCode: a.Status, ProtoMajor: 1, ProtoMinor: 1, Request: to, Header: http.Header{},
		ContentLength: int64(len(a.Body)), Body: io.NopCloser(bytes.NewReader(a.Body)),
	}
	for name, value := range a.Header {
		if answerHeader.MatchString(name) {
			response.Header.Set(name, value)
		}
	}
	if length, err := strconv.ParseInt(a.Header["content-length"], 10, 64); err == nil && to.Method == http.MethodHead {
		response.ContentLength = length
	}
	response.Header.Set("Content-Length", strconv.FormatInt(response.ContentLength, 10))
	return response
}

// errorAnswer is an error in the request's own protocol. SDKs retry 408, 409, 429
// and 5xx, and providers read 400, 403, 404, 405, 410 and 501 as gone or
// unsupported, so its status is 418, to which none of them gives a meaning.
func errorAnswer(to request, code, message string) answer {
	a := answer{Status: http.StatusTeapot, Header: map[string]string{"x-amzn-errortype": code}}
	fields := map[string]string{"__type": code, "message": message}
	switch {
	case isCBOR(to.Header):
		a.Header["content-type"], a.Header["smithy-protocol"] = "application/cbor", "rpc-v2-cbor"
		a.Body, _ = cborEncoder.Marshal(fields)
	case to.Service != "" && to.parameters().Has("Action"), to.Service == "s3", to.Service == "route53", to.Service == "cloudfront":
		// S3, the query protocol and EC2 each look for the error at another depth.
		detail := fmt.Sprintf("<Code>%s</Code><Message>%s</Message>", code, html.EscapeString(message))
		a.Header["content-type"] = "text/xml"
		a.Body = fmt.Appendf(nil, "<ErrorResponse>%[1]s<Error>%[1]s</Error><Errors><Error>%[1]s</Error></Errors></ErrorResponse>", detail)
	case to.Service != "":
		a.Header["content-type"] = "application/json"
		a.Body, _ = jsonvalue.Marshal(fields, "")
	default:
		a.Header["content-type"] = "application/json"
		a.Body, _ = jsonvalue.Marshal(commonError{
			APIVersion: "v1", Kind: "Status", Status: "Failure", Message: message,
			Errors: []string{message}, Error: map[string]string{"code": code, "message": message},
		}, "")
	}
	return a
}

// commonError has its message where the clients of Kubernetes, Vault and Azure look
// for one. They would otherwise show only the status.
type commonError struct {
	APIVersion string            `json:"apiVersion"`
	Kind       string            `json:"kind"`
	Status     string            `json:"status"`
	Message    string            `json:"message"`
	Errors     []string          `json:"errors"`
	Error      map[string]string `json:"error"`
}
