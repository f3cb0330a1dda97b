package archive_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/record/archive"
)

// captured records a root module, and returns the configuration once it has been vetted.
func captured(t *testing.T, s sample) map[string]string {
	t.Helper()
	s.command, s.releases = archive.ByCheck, []string{"5.46.0"}
	take := s.save(t, t.TempDir()).Take
	_, err := take.Validate()
	must(t, err)
	return files(t, filepath.Join(take.Dir, "config"))
}

func TestOnlyNeededFilesAreTaken(t *testing.T) {
	top := write(t, t.TempDir(), `
-- live/main.tf --
variable "script" {}
module "near" { source = "./linked" }
module "far" {
  source  = "example/net/aws"
  version = "1.2.3"
}
locals {
  policy  = file("${path.module}/../shared/policy.json")
  each    = [for name in ["a"] : templatefile("templates/${name}.tftpl", {})]
  set     = fileset(path.module, "rules/**/*.{yml,yaml}")
  script  = file(var.script)
  name    = "notes.txt"
  private = file("${path.module}/prod.tfvars")
}
data "archive_file" "code" {
  source_dir  = "src"
  output_path = "${path.module}/code.zip"
}
-- live/.terraform/modules/modules.json --
{"Modules": [{"Key": "far", "Dir": ".terraform/modules/far"}]}
-- live/.terraform/modules/far/main.tf --
locals { table = file("${path.module}/table.csv") }
-- live/.terraform/modules/far/table.csv --
-- live/.terraform/modules/far/README.md --
-- live/.terraform/modules/far/examples/main.tf --
-- live/.terraform.lock.hcl --
-- live/templates/a.tftpl --
-- live/templates/draft.md --
-- live/rules/a.yml --
-- live/rules/deep/b.yaml --
-- live/rules/c.txt --
-- live/src/lib/index.js --
-- live/boot.sh --
-- live/code.zip --
-- live/notes.md --
-- live/prod.tfvars --
-- live/scenario.hcl --
-- live/terraform.tfstate --
-- modules/app/main.tf --
-- modules/unused/main.tf --
-- shared/policy.json --
-- shared/other.json --
`)
	top, err := filepath.EvalSymlinks(top)
	must(t, err)
	must(t, os.Symlink(filepath.Join(top, "modules", "app"), filepath.Join(top, "live", "linked")))
	got := captured(t, sample{root: filepath.Join(top, "live"), variables: map[string]cty.Value{"script": cty.StringVal("boot.sh")}})
	want := []string{
		"live/boot.sh", "live/fetched-modules/far/main.tf", "live/fetched-modules/far/table.csv", "live/main.tf", "live/rules/a.yml",
		"live/rules/deep/b.yaml", "live/src/lib/index.js", "live/templates/a.tftpl", "modules/app/main.tf", "shared/policy.json",
	}
	if difference := cmp.Diff(want, slices.Sorted(maps.Keys(got))); difference != "" {
		t.Errorf("files (-want +got):\n%s", difference)
	}
	const calls = "module \"near\" { source = \"../modules/app\" }\nmodule \"far\" {\n  source  = \"./fetched-modules/far\"\n}\n"
	if !strings.Contains(got["live/main.tf"], calls) {
		t.Errorf("the modules are not called as\n%s\nbut:\n%s", calls, got["live/main.tf"])
	}
}

func TestWhatWouldDefeatReplayIsTakenOut(t *testing.T) {
	const native = `terraform {
  required_version = ">= 1.5"
  backend "s3" {
    bucket = "our-state"
  }
}
provider "aws" {
  region                      = "eu-west-1"
  profile                     = "prod"
  secret_key                  = ("written-in-the-block")
  skip_credentials_validation = true
  endpoints {
    s3 = "http://localhost:4566"
  }
  default_tags {
    tags = { profile = "web" }
  }
}
resource "aws_vpc" "a" {
  provisioner "local-exec" { command = "true" }
}
`
	const nativeKept = `terraform {
  required_version = ">= 1.5"
}
provider "aws" {
  region                      = "eu-west-1"
  secret_key                  = "redactedcredentialvalue0"
  skip_credentials_validation = true
  default_tags {
    tags = { profile = "web" }
  }
}
resource "aws_vpc" "a" {
}
`
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	for name, c := range map[string]struct{ file, text, want string }{
		"native":       {"main.tf", native, nativeKept},
		"BOM and CRLF": {"main.tf", "\ufeff" + crlf(native), "\ufeff" + crlf(nativeKept)},
		"JSON": {
			"main.tf.json",
			`{"terraform": {"cloud": {"token": "t"}}, "provider": {"aws": [{"profile": "a", "token": "b", "default_tags": {"tags": {"profile": "c"}}}]}}`,
			`{"terraform": {"//": "removed"}, "provider": {"aws": [{"//": "removed", "token": "redactedcredentialvalue0", "default_tags": {"tags": {"profile": "c"}}}]}}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			root := t.TempDir()
			must(t, os.WriteFile(filepath.Join(root, c.file), []byte(c.text), 0o644))
			if difference := cmp.Diff(c.want, captured(t, sample{root: root})[c.file]); difference != "" {
				t.Errorf("(-want +got):\n%s", difference)
			}
		})
	}
}

func TestUnmarkedCredentialsAreFollowed(t *testing.T) {
	root := write(t, t.TempDir(), `
-- main.tf --
variable "given" {}
variable "fallback" { default = "planted-default" }
locals {
  direct  = "planted-local"
  trimmed = trimspace(var.given.token)
}
provider "aws" {
  access_key = local.direct
  secret_key = var.fallback
  token      = lower(local.trimmed)
}
resource "aws_secretsmanager_secret_version" "a" {
  secret_string = jsonencode({ password = "planted-part" })
}
`)
	dir := t.TempDir()
	sample{
		root: root, command: archive.ByRun, releases: []string{"5.46.0"}, secrets: []string{`{"password":"planted-part"}`, "planted-state"},
		variables: map[string]cty.Value{"given": cty.ObjectVal(map[string]cty.Value{"token": cty.StringVal("planted-variable"), "region": cty.StringVal("eu-west-1")})},
		state: `{"version": 4, "lineage": "planted-lineage", "resources": [
			{"mode": "data", "type": "a", "name": "b", "instances": [{"attributes": {"value": "planted-data"}}]},
			{"mode": "managed", "type": "a", "name": "b", "instances": [{"attributes": {"id": "kept", "value": "planted-state"}}]}]}`,
	}.save(t, dir)
	if all := fmt.Sprint(files(t, dir)); strings.Contains(all, "planted") || !strings.Contains(all, "eu-west-1") || !strings.Contains(all, "kept") {
		t.Errorf("a secret was kept, or something else was lost:\n%s", all)
	}
}

func TestAProviderBlockKeepsNoLoopbackAddressOrTLSFile(t *testing.T) {
	got := captured(t, sample{root: write(t, t.TempDir(), `
-- main.tf --
provider "aws" {
  address      = "https://127.0.0.1:8200/v1"
  login_url    = "http://me:pass@localhost:8300"
  ca_cert_file = "/etc/ours/ca.pem"
  key_pem      = file("${path.module}/key.pem")
  insecure     = false
}
-- key.pem --
`)})
	want := map[string]string{"main.tf": "provider \"aws\" {\n  address      = \"https://endpoint.invalid/v1\"\n  insecure     = false\n}\n"}
	if difference := cmp.Diff(want, got); difference != "" {
		t.Errorf("(-want +got):\n%s", difference)
	}
}
