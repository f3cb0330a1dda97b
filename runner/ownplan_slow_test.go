//go:build slow

package runner_test

import (
	"fmt"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

func TestACreateThatAdoptsADefaultIsAKnockOn(t *testing.T) {
	root := awsCase(t, testenv.Moto(t), verdictCase("adopt-default"))
	root.Options.NoProbe = true
	for engine, importsOnly := range map[string]bool{recentEngine: false, "tofu@1.11.5": true} {
		root.Options.Engines = []string{engine}
		report, err := runner.Check(t.Context(), runner.CheckOptions{Dir: root.Dir, ImportsOnly: importsOnly}, root.Options)
		must(t, err)
		wantVerdict(t, report, map[bool]int{false: 0, true: 2}[importsOnly], "warning knock-on aws_default_security_group.legacy")
		if f := report.Scenarios[0].Findings[0]; f.Action != "create" || len(f.Cause) != 1 || f.Cause[0] != "aws_vpc.legacy" {
			t.Errorf("%+v", f)
		}
	}
}

func TestObjectsAreComparedOnAWS(t *testing.T) {
	const providers = `
terraform {
  required_providers {
    aws = { source = "hashicorp/aws" }
  }
}
provider "aws" { region = "us-west-2" }
provider "aws" {
  alias  = "east"
  region = "us-east-1"
}
resource "aws_iam_user" "u" { name = "u" }
resource "aws_iam_group" "g" { name = "g" }
resource "aws_iam_user_policy" "p" {
  user   = aws_iam_user.u.name
  name   = "p"
  policy = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = "s3:ListBucket", Resource = "*" }] })
}
resource "aws_iam_role" "r" {
  count              = 2
  name               = "r${count.index}"
  assume_role_policy = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "ec2.amazonaws.com" } }] })
}
`
	const targetGroup = "{\n  name = \"t\"\n  target_type = \"lambda\"\n}\n"
	root := newOwnedRoot(t, writeFiles(t, t.TempDir(), providers+`
resource "aws_alb_target_group" "old" `+targetGroup+`
resource "aws_cloudwatch_log_group" "west" { name = "app" }
resource "aws_cloudwatch_log_group" "east" {
  provider = aws.east
  name     = "app"
}
resource "aws_sns_topic" "t" { name = "t" }
resource "aws_sns_topic_policy" "t" {
  arn    = aws_sns_topic.t.arn
  policy = aws_sns_topic.t.policy
}
output "group" { value = aws_alb_target_group.old.arn }
`), recentEngine, "aws", "6.46.0", testenv.Moto(t).Env)
	root.Options.NoProbe, root.Options.NoAdvice = true, true
	root.Plain(t, "apply", "-auto-approve")
	group := root.Plain(t, "output", "-raw", "group")
	root.Plain(t, "state", "rm", "aws_cloudwatch_log_group.west", "aws_sns_topic.t")

	config := providers + `resource "aws_lb_target_group" "new" ` + targetGroup + `
resource "aws_cloudwatch_log_group" "west" { name = "app" }
resource "aws_sns_topic" "t" { name = "t" }
`
	for to, id := range map[string]string{
		"aws_lb_target_group.new": group, "aws_cloudwatch_log_group.west": "app", "aws_sns_topic.t": "arn:aws:sns:us-west-2:123456789012:t",
		// These are in state. The first names that object, the second another, and the third none.
		"aws_iam_user_policy.p": "u:p", "aws_iam_role.r[0]": "r1", "aws_iam_group.g": "other",
	} {
		config += fmt.Sprintf("import {\n  to = %s\n  id = %q\n}\n", to, id)
	}
	writeFiles(t, root.Dir, config)
	wantVerdict(t, root.Check(t), 2,
		"error drift aws_lb_target_group.new", // Its import leaves three defaults null.
		"error duplicate aws_lb_target_group.new", "other delete aws_cloudwatch_log_group.east", "other delete aws_sns_topic_policy.t",
		"warning skipped-import aws_iam_user_policy.p", "error skipped-import aws_iam_role.r[0]", "error skipped-import aws_iam_group.g")
}
