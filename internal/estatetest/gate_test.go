//go:build slow

package estatetest

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
)

// gate is a proxy between the program and moto. It denies some reads, as an IAM policy would,
// and notes any write, which it does not pass on.
type gate struct {
	moto http.Handler
	seed int
	// share is the share of read actions to deny, and object the ID that no read may name.
	share  float64
	object string

	mu             sync.Mutex
	denied, writes []string
}

func proxyTo(target *url.URL) http.Handler {
	return &httputil.ReverseProxy{
		Rewrite:  func(r *httputil.ProxyRequest) { r.SetURL(target) },
		ErrorLog: log.New(io.Discard, "", 0),
	}
}

// oneCallAtATime puts a proxy before moto, which can fail a request that it serves beside another.
func oneCallAtATime(t *testing.T, moto testenv.MotoServer) testenv.MotoServer {
	t.Helper()
	target, err := url.Parse(moto.URL)
	if err != nil {
		t.Fatal(err)
	}
	proxy, turn := proxyTo(target), sync.Mutex{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		turn.Lock()
		defer turn.Unlock()
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return testenv.MotoServer{URL: server.URL, Env: append(slices.Clip(moto.Env), "AWS_ENDPOINT_URL="+server.URL)}
}

var (
	signedService = regexp.MustCompile(`/(\w[\w-]*)/aws4_request`)
	readAction    = regexp.MustCompile(`^(Describe|Get|List|GET|HEAD)`)
)

func (g *gate) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	signed := signedService.FindStringSubmatch(r.Header.Get("Authorization"))
	if err != nil || signed == nil {
		http.Error(w, "not a signed request", http.StatusBadRequest)
		return
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	service, action := signed[1], actionOf(r, body)
	call := service + ":" + action
	switch {
	case !readAction.MatchString(action):
		g.note(&g.writes, call)
		deny(w, r, service)
	case service != "sts" && (g.deniesAction(call) || g.deniesObject(r, body)):
		g.note(&g.denied, call)
		deny(w, r, service)
	default:
		g.moto.ServeHTTP(w, r)
	}
}

// actionOf names the API action. A REST call has no name, so its method and shape stand for one.
func actionOf(r *http.Request, body []byte) string {
	if _, action, ok := strings.Cut(r.Header.Get("X-Amz-Target"), "."); ok {
		return action
	}
	if form, _ := url.ParseQuery(string(body)); form.Has("Action") {
		return form.Get("Action")
	}
	parameter, _, _ := strings.Cut(r.URL.RawQuery, "=")
	return fmt.Sprintf("%s %d %s", r.Method, strings.Count(r.URL.Path, "/"), parameter)
}

func (g *gate) deniesAction(call string) bool {
	return float64(sha256.Sum256(fmt.Append(nil, g.seed, call))[0])/256 < g.share
}

func (g *gate) deniesObject(r *http.Request, body []byte) bool {
	request := r.URL.Path + string(body)
	return g.object != "" &&
		(strings.Contains(request, g.object) || strings.Contains(request, url.QueryEscape(g.object)))
}

func (g *gate) note(calls *[]string, call string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !slices.Contains(*calls, call) {
		*calls = append(*calls, call)
	}
}

// deny answers in the protocol of the service.
func deny(w http.ResponseWriter, r *http.Request, service string) {
	status, reply := http.StatusForbidden, ""
	detail := func(code string) string { return "<Error><Code>" + code + "</Code><Message>denied</Message></Error>" }
	switch service {
	case "ec2":
		reply = "<Response><Errors>" + detail("UnauthorizedOperation") + "</Errors></Response>"
	case "s3":
		reply = detail("AccessDenied")
	case "sns":
		reply = "<ErrorResponse>" + detail("AuthorizationError") + "</ErrorResponse>"
	case "iam", "route53":
		reply = "<ErrorResponse>" + detail("AccessDenied") + "</ErrorResponse>"
	default:
		w.Header().Set("X-Amzn-ErrorType", "AccessDeniedException")
		reply = `{"__type":"AccessDeniedException","message":"denied"}`
		if r.Header.Get("X-Amz-Target") != "" {
			status = http.StatusBadRequest
		}
	}
	w.WriteHeader(status)
	_, _ = io.WriteString(w, reply)
}
