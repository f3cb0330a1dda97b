package generate

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/result"
)

func TestWhatAReviewerReads(t *testing.T) {
	g, blocks := open(t, "testdata/review")
	g.Layout = Layout{Variables: "variables.tf", WithImports: true, File: func(addr string) string { return strings.Split(addr, "_")[1] + ".tf" }}
	generated, err := g.Run(t.Context(), blocks)
	must(t, err)
	for _, block := range blocks {
		if status := g.Tally.Resource(block.To); status.Status != result.Passed || len(g.Tally.Findings) > 0 {
			t.Fatalf("got %+v and %+v", status, g.Tally.Findings)
		}
	}
	for _, c := range []struct{ what, file, want string }{
		{"an import block above its resource", "key.tf", `id = local.ids["aws_key_pair.deploy"] } resource "aws_key_pair" "deploy" {`},
		{"the name first", "security.tf", `"web" { name = "web" description = "Web" vpc_id = aws_vpc.main.id egress {`},
		{"a rule as a block, and the tags last", "security.tf",
			`ingress { cidr_blocks = ["10.0.0.0/8"] from_port = 443 protocol = "tcp" to_port = 443 } tags = { Team = "shop" } }`},
		{"a route as a block", "route.tf", `route { cidr_block = "0.0.0.0/0" gateway_id = aws_internet_gateway.out.id }`},
		{"no default policy", "sns.tf", `"alerts" { name = "alerts" }`},
		{"a policy that a person wrote", "kms.tf", `"open" { policy = jsonencode({ Version = "2012-10-17" Statement = [`},
		{"a reference before a wildcard", "iam.tf", `Resource = "${aws_lambda_function.f.arn}:*"`},
		{"a function without defaults or a secret", "lambda.tf", `"f" { function_name = "fn-case" filename = "not-imported" ` +
			`handler = "app.handler" role = aws_iam_role.r.arn runtime = "python3.12" environment { variables = { DB_PASSWORD = var.`},
		{"what a replacement would do", "lambda.tf", `the new one would fail or get the placeholder`},
		{"a required argument that is not read", "key.tf", `ignore_changes = [public_key]`},
		{"optional arguments that are not read", "sns.tf", `ignore_changes = [confirmation_timeout_in_minutes, endpoint_auto_confirms]`},
		{"no destroy without the recovery window", "secretsmanager.tf", `prevent_destroy = true`},
		{"subnets, and not their zones", "autoscaling.tf", `vpc_zone_identifier = ["subnet-`},
		{"a default that only the first of a group has", "sqs.tf", `sqs_managed_sse_enabled = true } import { to = aws_sqs_queue.jobs_1`},
		{"the same argument in the last of that group", "sqs.tf", `visibility_timeout_seconds = 35 }`},
		{"the variables", "variables.tf", `variable "aws_lambda_function_f_environment_0_variables_DB_PASSWORD" {`},
	} {
		text := strings.ReplaceAll(string(generated.Files[c.file]), "# ", "")
		if !strings.Contains(strings.Join(strings.Fields(text), " "), c.want) {
			t.Errorf("%s: %s lacks %s:\n%s", c.what, c.file, c.want, generated.Files[c.file])
		}
	}
	if kms := string(generated.Files["kms.tf"]); strings.Count(kms, "jsonencode") != 1 {
		t.Errorf("a key has its default policy:\n%s", kms)
	}
	for name, text := range generated.Files {
		if strings.Contains(string(text), "null") || strings.Contains(string(text), "made-up-value") {
			t.Errorf("%s holds null or a secret:\n%s", name, text)
		}
	}
}

func TestARejectedBlockIsStillTidy(t *testing.T) {
	g, blocks := open(t, "testdata/rejected")
	adopting := *g
	generated, err := g.Run(t.Context(), blocks)
	must(t, err)
	text := strings.Join(strings.Fields(string(generated.Files["out.tf"])), " ")
	want := `resource "aws_iam_user" "u4" { name = "not valid" tags = { limit = aws_iam_policy.limit.arn } }`
	if !strings.Contains(text, want) || strings.Count(text, "NOT CLEAN") != 1 || len(g.Tally.Findings) != 1 {
		t.Errorf("got %+v, and the file:\n%s", g.Tally.Findings, generated.Files["out.tf"])
	}

	adopting.Tally, adopting.SkipRejected, adopting.Offline = &verify.Tally{}, true, true
	generated, err = adopting.Run(t.Context(), blocks)
	must(t, err)
	if len(generated.Addresses) != len(blocks)-1 || adopting.Tally.Status("aws_iam_user.u4") != result.Errored ||
		strings.Contains(string(generated.Files["out.tf"]), "u4") {
		t.Errorf("got %+v, and the file:\n%s", adopting.Tally, generated.Files["out.tf"])
	}
}

func TestARemoteModuleIsRefused(t *testing.T) {
	dir := t.TempDir()
	const config = `
module "net" { source = "git::https://example.com/net.git" }
import {
  to = module.net.x_net.main
  id = "net-1"
}
`
	must(t, os.WriteFile(filepath.Join(dir, "main.tf"), []byte(config), 0o600))
	loaded, err := tfconfig.Load(dir, false)
	must(t, err)
	_, err = Missing(&plan.Root{Config: loaded, Original: func(path string) string { return path }})
	if err == nil || !strings.Contains(err.Error(), `main.tf:3: module.net.x_net.main is in the module "net", which is not a local folder`) {
		t.Errorf("got %v", err)
	}
}
