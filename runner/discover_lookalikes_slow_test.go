//go:build slow

package runner_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// denyReads passes calls on to moto, but refuses to read any key, topic or secret.
func denyReads(t *testing.T, moto testenv.MotoServer) string {
	t.Helper()
	target, err := url.Parse(moto.URL)
	must(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, action, _ := strings.Cut(r.Header.Get("X-Amz-Target"), ".")
		switch {
		case action == "DescribeKey" || action == "DescribeSecret":
			http.Error(w, `{"__type":"AccessDeniedException","message":"denied"}`, http.StatusBadRequest)
		case bytes.Contains(body, []byte("Action=GetTopicAttributes")):
			const denied = "<ErrorResponse><Error><Code>AuthorizationError</Code></Error></ErrorResponse>"
			http.Error(w, denied, http.StatusForbidden)
		default:
			r.Body = io.NopCloser(bytes.NewReader(body))
			proxy.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestDiscoverAmongLookAlikes(t *testing.T) {
	moto := testenv.Moto(t)
	env := append(slices.Clip(moto.Env), "AWS_ENDPOINT_URL="+denyReads(t, moto))
	root := newOwnedRoot(t, "../testdata/discover/look-alikes", recentEngine, "aws", "6.46.0", env)
	root.Options.NoAdvice, root.Options.NoProbe = true, true

	prefix, err := testenv.Cache(t).Packages(t.Context(), testenv.MotoPackages)
	must(t, err)
	setup := exec.CommandContext(t.Context(), filepath.Join(prefix, "bin", "python"), "setup.py")
	setup.Dir, setup.Env, setup.Stderr = root.Dir, moto.Env, t.Output()
	printed, err := setup.Output()
	must(t, err)
	var want map[string]string
	must(t, json.Unmarshal(printed, &want))

	report, _ := discover(t, root.Dir, root.Options)
	for _, row := range []struct {
		address string
		outcome result.DiscoveryOutcome
		reason  string
	}{
		{"aws_internet_gateway.mine", result.Ambiguous, `differs in tags["Name"]`},
		{"aws_subnet.other_zone", result.Ambiguous, "differs in availability_zone"},
		{"aws_subnet.new", result.Absent, ""},
		{"aws_route_table.new", result.Absent, ""},
		{"aws_route_table_association.routed", result.Ambiguous, "associated with another route table"},
		{`aws_security_group_rule.web["80"]`, result.Ambiguous, "some of its sources"},
		{`aws_security_group_rule.web["443"]`, result.Absent, ""},
		{"aws_security_group.edge", result.Ambiguous, "differs in description"},
		{"aws_security_group_rule.edge", result.NotSearchable, "waits for aws_security_group.edge"},
		{`aws_security_group.in_default_vpc["theirs"]`, result.Absent, ""},
		{"aws_vpc.like_the_default", result.Ambiguous, ""},
		{"aws_route53_zone.internal", result.Ambiguous, "differs in vpc"},
		{"aws_route53_zone.split", result.Ambiguous, "differs in vpc"},
		{"aws_route53_record.www", result.NotSearchable, "waits for aws_route53_zone.split"},
		{"aws_apigatewayv2_api.new", result.Absent, ""},
		{`aws_apigatewayv2_integration.it["old"]`, result.NotSearchable, "cannot list"},
		{`aws_apigatewayv2_integration.it["new"]`, result.Absent, "aws_apigatewayv2_api.new"},
		{"aws_kms_key.denied", result.NotSearchable, "may be incomplete"},
		{"aws_sns_topic.denied", result.NotSearchable, "AuthorizationError"},
		{"aws_secretsmanager_secret.denied", result.NotSearchable, "AccessDenied"},
		{"aws_vpc.of_prod", result.Ambiguous, "managed in the workspace prod"},
	} {
		want[row.address] = string(row.outcome)
		explained := func(d result.Discovery) bool {
			return d.Address == row.address && strings.Contains(d.Reason, row.reason)
		}
		if !slices.ContainsFunc(report.Scenarios[0].Discovered, explained) {
			t.Errorf("the reason for %s does not say %q", row.address, row.reason)
		}
	}
	for _, row := range report.Scenarios[0].Discovered {
		t.Log(row.Address, row.Outcome, row.Reason)
	}
	wantOutcomes(t, report, want)
	wantErrors(t, report, 1)
}
