package archive_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	tfaddr "github.com/hashicorp/terraform-registry-address"

	"github.com/tfroundtrip/tfroundtrip/internal/record/archive"
	"github.com/tfroundtrip/tfroundtrip/internal/record/traffic"
)

// readAll reads all that a replay would.
func readAll(dir string) error {
	folder, err := archive.Open(dir)
	if err != nil {
		return err
	}
	take := folder.Takes[0]
	if _, err := take.Validate(); err != nil {
		return err
	}
	if _, err := take.State(nil); err != nil {
		return err
	}
	_, err = traffic.Load(take.Dir)
	return err
}

func TestFormatOneStaysReadable(t *testing.T) {
	for name, save := range map[string]func(string) string{
		"as written":   strings.Clone,
		"BOM and CRLF": func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
	} {
		t.Run(name, func(t *testing.T) {
			dir, _ := frozen(t)
			for name, text := range files(t, dir) {
				must(t, os.WriteFile(filepath.Join(dir, name), []byte(save(text)), 0o644))
			}
			must(t, readAll(dir))
			folder, err := archive.Open(dir)
			must(t, err)
			take := folder.Takes[0]
			values, err := take.Values()
			must(t, err)
			state, err := take.State([]tfaddr.Provider{tfaddr.MustParseProviderSource("registry.opentofu.org/hashicorp/aws")})
			must(t, err)
			provider, err := state.Objects()[0].Provider()
			must(t, err)
			if folder.Command != archive.ByRun || values["name"].AsString() != "alerts" || take.Imports[0].Address != "aws_sns_topic.a" ||
				provider.Source.Hostname != "registry.opentofu.org" {
				t.Errorf("misread: %+v, %+v, %v", folder.Origin, take, provider)
			}
		})
	}
}

func TestConfigurationsThatAreRefused(t *testing.T) {
	for name, c := range map[string]struct{ file, text, want string }{
		"backend":              {"x.tf", "terraform {\n backend \"http\" {}\n}", "x.tf:2: a recording may not set terraform.backend"},
		"encryption":           {"x.tofu", "terraform {\n encryption {}\n}", "may not set terraform.encryption"},
		"profile":              {"override.tf", `provider "aws" { shared_config_files = ["config"] }`, "may not set provider.aws.shared_config_files"},
		"exec":                 {"x.tf", "provider \"helm\" {\n kubernetes {\n exec {}\n}\n}", "may not set provider.helm.kubernetes.exec"},
		"dynamic endpoints":    {"x.tf", "provider \"aws\" {\n dynamic \"endpoints\" {}\n}", "may not set provider.aws.dynamic.endpoints"},
		"loopback":             {"x.tf", `provider "aws" { base_url = "http://127.0.0.1:1" }`, "may not set provider.aws.base_url"},
		"repeated JSON key":    {"x.tf.json", `{"provider": {"aws": {"https_proxy": "x"}}, "provider": {}}`, "may not set provider.aws.https_proxy"},
		"remote module":        {"x.tf", `module "a" { source = "example/net/aws" }`, "only the modules that it holds"},
		"module outside":       {"x.tf", `module "a" { source = "../.." }`, "only the modules that it holds"},
		"file outside":         {"x.tf", `locals { a = file("${path.module}/../../../notes") }`, "leads out of it"},
		"external":             {"x.tf", `data "external" "a" {}`, "runs programs"},
		"a local command":      {"x.tf", `data "local_command" "a" {}`, "runs programs"},
		"archive by condition": {"x.tf", `data "archive_file" "a" { output_path = path.module == "." ? "a.zip" : "/tmp/a.zip" }`, "fixed path"},
		"remote state":         {"x.tf", `data "terraform_remote_state" "a" {}`, "read by the engine"},
		"archive elsewhere":    {"x.tf", `data "archive_file" "a" { output_path = "/tmp/a.zip" }`, "fixed path"},
		"archive anywhere":     {"x.tf.json", `{"data": {"archive_file": {"a": {"output_path": "${var.name}"}}}}`, "fixed path"},
		"a data folder":        {".terraform/environment", "", "can bring modules and providers"},
		"a file that is cut":   {"main.tf", `resource "aws_sns_topic" "a" {`, "main.tf:1"},
	} {
		t.Run(name, func(t *testing.T) {
			dir, take := frozen(t)
			write(t, filepath.Join(take, "config"), "-- "+c.file+" --\n"+c.text)
			wantError(t, readAll(dir), c.want)
		})
	}
}

func TestDamagedFolders(t *testing.T) {
	const takeFile = "take-1/take.json"
	for name, c := range map[string]struct{ file, old, replacement, want string }{
		"newer format":     {archive.ManifestFile, `"format": 1`, `"format": 2, "name": {}`, "newer format 2"},
		"no format":        {archive.ManifestFile, `"format"`, `"form"`, `no "format"`},
		"take outside":     {archive.ManifestFile, "take-1", "../take-1", "must list folders"},
		"take missing":     {archive.ManifestFile, "take-1", "take-2", "take-2: the recording is damaged: it is missing"},
		"engine by path":   {takeFile, `"terraform@`, `"./terraform@`, "cannot bring one"},
		"provider by path": {takeFile, `"6.46.0"`, `"./provider"`, "cannot bring a provider"},
		"root outside":     {takeFile, `"root": "."`, `"root": "../.."`, "is not inside it"},
		"workspace":        {takeFile, `"root"`, `"workspace": "../a", "root"`, "not the name of a workspace"},
	} {
		t.Run(name, func(t *testing.T) {
			dir, _ := frozen(t)
			write(t, dir, "-- "+c.file+" --\n"+strings.Replace(files(t, dir)[c.file], c.old, c.replacement, 1))
			wantError(t, readAll(dir), c.want)
		})
	}
	for _, name := range []string{archive.ManifestFile, takeFile, "take-1/state.json", "take-1/exchanges.json"} {
		for how, size := range map[string]int64{"cut short": 40, "emptied": 0} {
			t.Run(name+" "+how, func(t *testing.T) {
				dir, _ := frozen(t)
				must(t, os.Truncate(filepath.Join(dir, name), size))
				wantError(t, readAll(dir), "cut short")
			})
		}
	}
	for _, name := range []string{archive.ManifestFile, "take-1", "take-1/config", "take-1/exchanges.json"} {
		t.Run(name+" as a link", func(t *testing.T) {
			dir, _ := frozen(t)
			outside := filepath.Join(t.TempDir(), "outside")
			must(t, os.Rename(filepath.Join(dir, name), outside))
			must(t, os.Symlink(outside, filepath.Join(dir, name)))
			wantError(t, readAll(dir), "is a link")
		})
	}
}
