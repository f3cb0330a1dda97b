//go:build demo

package runner_test

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/record/archive"
	"github.com/tfroundtrip/tfroundtrip/result"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

const listenerRoot = `terraform {
  required_providers {
    aws = { source = "hashicorp/aws" }
  }
}

provider "aws" {
  region = "us-east-1"
}

import {
  to = aws_lb_listener.http
  id = %q
}

resource "aws_lb_listener" "http" {
  load_balancer_arn = %q
  protocol          = "HTTP"
  port              = 80

  default_action {
    order = 1
    type  = "forward"
    forward {
      target_group {
        arn    = %q
        weight = 1
      }
      stickiness {
        enabled  = false
        duration = 3600
      }
    }
  }
}
-- scenario.hcl --
expect "drift" {
  resource          = "aws_lb_listener.http"
  paths             = ["default_action[0].forward", "default_action[0].target_group_arn"]
  provider_versions = "< 5.36.0"
  reason            = "https://github.com/hashicorp/terraform-provider-aws/issues/37211"
}

expect "drift" {
  resource          = "aws_lb_listener.http"
  paths             = ["default_action[0].target_group_arn"]
  provider_versions = ">= 5.36.0"
  reason            = "https://github.com/hashicorp/terraform-provider-aws/issues/37211"
}

expect "exclusive" {
  resource          = "aws_lb_listener.http"
  paths             = ["default_action[0].forward", "default_action[0].target_group_arn"]
  provider_versions = ">= 5.36.0, < 5.69.0"
  reason            = "https://github.com/hashicorp/terraform-provider-aws/issues/37211"
}
`

// TestRecordDemo writes scenarios/demo anew.
func TestRecordDemo(t *testing.T) {
	const engine = "terraform@1.7.5"
	// The first release is the default.
	releases := []string{"5.46.0", "5.35.0", "5.69.0", "5.100.0", "6.46.0"}
	cloud := useMoto(t, engine, releases...)
	vpc := cloud.call(t, "ec2", "CreateVpc", "vpcId", url.Values{"CidrBlock": {"10.0.0.0/16"}})
	balancer := url.Values{"Name": {"front"}}
	for i, zone := range []string{"us-east-1a", "us-east-1b"} {
		balancer.Set(fmt.Sprint("Subnets.member.", i+1), cloud.call(t, "ec2", "CreateSubnet", "subnetId", url.Values{
			"VpcId": {vpc}, "AvailabilityZone": {zone}, "CidrBlock": {fmt.Sprintf("10.0.%d.0/24", i)},
		}))
	}
	const elb = "elasticloadbalancing"
	front := cloud.call(t, elb, "CreateLoadBalancer", "LoadBalancerArn", balancer)
	group := cloud.call(t, elb, "CreateTargetGroup", "TargetGroupArn", url.Values{"Name": {"app"}, "Port": {"8080"}, "Protocol": {"HTTP"}, "VpcId": {vpc}})
	// AWS answers with both TargetGroupArn and ForwardConfig, and moto with what it was sent.
	const action, forward = "DefaultActions.member.1.", "DefaultActions.member.1.ForwardConfig."
	listener := cloud.call(t, elb, "CreateListener", "ListenerArn", url.Values{
		"LoadBalancerArn": {front}, "Protocol": {"HTTP"}, "Port": {"80"},
		action + "Type": {"forward"}, action + "Order": {"1"}, action + "TargetGroupArn": {group},
		forward + "TargetGroups.member.1.TargetGroupArn": {group}, forward + "TargetGroups.member.1.Weight": {"1"},
		forward + "TargetGroupStickinessConfig.Enabled": {"false"}, forward + "TargetGroupStickinessConfig.DurationSeconds": {"3600"},
	})

	root := writeFiles(t, filepath.Join(t.TempDir(), "lb-listener"), fmt.Sprintf(listenerRoot, listener, front, group))
	fresh := filepath.Join(t.TempDir(), "demo")
	options := testOptions(t)
	options.Engines, options.NoAdvice = []string{engine}, false
	for _, release := range releases {
		options.Providers = map[string]string{"aws": release}
		report, err := runner.Check(t.Context(), runner.CheckOptions{Dir: root, Record: runner.Record{Dir: fresh}}, options)
		must(t, err)
		wantText(t, report, sameFindings)
		if report.ExitCode() != result.ExitClean {
			t.Fatalf("%s does not give the expected findings:\n%s", release, asJSON(t, report))
		}
	}

	const description = "A load balancer listener, recorded from moto set up to answer as hashicorp/terraform-provider-aws issue 37211 shows AWS did"
	editRecorded(t, filepath.Join(fresh, archive.ManifestFile), `"takes"`, fmt.Sprintf(`"description": %q,`+"\n  "+`"takes"`, description))
	target := filepath.Join("..", "scenarios", "demo")
	must(t, os.RemoveAll(target))
	must(t, os.CopyFS(target, os.DirFS(fresh)))
}

// call makes a call of a query API, and returns one element of the answer.
func (c motoCloud) call(t *testing.T, service, action, element string, form url.Values) string {
	t.Helper()
	form.Set("Action", action)
	form.Set("Version", map[string]string{"ec2": "2016-11-15", "elasticloadbalancing": "2015-12-01"}[service])
	answer := c.send(t, service, form.Encode(), http.Header{"Content-Type": {"application/x-www-form-urlencoded"}})
	match := regexp.MustCompile("<" + element + ">([^<]+)<").FindSubmatch(answer)
	if match == nil {
		t.Fatalf("%s gave no %s:\n%s", action, element, answer)
	}
	return string(match[1])
}
