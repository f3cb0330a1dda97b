package runner_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
	"github.com/tfroundtrip/tfroundtrip/result"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

// knownCase is a folder of testdata/cases with the answer that plain Terraform gives.
type knownCase struct {
	folder    string
	providers map[string]string
	exit      int
	errors    []string
	// warnings must be among those reported.
	warnings []string
	says     []string
}

var offlineCases = []knownCase{
	{folder: "random/keepers", exit: 2, errors: []string{"drift import random_uuid.tenant keepers"}},
	{folder: "random/keepers", providers: map[string]string{"random": "3.6.1"}},
	{folder: "random/password", exit: 2, errors: []string{"replace import random_password.db special"}},
	{
		folder: "random/apply-panic", exit: 2, errors: []string{"crash apply random_string.code"},
		says: []string{"generateRandomBytes", "string.go:90"},
	},
	{folder: "tls/upgrade", exit: 1, says: []string{"tls_private_key has no importer", "tls_self_signed_cert has no importer"}},
}

const (
	listenerDrift     = "drift import aws_lb_listener.http default_action[0].target_group_arn"
	listenerExclusive = "exclusive import aws_lb_listener.http default_action[0].forward default_action[0].target_group_arn"
)

var awsCases = []knownCase{
	{folder: "aws/key-pair", exit: 2, errors: []string{"replace import aws_key_pair.deploy public_key"}},
	{folder: "aws/unset-defaults", exit: 2, errors: []string{
		"drift import aws_sns_topic_subscription.pager confirmation_timeout_in_minutes endpoint_auto_confirms",
		"drift import aws_ssm_parameter.colour insecure_value",
	}},
	{folder: "aws/network", warnings: []string{
		`exclusive import aws_subnet.zone["a"] availability_zone availability_zone_id`,
		`exclusive import aws_subnet.zone["b.2"] availability_zone availability_zone_id`,
		`invalid-state import aws_subnet.zone["a"] enable_lni_at_device_index map_customer_owned_ip_on_launch`,
		`invalid-state import aws_subnet.zone["b.2"] enable_lni_at_device_index map_customer_owned_ip_on_launch`,
		"invalid-state import aws_vpc.main ipv6_netmask_length",
	}},
	{folder: "aws/composite-id"},
	{folder: "aws/import-panic", exit: 2, errors: []string{"crash import aws_default_vpc.default"}, says: []string{"importer/parameterized.go:99"}},
	{folder: "aws/stuck-destroy", exit: 1, errors: []string{"drift import aws_iam_user.temp force_destroy"}, says: []string{"in the destroy stage"}},
	{folder: "aws/lb-listener-quick", exit: 2, errors: []string{listenerDrift, listenerExclusive}},
	{folder: "aws/lb-listener-quick", providers: map[string]string{"aws": "5.69.0"}, exit: 2, errors: []string{listenerDrift}},
}

func (c knownCase) name() string {
	return strings.TrimSuffix(fmt.Sprint(c.folder, " ", c.providers), " map[]")
}

func (c knownCase) verify(t *testing.T, options runner.Options) *result.Report {
	t.Helper()
	options.Providers = c.providers
	// These need no approval: they are offline, or fenced to a moto of their own.
	options.Approve = nil
	report := runFolder(t, casePath(c.folder), options)
	wantErrors(t, report, c.exit, c.errors...)
	for _, warning := range c.warnings {
		if !slices.Contains(describe(report, result.Warning), warning) {
			t.Errorf("no warning %q in %q", warning, describe(report, result.Warning))
		}
	}
	for _, text := range c.says {
		wantText(t, report, text)
	}
	if left := report.Scenarios[0].Leftovers; len(left) > 0 != (c.folder == "aws/stuck-destroy") {
		t.Errorf("leftovers: %v", left)
	}
	return report
}

// agreeWithoutHost requires a case's answer on all engines, and the same
// findings with and without the host.
func agreeWithoutHost(t *testing.T, c knownCase) {
	t.Helper()
	onEach(t, testenv.Engines, func(t *testing.T, engine string) {
		var fingerprints [2][]string
		for i, noHost := range []bool{false, true} {
			options := testOptions(t)
			options.Engines, options.NoHost = []string{engine}, noHost
			scenario := c.verify(t, options).Scenarios[0]
			for _, f := range scenario.Findings {
				fingerprints[i] = append(fingerprints[i], fmt.Sprint(f.Severity, f.Kind, f.Fingerprint))
			}
			if hosted := len(scenario.Timings.Calls) > 0; hosted == noHost {
				t.Errorf("the host served calls: %t", hosted)
			}
		}
		if difference := cmp.Diff(fingerprints[0], fingerprints[1]); difference != "" {
			t.Errorf("findings (-host +plain):\n%s", difference)
		}
	})
}

func TestOfflineCases(t *testing.T) {
	t.Parallel()
	for _, c := range offlineCases {
		t.Run(c.name(), func(t *testing.T) {
			t.Parallel()
			agreeWithoutHost(t, c)
		})
	}
}

func TestAWSCases(t *testing.T) {
	t.Parallel()
	for _, c := range awsCases {
		t.Run(c.name(), func(t *testing.T) {
			t.Parallel()
			options := testOptions(t)
			if strings.Contains(c.folder, "listener") {
				options.Engines = nil
			}
			c.verify(t, options)
		})
	}
}
