//go:build slow

package runner_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

var (
	rehearsalEngines = []string{recentEngine, "tofu@1.11.5"}
	applyEffects     = map[string]string{
		"aws_ecr_repository.app":          "state-only",
		"aws_secretsmanager_secret.token": "state-only",
		"aws_lb_target_group.fn":          "state-only",
		"aws_ssm_parameter.flag":          "write ssm:PutParameter",
		"aws_lambda_function.f":           "write lambda:PUT /2015-03-31/functions/f/code",
	}
)

func TestRunRehearsesAWSDrifts(t *testing.T) {
	t.Parallel()
	onEach(t, rehearsalEngines, func(t *testing.T, engine string) {
		options := testOptions(t)
		options.Engines, options.Rehearse, options.NoProbe = []string{engine}, true, true
		wantEffects(t, runFolder(t, casePath("aws/apply-effects"), options), applyEffects)
	})
}

func TestCheckRehearsesAWSDrifts(t *testing.T) {
	for _, engine := range rehearsalEngines {
		// Nothing can be installed once the environment is fenced.
		testenv.Provider(t, testenv.Engine(t, engine), "hashicorp/aws", "6.46.0")
	}
	cloud, dir := useMoto(t, recentEngine, "6.46.0"), t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS(casePath("aws/apply-effects"))))
	plainEngine(t, recentEngine, dir, append(cloud.Env, "TF_CLI_CONFIG_FILE="+devOverrides(t, map[string]string{"hashicorp/aws": "6.46.0"})), "apply", "-auto-approve")
	state, err := tfstate.Read(filepath.Join(dir, "terraform.tfstate"))
	must(t, err)
	var imports []byte
	for _, object := range state.Objects() {
		imports = fmt.Appendf(imports, "import {\n to = %s\n id = %q\n}\n", object.Address(), object.ID())
	}
	must(t, os.WriteFile(filepath.Join(dir, "import.tf"), imports, 0o600))
	must(t, os.Remove(filepath.Join(dir, "terraform.tfstate")))

	proxy := &loggingProxy{}
	name, value, _ := strings.Cut(proxy.interpose(t, []string{"AWS_ENDPOINT_URL=" + cloud.URL})[0], "=")
	t.Setenv(name, value)
	for _, engine := range rehearsalEngines {
		options := testOptions(t)
		options.Engines, options.NoProbe = []string{engine}, true
		_, err := runner.Check(t.Context(), runner.CheckOptions{Dir: dir}, options)
		must(t, err)
		without := slices.Sorted(slices.Values(proxy.take()))

		options.AllowStateOnly = true
		report, err := runner.Check(t.Context(), runner.CheckOptions{Dir: dir}, options)
		must(t, err)
		wantEffects(t, report, applyEffects)
		wantErrors(t, report, 2, "drift import aws_ssm_parameter.flag insecure_value", "drift import aws_lambda_function.f filename publish")
		if with := slices.Sorted(slices.Values(proxy.take())); len(with) == 0 || !slices.Equal(with, without) {
			t.Errorf("on %s the server got %v, and without a rehearsal %v", engine, with, without)
		}
	}
}

// As in the public Lambda module, the package and its hash come from resources that the apply creates first.
func TestAnUpdateThatNeedsTheApplysOwnWorkIsRehearsed(t *testing.T) {
	cloud := useMoto(t, recentEngine, "6.46.0")
	cloud.python(t, `
import boto3, io, zipfile
code = io.BytesIO()
with zipfile.ZipFile(code, "w") as z:
    z.writestr("main.py", "pass")
trust = '{"Statement": [{"Effect": "Allow", "Principal": {"Service": "lambda.amazonaws.com"}, "Action": "sts:AssumeRole"}]}'
role = boto3.client("iam").create_role(RoleName="f", AssumeRolePolicyDocument=trust)["Role"]["Arn"]
for name in ("hashed", "built"):
    boto3.client("lambda", "us-east-1").create_function(
        FunctionName=name, Role=role, Runtime="python3.12", Handler="main.run", Code={"ZipFile": code.getvalue()})`)
	config := awsRequirement + `
provider "aws" { region = "us-east-1" }
resource "terraform_data" "package" { input = "hash" }`
	for name, hash := range map[string]string{"hashed": "terraform_data.package.output", "built": "null"} {
		config += fmt.Sprintf(`
import {
  to = aws_lambda_function.%[1]s
  id = "%[1]s"
}
resource "aws_lambda_function" "%[1]s" {
  function_name    = "%[1]s"
  role             = "arn:aws:iam::123456789012:role/f"
  runtime          = "python3.12"
  handler          = "main.run"
  filename         = "./builds/code.zip"
  source_code_hash = %[2]s
}`, name, hash)
	}
	options := testOptions(t)
	options.Rehearse, options.NoProbe = true, true
	report, err := runner.Check(t.Context(), runner.CheckOptions{Dir: writeFiles(t, t.TempDir(), config)}, options)
	must(t, err)
	wantEffects(t, report, map[string]string{
		"aws_lambda_function.hashed": "write lambda:PUT /2015-03-31/functions/hashed/code",
		"aws_lambda_function.built":  "write lambda:PUT /2015-03-31/functions/built/code",
	})
}

// The provider reaches its real host names, over TLS, and takes its project from the environment.
func TestCheckRehearsesGoogleDrifts(t *testing.T) {
	const topics = "pubsub.googleapis.com/v1/projects/shop-1/topics/"
	testenv.Provider(t, testenv.Engine(t, recentEngine), "hashicorp/google", "7.33.0")
	options := testOptions(t)
	options.Rehearse, options.NoProbe = true, true
	useMockCloud(t, map[string]string{
		"openidconnect.googleapis.com/v1/userinfo": `{"email": "ci@shop-1.example"}`,
		topics + "orders":                          `{"name": "projects/shop-1/topics/orders"}`,
		topics + "refunds":                         `{"name": "projects/shop-1/topics/refunds"}`,
	})
	useEnv(t, []string{"GOOGLE_PROJECT=shop-1", "GOOGLE_OAUTH_ACCESS_TOKEN=dummy-access-token"})
	report, err := runner.Check(t.Context(), runner.CheckOptions{Dir: writeFiles(t, t.TempDir(), `terraform {
  required_providers {
    google = { version = "7.33.0" }
  }
}
import {
  to = google_pubsub_topic.orders
  id = "orders"
}
resource "google_pubsub_topic" "orders" {
  name   = "orders"
  labels = { team = "new" }
}
import {
  to = google_pubsub_topic.refunds
  id = "refunds"
}
resource "google_pubsub_topic" "refunds" {
  name            = "refunds"
  deletion_policy = "ABANDON"
}`)}, options)
	must(t, err)
	wantEffects(t, report, map[string]string{
		"google_pubsub_topic.orders": "write PATCH " + topics + "orders", "google_pubsub_topic.refunds": "state-only",
	})
}

func TestAKubeconfigsDriftIsRehearsedWithoutIt(t *testing.T) {
	t.Parallel()
	options := testOptions(t)
	options.Rehearse, options.NoProbe, options.Providers = true, true, map[string]string{"hashicorp/kubernetes": "3.1.0"}
	report := runFolder(t, casePath("kubernetes/kubeconfig"), options)
	wantEffects(t, report, map[string]string{"kubernetes_secret_v1.app": "write PATCH /api/v1/namespaces/default/secrets/app"})
	if text := asJSON(t, report); strings.Contains(text, "LEAKED") {
		t.Errorf("the report holds a secret:\n%s", text)
	}
}
