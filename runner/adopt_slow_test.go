//go:build slow

package runner_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
	"github.com/tfroundtrip/tfroundtrip/internal/testenv/account"
	"github.com/tfroundtrip/tfroundtrip/result"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

// plainImports gives "TYPE ID" for each import in the engine's own plan, which must change no value.
func plainImports(t *testing.T, root *ownedRoot) (imports []string) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "plan")
	root.Plain(t, "plan", "-out", file)
	var plan tfjson.Plan
	must(t, json.Unmarshal([]byte(root.Plain(t, "show", "-json", file)), &plan))
	for _, rc := range plan.ResourceChanges {
		// Where only a value's sensitivity changes, Terraform plans an update and calls no provider.
		if c := rc.Change; !c.Actions.NoOp() && (!c.Actions.Update() || !reflect.DeepEqual(c.Before, c.After)) {
			t.Errorf("the engine alone plans %v for %s", c.Actions, rc.Address)
		}
		if rc.Change.Importing != nil {
			imports = append(imports, rc.Type+" "+rc.Change.Importing.ID)
		}
	}
	return imports
}

// adoptedText joins the files that adopt wrote.
func adoptedText(t *testing.T, dir string) string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(dir, "adopted_*.tf"))
	must(t, err)
	var all strings.Builder
	for _, path := range paths {
		text, err := os.ReadFile(path)
		must(t, err)
		all.Write(text)
	}
	return all.String()
}

// giveSecrets sets the variables that adopt wrote. values maps a pattern for their names to a template for their values.
func giveSecrets(t *testing.T, root *ownedRoot, report *result.Report, values map[string]string) {
	t.Helper()
	text := adoptedText(t, root.Dir)
	var tfvars strings.Builder
	for pattern, template := range values {
		declaration := regexp.MustCompile(`variable "(` + pattern + `)"`)
		for _, match := range declaration.FindAllStringSubmatchIndex(text, -1) {
			value := string(declaration.ExpandString(nil, template, text, match))
			if strings.Contains(text+asJSON(t, report), value) {
				t.Errorf("the secret %s is in a file or in the report", value)
			}
			fmt.Fprintf(&tfvars, "%s = %q\n", text[match[2]:match[3]], value)
		}
	}
	must(t, os.WriteFile(filepath.Join(root.Dir, "terraform.tfvars"), []byte(tfvars.String()), 0o600))
}

func TestAdoptAnAccount(t *testing.T) {
	for _, engine := range []string{recentEngine, "tofu@1.11.5"} {
		t.Run(engine, func(t *testing.T) {
			moto := testenv.Moto(t)
			made := account.Make(t, moto)
			root := newOwnedRoot(t, made.Root, engine, "aws", "6.46.0", moto.Env)
			root.Plain(t, "apply", "-auto-approve")
			must(t, os.Remove(filepath.Join(root.Dir, "imports.tf")))

			// For moto's NAT gateway the provider plans an update of computed attributes with every block that was tried.
			request := runner.AdoptOptions{Dir: root.Dir, ExcludeTypes: []string{"aws_nat_gateway"}}
			root.Options.NoProbe, root.Options.NoAdvice = true, true
			report := adopt(t, request, root.Options)
			// moto lacks some services, so their listings fail.
			wantErrors(t, report, 1)
			for _, r := range report.Scenarios[0].Resources {
				if r.Status != result.Passed {
					t.Errorf("%+v", r)
				}
			}
			giveSecrets(t, root, report, map[string]string{
				`aws_ssm_parameter_shop_(\w+)_value`:                                 "value-of-$2",
				`aws_secretsmanager_secret_version_shop_(\w+)_current_secret_string`: "not-a-real-password-$2",
			})
			imports := plainImports(t, root)
			var wanted, missed []string
			for _, o := range made.Objects {
				name := o.Type + " " + o.ID
				switch isAdopted := slices.Contains(imports, name); {
				case o.State == account.Unmanaged && !isAdopted:
					missed = append(missed, name)
					fallthrough
				case o.State == account.Unmanaged:
					wanted = append(wanted, name)
				case isAdopted:
					t.Errorf("%s was adopted, and is %s", name, o.State)
				}
			}
			t.Logf("%d imports; found %d of %d; missed %q; not in the manifest: %q",
				len(imports), len(wanted)-len(missed), len(wanted), missed, lo.Without(imports, wanted...))
			if len(missed)*10 > len(wanted) {
				t.Error("more than a tenth was missed")
			}

			// The second run needs no secrets.
			must(t, os.Remove(filepath.Join(root.Dir, "terraform.tfvars")))
			keepsUnchanged(t, root.Dir)
			wantText(t, adopt(t, request, root.Options), "There is nothing new to adopt")
		})
	}
}

func TestAdoptOnGoogle(t *testing.T) {
	const providers = "-- providers.tf --\n" + googleProvider
	// Only a secret's latest version is adopted.
	estate := strings.Replace(googleEstate, `["old", "new"]`, `["new"]`, 1)
	root := newListableGoogleRoot(t, estate+providers)
	root.Create(t)
	must(t, os.Remove(filepath.Join(root.Dir, "main.tf")))
	request := runner.AdoptOptions{Dir: root.Dir, Types: []string{"google_pubsub_*", "google_secret_manager_*", "google_storage_bucket"}}

	report := adopt(t, request, root.Options)
	wantErrors(t, report, 0)
	giveSecrets(t, root, report, map[string]string{`\w+_secret_data`: "not-a-real-password-new"})
	types := lo.Map(plainImports(t, root), func(imported string, _ int) string { return strings.Fields(imported)[0] })
	want := []string{
		"google_pubsub_subscription", "google_pubsub_topic", "google_pubsub_topic_iam_member",
		"google_secret_manager_secret", "google_secret_manager_secret_version", "google_storage_bucket",
	}
	if difference := cmp.Diff(want, slices.Sorted(slices.Values(types))); difference != "" {
		t.Errorf("imported types (-want +got):\n%s", difference)
	}
	keepsUnchanged(t, root.Dir)
	wantErrors(t, adopt(t, request, root.Options), 0)
}

func TestAdoptThroughTwoRegionsBesideAnotherRoot(t *testing.T) {
	const providers = `
terraform {
  required_providers {
    aws = { source = "hashicorp/aws" }
  }
}
provider "aws" {
  region = "us-west-2"
}
provider "aws" {
  alias  = "east"
  region = "us-east-1"
}
`
	moto := testenv.Moto(t)
	root := newOwnedRoot(t, writeFiles(t, t.TempDir(), providers), recentEngine, "aws", "6.46.0", moto.Env)
	const policy = `{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"s3:GetObject","Resource":"*"}]}`
	iam := func(action string, form map[string]string) {
		callMoto(t, moto, "iam", lo.Assign(form, map[string]string{"Version": "2010-05-08", "Action": action}))
	}
	iam("CreateRole", map[string]string{
		"RoleName": "app", "Tags.member.1.Key": "note", "Tags.member.1.Value": "a/b: c",
		"AssumeRolePolicyDocument": strings.Replace(policy, `"s3:GetObject","Resource":"*"`, `"sts:AssumeRole","Principal":{"AWS":"*"}`, 1),
	})
	for _, name := range []string{"ours", "theirs"} {
		iam("PutRolePolicy", map[string]string{"RoleName": "app", "PolicyName": name, "PolicyDocument": policy})
	}
	topic := func(name string) {
		callMoto(t, moto, "sns", map[string]string{"Version": "2010-03-31", "Action": "CreateTopic", "Name": name})
	}
	topic("jobs")
	// The other root has not applied its import yet.
	other := writeFiles(t, t.TempDir(), providers+`
import {
  to = aws_iam_role_policy.it
  id = "app:theirs"
}
resource "aws_iam_role_policy" "it" {
  role   = "app"
  name   = "theirs"
  policy = jsonencode(`+policy+`)
}
`)
	request := runner.AdoptOptions{Dir: root.Dir, ManagedIn: []string{other}, Types: []string{"aws_iam_role", "aws_sns_topic"}}
	request.ExcludeTypes = []string{"aws_sns_topic_data_protection_policy"} // moto lacks it.
	wantErrors(t, adopt(t, request, root.Options), 0)

	request.DryRun = true
	topic("old")
	request.Baseline = adopt(t, request, root.Options)
	// Its namesake takes the address from both.
	topic("OLD")
	changes := lo.SliceToMap(adopt(t, request, root.Options).Scenarios[0].Findings, func(f result.Finding) (string, result.Change) {
		return f.Object.ID[strings.LastIndex(f.Object.ID, ":")+1:], f.Change
	})
	if difference := cmp.Diff(map[string]result.Change{"old": result.Unchanged, "OLD": result.New}, changes); difference != "" {
		t.Errorf("changes (-want +got):\n%s", difference)
	}

	// The same name in the other region is another object, and a second run leaves the first one's files alone.
	east := *root
	east.Dir = writeFiles(t, t.TempDir(), providers+"resource \"aws_sns_topic\" \"it\" {\n  provider = aws.east\n  name = \"jobs\"\n}\n")
	east.Plain(t, "apply", "-auto-approve")
	request.DryRun, request.Baseline = false, nil
	report := adopt(t, request, root.Options)
	wantErrors(t, report, 0)
	wantText(t, report, "adopted_sns_2.tf")
	wantStatuses(t, report, map[string]result.Status{"aws_sns_topic.jobs": result.Passed, "aws_sns_topic.jobs_east": result.Passed})
	const arn = "aws_sns_topic arn:aws:sns:"
	want := []string{
		"aws_iam_role app", "aws_iam_role_policy app:ours", arn + "us-east-1:123456789012:jobs",
		arn + "us-west-2:123456789012:OLD", arn + "us-west-2:123456789012:jobs", arn + "us-west-2:123456789012:old",
	}
	if difference := cmp.Diff(want, slices.Sorted(slices.Values(plainImports(t, root)))); difference != "" {
		t.Errorf("imports (-want +got):\n%s\n%s", difference, adoptedText(t, root.Dir))
	}
}

func TestAdoptLeavesOutTheRoleOfAStackInAnotherRegion(t *testing.T) {
	const (
		provider = `
terraform {
  required_providers {
    aws = { source = "hashicorp/aws" }
  }
}
provider "aws" {
  region = "eu-west-1"
}
`
		trust = `{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"sts:AssumeRole","Principal":{"AWS":"*"}}]}`
	)
	moto := testenv.Moto(t)
	callMoto(t, moto, "iam", map[string]string{
		"Action": "CreateRole", "Version": "2010-05-08", "RoleName": "by-hand", "AssumeRolePolicyDocument": trust,
	})
	callMoto(t, moto, "cloudformation", map[string]string{
		"Action": "CreateStack", "Version": "2010-05-15", "StackName": "pipeline", "TemplateBody": `{"Resources": {"Role": {
			"Type": "AWS::IAM::Role", "Properties": {"RoleName": "deploy", "AssumeRolePolicyDocument": ` + trust + `}}}}`,
	})
	// Only from version 6 does the provider take a region in each call.
	for _, version := range []string{"6.46.0", "5.100.0"} {
		t.Run(version, func(t *testing.T) {
			root := newOwnedRoot(t, writeFiles(t, t.TempDir(), provider), recentEngine, "aws", version, moto.Env)
			report := adopt(t, runner.AdoptOptions{Dir: root.Dir, Types: []string{"aws_iam_role"}, DryRun: true}, root.Options)
			wantErrors(t, report, 2, "unmanaged import aws_iam_role.by_hand")
			wantText(t, report, "in us-west-2, the CloudFormation stack pipeline owns it")
		})
	}
}
