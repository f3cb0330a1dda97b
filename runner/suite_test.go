package runner_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfroundtrip/tfroundtrip/internal/output/report"
	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
	"github.com/tfroundtrip/tfroundtrip/result"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

// member writes one scenario of a suite on the test provider.
func member(name, config string) string {
	return fmt.Sprintf("-- %s/scenario.hcl --\n-- %[1]s/main.tf --\n$REQUIRE\nprovider \"faulty\" { store = \"$STORE\" }\n%s\n", name, config)
}

func newSuite(t *testing.T, archive string) *faultyRoot {
	t.Helper()
	root := newFaultyRoot(t, archive)
	must(t, os.Remove(filepath.Join(root.Dir, "providers.tf")))
	return root
}

func (r *faultyRoot) RunSuite(t *testing.T, suite runner.Suite) *result.Report {
	t.Helper()
	suite.Paths = []string{r.Dir}
	report, err := runner.Run(t.Context(), suite, r.Options)
	must(t, err)
	return report
}

func TestShardsAndBaselines(t *testing.T) {
	t.Parallel()
	const drifting = "value = \"v\"\nfault = \"lost-value\""
	root := newSuite(t, member("a", thing("a", drifting))+member("b", thing("b", ""))+member("c", lostZone)+member("d", thing("d", `fault = "panic-on-import"`)))
	whole := root.RunSuite(t, runner.Suite{})
	known := []string{"drift import faulty_thing.a value", "replace import faulty_thing.up zone", "crash import faulty_thing.d"}
	wantErrors(t, whole, 2, known...)

	var shards []*result.Report
	for i := 1; i <= 3; i++ {
		shards = append(shards, root.RunSuite(t, runner.Suite{Shard: fmt.Sprintf("%d/3", i)}))
	}
	merged, err := report.Merge(shards...)
	must(t, err)
	wantErrors(t, merged, 2, known...)
	for i, s := range merged.Scenarios {
		if difference := cmp.Diff(whole.Scenarios[i].Resources, s.Resources); difference != "" {
			t.Errorf("%s: %s", s.Name, difference)
		}
	}

	for i := range known {
		known[i] = "unchanged " + known[i]
	}
	again := root.RunSuite(t, runner.Suite{Baseline: whole})
	wantErrors(t, again, 0, known...)
	if crashed := again.Scenarios[3].Resources[0]; crashed.Status != skipped {
		t.Errorf("a resource whose crash is old news is still not verified: %+v", crashed)
	}
	root.Write(t, member("b", thing("b", drifting)))
	wantErrors(t, root.RunSuite(t, runner.Suite{Baseline: whole}), 2, append(known, "new drift import faulty_thing.b value")...)
}

func TestOneBadScenarioCostsNoOtherResult(t *testing.T) {
	t.Parallel()
	root := newSuite(t, member("broken", "resource {")+member("good", thing("g", ""))+member("hangs", thing("h", `fault = "hang-on-read"`))+
		"-- hangs/scenario.hcl --\ntimeout = \"8s\"")
	var got []result.Status
	for _, s := range root.RunSuite(t, runner.Suite{}).Scenarios {
		got = append(got, s.Status)
	}
	if !slices.Equal(got, []result.Status{errored, passed, errored}) || len(root.Objects(t)) > 0 {
		t.Errorf("statuses %v, store %v", got, root.Objects(t))
	}
}

func TestRetries(t *testing.T) {
	t.Parallel()
	marker := filepath.Join(t.TempDir(), "tried")
	root := newSuite(t, member("finds", thing("a", "value = \"v\"\nfault = \"lost-value\""))+member("flaky", thing("b", ""))+
		fmt.Sprintf("-- flaky/scenario.hcl --\nafter_apply { command = [\"sh\", \"-c\", \"test -e $0 || { touch $0; false; }\", %q] }", marker))
	report := root.RunSuite(t, runner.Suite{Retries: 2})
	if finds, flaky := report.Scenarios[0], report.Scenarios[1]; finds.Attempts != 0 || !flaky.Flaky || flaky.Attempts != 2 || flaky.Status != passed {
		t.Errorf("only what errored is tried again:\n%s", asJSON(t, report))
	}
}

func TestSeveralEngines(t *testing.T) {
	t.Parallel()
	root := newFaultyRoot(t, thing("a", ""))
	root.Options.Engines = testenv.Engines
	var got []string
	for _, s := range root.Run(t).Scenarios {
		got = append(got, s.Engine+" "+string(s.Status))
	}
	if want := []string{"terraform@1.5.7 passed", "terraform@1.15.5 passed", "tofu@1.11.5 passed"}; !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestRealRootModulesAreRefused(t *testing.T) {
	t.Parallel()
	for name, files := range map[string]string{
		"a backend":          "-- b.tf --\nterraform {\n  backend \"local\" {}\n}",
		"a cloud block":      "-- b.tf.json --\n{\"terraform\": {\"cloud\": {}}}",
		"state":              "-- terraform.tfstate --\n{}",
		"workspaces":         "-- terraform.tfstate.d/x/terraform.tfstate --\n{}",
		"import blocks":      importOf("a"),
		"a backend for tofu": "-- b.tofu --\nterraform {\n  backend \"local\" {}\n}",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			root := newFaultyRoot(t, thing("a", "")+files)
			// By its path, nothing tells that the engine reads .tofu files.
			root.Options.Engines = []string{testenv.Engine(t, "tofu@1.11.5").Path}
			report := root.Run(t)
			wantErrors(t, report, 1)
			if wantText(t, report, "tfroundtrip check"); commandCount(report, "") > 0 {
				t.Error("the engine ran")
			}
		})
	}
}

func TestApproval(t *testing.T) {
	t.Parallel()
	const offline = "resource \"random_uuid\" \"u\" {}\n"
	const ownService = "-- scenario.hcl --\nservice \"s\" { command = [\"false\"] }\n"
	for name, c := range map[string]struct{ files, risk string }{
		"a provider with the user's credentials": {`resource "aws_vpc" "v" {}`, "hashicorp/aws"},
		"a namesake of an offline provider":      {offline + "terraform {\nrequired_providers {\nrandom = { source = \"other/random\" }\n}\n}", "other/random"},
		"a provisioner":                          {"resource \"terraform_data\" \"d\" {\nprovisioner \"local-exec\" { command = \"true\" }\n}", "provisioner"},
		"a service that somebody else runs":      {"resource \"aws_vpc\" \"v\" {}\n-- scenario.hcl --\nservice \"s\" { env = { A = \"b\" } }", "hashicorp/aws"},
		"a proxy of the provider's own":          {"provider \"aws\" { http_proxy = \"\" }\n" + ownService, "http_proxy"},
		"a host that no proxy fences":            {"provider \"postgresql\" { host = \"db.invalid\" }\n" + ownService, "host"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			options, asked := testOptions(t), ""
			options.Approve = func(_ context.Context, risks []string) bool {
				asked = strings.Join(risks, "\n")
				return false
			}
			_, err := runner.Run(t.Context(), runner.Suite{Paths: []string{writeFiles(t, t.TempDir(), c.files)}}, options)
			if !errors.Is(err, runner.ErrNotApproved) || !strings.Contains(asked, c.risk) {
				t.Errorf("error %v, asked %q", err, asked)
			}
		})
	}
}

func TestConstraintsAreRefusedWithAndWithoutTheHost(t *testing.T) {
	t.Parallel()
	config := func(constraint string) string {
		return "terraform {\nrequired_providers {\nrandom = { source = \"hashicorp/random\", version = \"" + constraint + "\" }\n}\n}\nresource \"random_uuid\" \"u\" {}\n"
	}
	lock := "-- .terraform.lock.hcl --\nprovider \"registry.terraform.io/hashicorp/random\" { version = \"3.6.1\" }"
	for name, c := range map[string]struct{ files, says string }{
		"a release that does not exist": {config("3.99.99"), "main.tf:3"},
		"a lock outside the constraint": {config("~> 3.4.0") + lock, "does not meet"},
		"modules that disagree":         {config("3.6.1") + "module \"m\" { source = \"./m\" }\n-- m/main.tf --\n" + config("3.4.3"), "3.4.3"},
		"an engine that is too new":     {config("3.6.1") + "terraform { required_version = \"< 1.6\" }", "< 1.6"},
	} {
		for _, noHost := range []bool{false, true} {
			t.Run(fmt.Sprint(name, ", no host ", noHost), func(t *testing.T) {
				t.Parallel()
				options := testOptions(t)
				options.NoHost = noHost
				report := runFolder(t, writeFiles(t, t.TempDir(), c.files), options)
				wantErrors(t, report, 1)
				wantText(t, report, c.says)
			})
		}
	}
	t.Run("the lock file chooses the version", func(t *testing.T) {
		t.Parallel()
		report := runFolder(t, writeFiles(t, t.TempDir(), config(">= 3.0")+lock), testOptions(t))
		if wantErrors(t, report, 0); report.Scenarios[0].Providers["hashicorp/random"] != "3.6.1" {
			t.Errorf("ran %v", report.Scenarios[0].Providers)
		}
	})
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	rewrite := func(change func(string) string) func(*testing.T, *faultyRoot) {
		return func(t *testing.T, r *faultyRoot) {
			for _, name := range []string{"main.tf", "providers.tf", "scenario.hcl", "terraform.tfvars"} {
				data, err := os.ReadFile(filepath.Join(r.Dir, name))
				must(t, err)
				must(t, os.WriteFile(filepath.Join(r.Dir, name), []byte(change(string(data))), 0o644))
			}
		}
	}
	for name, save := range map[string]func(*testing.T, *faultyRoot){
		"a byte-order mark": rewrite(func(text string) string { return "\ufeff" + text }),
		"CRLF":              rewrite(strings.NewReplacer("\n", "\r\n").Replace),
		"spaces and accents": func(t *testing.T, r *faultyRoot) {
			moved := filepath.Join(filepath.Dir(r.Dir), "mes scénarios [1]")
			must(t, os.Rename(r.Dir, moved))
			r.Dir = moved
		},
		"links": func(t *testing.T, r *faultyRoot) {
			must(t, os.Rename(filepath.Join(r.Dir, "main.tf"), filepath.Join(r.Dir, "..", "shared.tf")))
			must(t, errors.Join(os.Symlink("../shared.tf", filepath.Join(r.Dir, "main.tf")), os.Symlink(".", filepath.Join(r.Dir, "loop")),
				os.Symlink("nowhere", filepath.Join(r.Dir, "dangling")), os.Symlink(r.Dir, r.Dir+"-link")))
			r.Dir += "-link"
		},
		"a read-only folder": func(t *testing.T, r *faultyRoot) {
			must(t, errors.Join(os.Chmod(filepath.Join(r.Dir, "main.tf"), 0o444), os.Chmod(r.Dir, 0o555)))
			t.Cleanup(func() { must(t, os.Chmod(r.Dir, 0o755)) })
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			root := newFaultyRoot(t, "variable \"v\" {}\n"+thing("a", "value = var.v\nfault = \"lost-value\"\nlifecycle { prevent_destroy = true }")+
				"-- terraform.tfvars --\nv = \"é\" # why\n-- scenario.hcl --\ndescription = \"d\"")
			save(t, root)
			keepsUnchanged(t, filepath.Dir(root.Dir))
			report := root.Run(t)
			wantErrors(t, report, 2, "drift import faulty_thing.a value")
			if f := report.Scenarios[0].Findings[0]; string(f.Attributes[0].After) != `"é"` || f.Location.Line != 2 {
				t.Errorf("got %s at %+v", f.Attributes[0].After, f.Location)
			}
		})
	}
}
