package scenario

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"golang.org/x/net/http/httpproxy"

	"github.com/tfroundtrip/tfroundtrip/internal/base/env"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/service"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/limited"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// replyBytes is how much of a failed HTTP reply an error quotes.
const replyBytes = 600

// Hook is a before_apply or after_apply block: a command or an HTTP request.
type Hook struct {
	blockType string
	where     hcl.Range
	// args holds the arguments of the http block too.
	args arguments
}

// HookContext is what hooks run with.
type HookContext struct {
	Run Run
	// Applied is nil before apply.
	Applied *Applied
	// Dir is the scratch copy of the scenario, and a command's working folder.
	Dir string
	// Env is a command's whole environment. Its proxy settings bind HTTP requests.
	Env []string
}

// action is an evaluated hook.
type action struct {
	argv               []string
	method, url, body  string
	env, headers, form map[string]string
}

func (d *decoder) hook(block *hcl.Block) Hook {
	before := len(d.diags)
	args, blocks := d.content(block.Body, "command env", header("http"))
	d.refuseRepeats(blocks, "http")
	isCommand, isRequest := args["command"].set() && len(blocks) == 0, len(args) == 0 && len(blocks) > 0
	if len(d.diags) == before && !isCommand && !isRequest {
		d.fail(block.DefRange, "Invalid "+block.Type+" block", "Give either a command, with an optional env, or an http block.")
	}
	for _, request := range blocks {
		requestArgs, _ := d.content(request.Body, "method url! headers body form")
		if requestArgs["body"].set() && requestArgs["form"].set() {
			d.fail(request.DefRange, "Invalid http block", "Give body or form, not both.")
		}
		maps.Copy(args, requestArgs)
	}
	return Hook{blockType: block.Type, where: block.DefRange, args: args}
}

func (h Hook) evaluate(scope *hcl.EvalContext, budget *limited.Budget) (action, hcl.Diagnostics) {
	e := evaluator{budget: budget}
	a := action{
		argv:    e.command(h.args["command"], scope),
		env:     e.environment(h.args["env"], scope),
		method:  strings.ToUpper(e.text(h.args["method"], scope)),
		url:     e.text(h.args["url"], scope),
		headers: e.table(h.args["headers"], scope),
		body:    e.text(h.args["body"], scope),
		form:    e.table(h.args["form"], scope),
	}
	if u, err := url.Parse(a.url); a.url != "" && (err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https") {
		e.fail(h.args["url"].Range(), "Invalid URL", "Expected one that starts with http:// or https:// and a host.")
	}
	return a, e.diags
}

// RunBeforeApply runs the before_apply hooks in order, up to the first that fails.
func (s *Scenario) RunBeforeApply(ctx context.Context, hc HookContext) error {
	return s.runHooks(ctx, s.BeforeApply, hc)
}

// RunAfterApply runs the after_apply hooks in order, up to the first that fails.
// Its error may quote the hook's output, which the caller must scrub of secrets.
func (s *Scenario) RunAfterApply(ctx context.Context, hc HookContext) error {
	return s.runHooks(ctx, s.AfterApply, hc)
}

func (s *Scenario) runHooks(ctx context.Context, hooks []Hook, hc HookContext) error {
	scope := hc.Applied.scope(hc.Run)
	for _, hook := range hooks {
		a, diags := hook.evaluate(scope, new(limited.Budget))
		if diags.HasErrors() {
			return tfconfig.Error(diags)
		}
		var err error
		if a.argv != nil {
			err = a.runCommand(ctx, hc)
		} else {
			err = a.send(ctx, proxyFor(hc.Env, len(s.Services) > 0))
		}
		if err != nil {
			return fmt.Errorf("%s: %s failed: %w", tfconfig.Position(hook.where), hook.blockType, err)
		}
	}
	return nil
}

func (a action) runCommand(ctx context.Context, hc HookContext) error {
	cmd, err := service.Command(a.argv, hc.Dir, slices.Concat(hc.Env, env.List(a.env)))
	if err != nil {
		return err
	}
	log, err := os.CreateTemp("", "tfroundtrip-hook-")
	if err != nil {
		return err
	}
	log.Close()
	defer os.Remove(log.Name())
	if err := service.Run(ctx, cmd, log.Name()); err != nil {
		return fmt.Errorf("%w%s", err, service.Tail(log.Name()))
	}
	return nil
}

type proxyFunc func(*http.Request) (*url.URL, error)

// proxyFor follows env's proxy settings. Behind a fence the proxy refuses
// every call, so a request that needs it fails here, with a clearer message.
func proxyFor(env []string, fenced bool) proxyFunc {
	settings := map[string]string{}
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		settings[strings.ToUpper(name)] = value
	}
	choose := (&httpproxy.Config{
		HTTPProxy: settings["HTTP_PROXY"], HTTPSProxy: settings["HTTPS_PROXY"], NoProxy: settings["NO_PROXY"],
	}).ProxyFunc()
	return func(request *http.Request) (*url.URL, error) {
		proxy, err := choose(request.URL)
		if fenced && proxy != nil {
			return nil, fmt.Errorf("%s is outside the fence: a scenario with services can reach only this machine", request.URL.Hostname())
		}
		return proxy, err
	}
}

func (a action) request(ctx context.Context) (*http.Request, error) {
	method, body, headers := http.MethodGet, a.body, http.Header{}
	if a.form != nil {
		form := url.Values{}
		for name, value := range a.form {
			form.Set(name, value)
		}
		body = form.Encode()
		headers.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	if body != "" {
		method = http.MethodPost
	}
	for name, value := range a.headers {
		headers.Set(name, value)
	}
	request, err := http.NewRequestWithContext(ctx, cmp.Or(a.method, method), a.url, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header, request.Host = headers, cmp.Or(headers.Get("Host"), request.Host)
	return request, nil
}

func (a action) send(ctx context.Context, proxy proxyFunc) error {
	request, err := a.request(ctx)
	if err != nil {
		return err
	}
	// The rest of the URL may hold a secret.
	what := request.Method + " to " + request.URL.Host
	// Redirects are not followed: a POST would silently become a GET.
	response, err := (&http.Transport{Proxy: proxy, DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return fmt.Errorf("%s: %w", what, err)
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(io.LimitReader(response.Body, replyBytes))
	if response.StatusCode/100 != 2 {
		return errors.New(strings.TrimSpace(fmt.Sprintf("%s was answered with %s\n%s", what, response.Status, strings.ToValidUTF8(string(reply), ""))))
	}
	return err
}
