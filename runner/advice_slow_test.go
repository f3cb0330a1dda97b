//go:build slow

package runner_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// Create applies the configuration, then forgets its state, which it returns by address.
func (r *ownedRoot) Create(t *testing.T) map[string]*tfjson.StateResource {
	t.Helper()
	r.Plain(t, "apply", "-auto-approve")
	var state tfjson.State
	must(t, json.Unmarshal([]byte(r.Plain(t, "show", "-json")), &state))
	must(t, os.Remove(filepath.Join(r.Dir, "terraform.tfstate")))
	resources := map[string]*tfjson.StateResource{}
	for _, resource := range state.Values.RootModule.Resources {
		if resource.Mode == tfjson.ManagedResourceMode {
			resources[resource.Address] = resource
		}
	}
	return resources
}

// Import writes import blocks whose IDs are an attribute of each resource.
func (r *ownedRoot) Import(t *testing.T, resources map[string]*tfjson.StateResource, attribute string) {
	t.Helper()
	var blocks []byte
	for _, addr := range slices.Sorted(maps.Keys(resources)) {
		blocks = fmt.Appendf(blocks, "import {\n  to = %s\n  id = %q\n}\n", addr, resources[addr].AttributeValues[attribute])
	}
	must(t, os.WriteFile(filepath.Join(r.Dir, "imports.tf"), blocks, 0o644))
}

func callMoto(t *testing.T, moto testenv.MotoServer, api string, form map[string]string) {
	t.Helper()
	values := url.Values{}
	for name, value := range form {
		values.Set(name, value)
	}
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, moto.URL, strings.NewReader(values.Encode()))
	must(t, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential=test/20240101/us-west-2/"+api+"/aws4_request")
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		t.Fatalf("%s: %s", form["Action"], response.Status)
	}
}

// existingListener makes the listener as AWS would return it, with its import blocks.
func existingListener(t *testing.T, version string) *ownedRoot {
	t.Helper()
	moto := testenv.Moto(t)
	root := newOwnedRoot(t, casePath("aws/lb-listener-quick"), "terraform@1.7.5", "aws", version, append(moto.Env, "TF_VAR_suffix=x"))
	callMoto(t, moto, "cloudformation", map[string]string{
		"Action": "CreateStack", "Version": "2010-05-15", "StackName": "front", "TemplateBody": `{"Resources": {
			"Vpc":    {"Type": "AWS::EC2::VPC", "Properties": {"CidrBlock": "10.0.0.0/16"}},
			"Subnet": {"Type": "AWS::EC2::Subnet", "Properties": {"VpcId": {"Ref": "Vpc"}, "CidrBlock": "10.0.0.0/24", "AvailabilityZone": "us-west-2a"}},
			"Front":  {"Type": "AWS::ElasticLoadBalancingV2::LoadBalancer", "Properties": {"Name": "front-x", "Scheme": "internal", "Subnets": [{"Ref": "Subnet"}]}}}}`,
	})
	resources := root.Create(t)
	const action = "DefaultActions.member.1."
	group := fmt.Sprint(resources["aws_lb_target_group.app"].AttributeValues["arn"])
	callMoto(t, moto, "elasticloadbalancing", map[string]string{
		"Action": "ModifyListener", "Version": "2015-12-01", "ListenerArn": fmt.Sprint(resources["aws_lb_listener.http"].AttributeValues["arn"]),
		action + "Type": "forward", action + "Order": "1", action + "TargetGroupArn": group,
		action + "ForwardConfig.TargetGroups.member.1.TargetGroupArn":        group,
		action + "ForwardConfig.TargetGroups.member.1.Weight":                "1",
		action + "ForwardConfig.TargetGroupStickinessConfig.Enabled":         "false",
		action + "ForwardConfig.TargetGroupStickinessConfig.DurationSeconds": "3600",
	})
	root.Import(t, resources, "id")
	return root
}

func TestAdviceOnTheListener(t *testing.T) {
	const listener, reference = "aws_lb_listener.http", "+    target_group_arn = aws_lb_target_group.app.arn\n"
	for version, keepsForward := range map[string]bool{"5.35.0": false, "5.69.0": true} {
		t.Run(version, func(t *testing.T) {
			root := existingListener(t, version)
			report := root.Check(t)
			if advice := wantAdvice(t, report, listener, true, reference); strings.Contains(advice.Diff, "-    forward {") == keepsForward {
				t.Errorf("the forward block must stay: %v", keepsForward)
			}
			if slices.Contains(describe(report, result.Error), listenerExclusive) {
				t.Error("a conflict that the advice gets round is an error")
			}
			takeAdvice(t, report, "git", "apply")
			wantCleanImports(t, root.Plain, listener)
		})
	}
	t.Run("5.46.0", func(t *testing.T) {
		root := existingListener(t, "5.46.0")
		report := root.Check(t)
		wantAdvice(t, report, listener, false, "An apply would change default_action[0].target_group_arn in place")
		if !slices.Contains(describe(report, result.Error), listenerExclusive) {
			t.Errorf("errors: %q", describe(report, result.Error))
		}

		// With ignore_changes the provider is handed both sides, and refuses them.
		wantAdvice(t, report, listener, false, "does not help either")
		for _, ignored := range []string{"default_action[0].target_group_arn", "default_action"} {
			writeFiles(t, root.Dir, "-- override.tf --\nresource \"aws_lb_listener\" \"http\" {\n  lifecycle {\n    ignore_changes = ["+ignored+"]\n  }\n}\n")
			if out, _ := engineCommand(t, root.Options.Engines[0], root.Dir, root.env, "plan").CombinedOutput(); !strings.Contains(string(out), "Only one of") {
				t.Errorf("the engine alone takes ignore_changes = [%s]:\n%s", ignored, out)
			}
		}
	})
}

func TestAdviceOnTheKnownCases(t *testing.T) {
	for _, c := range []struct {
		folder, version, id string
		// found tells, for each resource with an error, whether an edit cures it.
		found map[string]bool
	}{
		{"random/keepers", "3.4.3", "id", map[string]bool{"random_uuid.tenant": true}},
		{"random/password", "3.9.0", "result", map[string]bool{"random_password.db": true}},
		{"aws/key-pair", "6.46.0", "id", map[string]bool{"aws_key_pair.deploy": false}},
		{"aws/stuck-destroy", "6.46.0", "id", map[string]bool{"aws_iam_user.temp": true}},
		{"aws/unset-defaults", "6.46.0", "id", map[string]bool{"aws_sns_topic_subscription.pager": false, "aws_ssm_parameter.colour": false}},
	} {
		t.Run(c.folder, func(t *testing.T) {
			var env []string
			provider, _, _ := strings.Cut(c.folder, "/")
			if provider == "aws" {
				env = testenv.Moto(t).Env
			}
			root := newOwnedRoot(t, casePath(c.folder), recentEngine, provider, c.version, env)
			root.Import(t, root.Create(t), c.id)
			report := root.Check(t)
			takeAdvice(t, report, "patch", "-p1")
			for resource, found := range c.found {
				if wantAdvice(t, report, resource, found, ""); found {
					wantCleanImports(t, root.Plain, resource)
				}
			}
		})
	}
}
