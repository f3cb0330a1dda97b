//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
	"github.com/tfroundtrip/tfroundtrip/result"
)

const (
	recentTerraform = "terraform@1.15.5"
	recentTofu      = "tofu@1.11.5"
)

var recentEngines = []string{recentTerraform, recentTofu}

// rootStage copies a folder of testdata/roots to "fixture".
func rootStage(t *testing.T, name string, env ...string) *stage {
	t.Helper()
	s := newStage(t, "", env...)
	s.must(os.CopyFS(filepath.Join(s.dir, "fixture"), os.DirFS(filepath.Join("..", "..", "testdata", "roots", name))))
	return s
}

// onSampleOf runs a test on one of the engines, or on all under the slow tag.
func onSampleOf(t *testing.T, engines []string, test func(t *testing.T, engine string)) {
	t.Helper()
	t.Parallel()
	for _, engine := range testenv.Sample(t, engines) {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			testenv.Provider(t, testenv.Engine(t, engine), "hashicorp/random", "3.9.0")
			test(t, engine)
		})
	}
}

func (s *stage) says(report *result.Report, texts ...string) {
	s.t.Helper()
	var all strings.Builder
	encoder := json.NewEncoder(&all)
	encoder.SetEscapeHTML(false)
	s.must(encoder.Encode(report))
	for _, text := range texts {
		if !strings.Contains(all.String(), text) {
			s.t.Errorf("the report does not say %q:\n%s", text, &all)
		}
	}
}

// opens requires that check passes and generate writes a block, and that neither
// changes the fixture. It returns the report of check.
func (s *stage) opens(flags ...string) *result.Report {
	s.t.Helper()
	before := s.files("fixture")
	report := s.start(append([]string{"check", "fixture"}, flags...)...).ends(0)
	if difference := cmp.Diff(before, s.files("fixture")); difference != "" {
		s.t.Errorf("check changed the folder:\n%s", difference)
	}
	s.write("-- fixture/bare.tf --\nimport {\n  to = terraform_data.bare\n  id = \"bare\"\n}")
	s.start(append([]string{"generate", "fixture", "--out", "generated.tf", "--force"}, flags...)...).ends(0)
	if text := s.files(".")["generated.tf"]; !strings.Contains(text, `resource "terraform_data" "bare"`) {
		s.t.Errorf("generate wrote:\n%s", text)
	}
	s.must(os.Remove(filepath.Join(s.dir, "fixture", "bare.tf")))
	return report
}

func TestRequiredVersionInAnOverrideFile(t *testing.T) {
	onSampleOf(t, recentEngines, func(t *testing.T, engine string) {
		rootStage(t, "required-version-override").opens("--engine", engine)
	})
}

func TestTestFilesPlayNoPart(t *testing.T) {
	onSampleOf(t, recentEngines, func(t *testing.T, engine string) {
		s := rootStage(t, "tests-provider")
		s.write("-- fixture/top.tftest.hcl --\nrun \"setup\" {\n  module { source = \"./tests/setup\" }\n}")
		s.opens("--engine", engine)
	})
}

func TestVariableInAModuleSource(t *testing.T) {
	onSampleOf(t, recentEngines, func(t *testing.T, engine string) {
		kind, _, _ := strings.Cut(engine, "@")
		s := rootStage(t, "module-source-variable-"+kind)
		s.opens("--engine", engine, "--var-file", "fixture/app.tfvars")

		// The value may lead out of the folder.
		s.write("-- elsewhere/main.tf --\nresource \"terraform_data\" \"good\" {}")
		s.write("-- fixture/main.tf --\n" + strings.Replace(s.files("fixture")["main.tf"], `"./modules/${var.flavour}"`, "var.flavour", 1))
		s.env = append(s.env, "TF_VAR_flavour=../elsewhere")
		s.start("check", "fixture", "--engine", engine).ends(0)
	})
}

func TestProviderInTheRootsOwnFolders(t *testing.T) {
	onSampleOf(t, recentEngines, func(t *testing.T, engine string) {
		s := rootStage(t, "local-plugins-dir")
		s.says(s.start("check", "fixture", "--engine", testenv.Engine(t, engine).Path, "--source", "official").ends(1), "example.test")

		binary := testenv.Provider(t, testenv.Engine(t, engine), "hashicorp/random", "3.9.0").Binary
		plugins := filepath.Join(s.dir, "fixture", "terraform.d", "plugins")
		dir := filepath.Join(plugins, "example.test/acme/inhouse/1.0.0", "linux_"+runtime.GOARCH)
		s.must(os.MkdirAll(dir, 0o755))
		s.must(os.Symlink(binary, filepath.Join(dir, "terraform-provider-inhouse_v1.0.0")))
		s.opens("--engine", engine)

		// Now only init's own copy is left, and no source has the provider.
		s.must(os.Rename(plugins, filepath.Join(s.dir, "mirror")))
		s.plain(engine, "init", "-plugin-dir", filepath.Join(s.dir, "mirror"))
		report := s.start("check", "fixture", "--engine", testenv.Engine(t, engine).Path, "--source", "official").ends(0)
		s.says(report, "is the copy that init installed")
	})
}

// wrap moves a case's bin/terraform out of the fixture and puts it first on PATH.
func (s *stage) wrap(engine string) {
	s.t.Helper()
	bin := filepath.Join(s.dir, "bin")
	s.must(os.Rename(filepath.Join(s.dir, "fixture", "bin"), bin))
	kind, _, _ := strings.Cut(engine, "@")
	s.must(os.Rename(filepath.Join(bin, "terraform"), filepath.Join(bin, kind)))
	s.env = append(s.env, "PATH="+bin+":"+os.Getenv("PATH"), "REAL_TERRAFORM="+testenv.Engine(s.t, engine).Path)
}

func TestVersionManager(t *testing.T) {
	onSampleOf(t, []string{"terraform@1.5.7", recentTofu}, func(t *testing.T, engine string) {
		s := rootStage(t, "version-manager-shim")
		s.wrap(engine)
		// A private copy does not have the files of the folders above.
		s.must(os.MkdirAll(filepath.Join(s.dir, "repository"), 0o755))
		s.must(os.Rename(filepath.Join(s.dir, "fixture"), filepath.Join(s.dir, "repository", "fixture")))
		s.dir = filepath.Join(s.dir, "repository")
		s.must(os.Rename(filepath.Join(s.dir, "fixture", ".terraform-version"), filepath.Join(s.dir, ".terraform-version")))
		kind, _, _ := strings.Cut(engine, "@")
		s.says(s.opens("--engine", kind), `"engine":"`+engine, "chooses its release by the current folder")
	})
}

func TestWrapperOfSetupTerraform(t *testing.T) {
	onSampleOf(t, []string{recentTerraform}, func(t *testing.T, engine string) {
		s := rootStage(t, "setup-terraform-wrapper")
		s.wrap(engine)
		s.env = append(s.env, "GITHUB_OUTPUT="+filepath.Join(s.dir, "outputs"))
		s.opens()
		s.env = append(s.env, "WRAPPER_CHATTY=1")
		s.says(s.start("check", "fixture").ends(0), "adds to the engine's output")
		if outputs := s.files(".")["outputs"]; outputs != "" {
			t.Errorf("$GITHUB_OUTPUT holds:\n%s", outputs)
		}
	})
}

func TestRemoteBackendWithAModule(t *testing.T) {
	onSampleOf(t, recentEngines, func(t *testing.T, engine string) {
		s3 := newWatchedS3(t)
		s := rootStage(t, "remote-backend-with-module", append(s3.env, "AWS_ENDPOINT_URL_S3="+s3.URL)...)
		s.write("-- fixture/main.tf --\n" + strings.Replace(s.files("fixture")["main.tf"], `"tfstate"`, `"states"`, 1))
		s3.takeWrites()
		s.says(s.start("check", "fixture", "--engine", engine).ends(0), "is not initialised")
		s.plain(engine, "init")
		s.opens("--engine", engine)
		if writes := s3.takeWrites(); len(writes) > 0 {
			t.Errorf("written to the backend: %v", writes)
		}

		// The engine warns of the missing file before it gives its error.
		s.env = append(s.env, "TF_CLI_CONFIG_FILE="+filepath.Join(s.dir, "missing"))
		s.write("-- fixture/main.tf --\n" + strings.Replace(s.files("fixture")["main.tf"], "s3mod", "other", 1))
		reason := s.start("check", "fixture", "--engine", engine).ends(1).Scenarios[0].Reason
		if !strings.Contains(reason, "Backend initialization required") || strings.ContainsAny(reason, "\x1b│") || strings.Contains(reason, "CLI configuration") {
			t.Errorf("want the engine's error alone: %q", reason)
		}
	})
}

func TestBackendThatIsNotInitialised(t *testing.T) {
	onSampleOf(t, testenv.Engines, func(t *testing.T, engine string) {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method != http.MethodGet {
				t.Errorf("a write reached the backend: %s", r.Method)
			}
			fmt.Fprint(w, cloudState)
		}))
		defer server.Close()
		backend := func(kind, settings string) string {
			return fmt.Sprintf("-- fixture/backend.tf --\nterraform {\n  backend %q {\n%s\n}\n}\n", kind, settings)
		}
		s := newStage(t, "-- fixture/main.tf --\nresource \"terraform_data\" \"kept\" {}\n"+goodImport+
			backend("http", fmt.Sprintf("address = %q\nlock_address = %[1]q\nretry_max = 0", server.URL)))
		if other := s.opens("--engine", engine).Scenarios[0].UnrelatedChanges; len(other) > 0 {
			t.Errorf("the state was not read, as these would change: %v", other)
		}

		// Asking Consul for a state creates one.
		s.write(backend("consul", fmt.Sprintf("address = %q\npath = \"state\"", server.Listener.Addr())))
		s.says(s.start("check", "fixture", "--engine", engine).ends(1), "init` there first")
	})
}

func TestSavedPlanWithAnEphemeralResource(t *testing.T) {
	onSampleOf(t, []string{recentTofu}, func(t *testing.T, engine string) {
		s := rootStage(t, "tofu-ephemeral-plan")
		s.plainInit(engine)
		s.plain(engine, "plan", "-out", "plan.bin")
		s.start("check", "--plan", "fixture/plan.bin").ends(0)
	})
}

// plainInit initialises the fixture with the random provider from the cache.
func (s *stage) plainInit(engine string) {
	s.t.Helper()
	provider := testenv.Provider(s.t, testenv.Engine(s.t, engine), "hashicorp/random", "3.9.0")
	link := filepath.Join(s.dir, "mirror", provider.Source.String(), provider.Version, "linux_"+runtime.GOARCH)
	s.must(os.MkdirAll(filepath.Dir(link), 0o755))
	s.must(os.Symlink(provider.Dir, link))
	s.plain(engine, "init", "-plugin-dir", filepath.Join(s.dir, "mirror"))
}

func TestArgumentsFromTheEnvironment(t *testing.T) {
	onSampleOf(t, recentEngines, func(t *testing.T, engine string) {
		s := rootStage(t, "cli-args-var")
		s.write("-- fixture/other.tf --\nresource \"terraform_data\" \"other\" {}")
		base := s.env
		for _, c := range []struct {
			plan, general string
			status        int
			says          string
		}{
			{"-var max=9500", "", 2, `"kind":"replace"`},
			{"-var max=9000 -var-file=prod.tfvars", "", 2, `"kind":"replace"`},
			{"-var-file=prod.tfvars -lock-timeout=1m", "-var max=9000", 0, "-lock-timeout"},
			{"-target=terraform_data.other -refresh=false", "", 1, "-target=terraform_data.other"},
			{"-var max=9000 -target=random_integer.port", "", 0, "-target=random_integer.port"},
			{"", "-destroy", 1, "imports nothing"},
		} {
			s.env = slices.Concat(base, []string{"TF_CLI_ARGS_plan=" + c.plan, "TF_CLI_ARGS=" + c.general})
			s.says(s.start("check", "fixture", "--engine", engine, "--no-advice", "--no-probe").ends(c.status), c.says)
		}
	})
}

func TestEncryptedState(t *testing.T) {
	const encryption = `
key_provider "pbkdf2" "key" {
  passphrase = "not-a-real-passphrase"
  iterations = 200000
}
method "aes_gcm" "method" { keys = key_provider.pbkdf2.key }
state {
  method   = method.aes_gcm.method
  enforced = true
}
plan { method = method.aes_gcm.method }
`
	t.Parallel()
	for name, c := range map[string]struct{ block, env string }{
		"in a block":         {block: fmt.Sprintf("terraform {\n  encryption {%s}\n}\n", encryption)},
		"in the environment": {env: encryption},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newStage(t, "-- fixture/main.tf --\n"+c.block+`resource "terraform_data" "kept" {}`, "TF_ENCRYPTION="+c.env)
			s.plain(recentTofu, "apply", "-auto-approve")
			s.write("-- fixture/imports.tf --\n" + goodImport)
			if other := s.opens("--engine", recentTofu).Scenarios[0].UnrelatedChanges; len(other) > 0 {
				t.Errorf("the state was not read, as these would change: %v", other)
			}
		})
	}
}

const goodImport = `import {
  to = terraform_data.good
  id = "good-1"
}
resource "terraform_data" "good" {}
`
