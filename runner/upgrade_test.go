package runner_test

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
	"github.com/tfroundtrip/tfroundtrip/result"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

func upgradeFolder(t *testing.T, dir string, upgrade result.Upgrade, options runner.Options) *result.Report {
	t.Helper()
	report, err := runner.Upgrade(t.Context(), upgrade, runner.Suite{Paths: []string{dir}}, options)
	must(t, err)
	return report
}

const tlsRegression = "new replace upgrade tls_self_signed_cert.ca max_path_length"

func TestUpgradeCases(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		folder  string
		upgrade result.Upgrade
		ran     string
		exit    int
		errors  []string
	}{
		{"tls/upgrade", result.Upgrade{Provider: "tls", To: "4.2.0"}, "4.1.0", 2, []string{tlsRegression}},
		{"tls/upgrade", result.Upgrade{Provider: "hashicorp/tls", From: "4.1.0", To: "4.2.1"}, "4.1.0", 0, nil},
		{"random/keepers", result.Upgrade{Provider: "random", From: "3.4.3", To: "3.6.1"}, "3.4.3", 0, []string{"fixed drift import random_uuid.tenant keepers"}},
		{"random/keepers", result.Upgrade{Provider: "random", To: "3.6.0"}, "3.4.3", 0, []string{"unchanged drift import random_uuid.tenant keepers"}},
	} {
		t.Run(c.folder+" to "+c.upgrade.To, func(t *testing.T) {
			t.Parallel()
			for _, noHost := range []bool{false, true} {
				options := testOptions(t)
				options.NoHost = noHost
				report := upgradeFolder(t, casePath(c.folder), c.upgrade, options)
				wantErrors(t, report, c.exit, c.errors...)
				if ran := report.Scenarios[0].Upgrade; ran.From != c.ran || ran.To != c.upgrade.To {
					t.Errorf("ran %+v", ran)
				}
			}
		})
	}
}

func TestUpgradeOfTheTestProvider(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, config string
		exit         int
		errors       []string
		warnings     []string
		statuses     statuses
	}{
		{name: "a state upgrader that works", config: thing("a", ""), statuses: statuses{"faulty_thing.a": passed}},
		{
			name: "a state upgrader that fails", config: thing("a", `fault = "error-on-upgrade"`) + thing("b", ""),
			exit: 2, errors: []string{"new provider-error upgrade faulty_thing.a"}, statuses: statuses{"faulty_thing.b": passed},
		},
		{
			name: "a state upgrader that panics", config: thing("a", `fault = "panic-on-upgrade"`) + thing("b", ""),
			exit: 2, errors: []string{"new crash upgrade faulty_thing.a"}, statuses: statuses{"faulty_thing.b": passed},
		},
		{
			name: "a configuration that is now refused", config: "resource \"faulty_evolving\" \"e\" {\nname = \"e\"\nlegacy = \"l\"\n}",
			exit: 2, errors: []string{"new invalid-config upgrade faulty_evolving.e"},
			warnings: []string{"new schema-change upgrade faulty_evolving legacy owner"},
		},
		{
			name: "an importer that is gone", config: `resource "faulty_once_importable" "o" { name = "o" }`,
			exit: 2, errors: []string{"new import-failed import faulty_once_importable.o"},
		},
		{
			name: "a type with no importer", config: `resource "faulty_unimportable" "u" { name = "u" }`,
			statuses: statuses{"faulty_unimportable.u": passed},
		},
		{
			name: "a perpetual diff is not the upgrade's", config: thing("a", "value = \"v\"\nfault = \"perpetual-diff\""),
			errors: []string{"unchanged drift replan faulty_thing.a value"},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			onEngines(t, func(t *testing.T, engine string) {
				root := newFaultyRoot(t, c.config)
				upgrade := result.Upgrade{Provider: "faulty", From: root.Options.Providers["faulty"], To: testenv.Faulty(t, testenv.FaultyBuild{Release: 2})}
				root.Options.Providers, root.Options.Engines = nil, []string{engine}
				report := upgradeFolder(t, root.Dir, upgrade, root.Options)
				wantErrors(t, report, c.exit, c.errors...)
				wantStatuses(t, report, c.statuses)
				if got := describe(report, result.Warning); !slices.Equal(got, c.warnings) || len(root.Objects(t)) > 0 {
					t.Errorf("warnings %q, store %v", got, root.Objects(t))
				}
			})
		})
	}
}

func TestUpgradeLiftsPinsOfChildModules(t *testing.T) {
	t.Parallel()
	dir := writeFiles(t, t.TempDir(), `module "m" { source = "./m" }
-- m/main.tf --
terraform {
  required_providers {
    random = { source = "hashicorp/random", version = "3.4.3" }
  }
}
resource "random_uuid" "u" {}`)
	options := testOptions(t)
	options.NoHost = true
	report := upgradeFolder(t, dir, result.Upgrade{Provider: "random", To: "3.6.1"}, options)
	wantErrors(t, report, 0, "fixed drift import module.m.random_uuid.u keepers")
}

func TestUpgradeToNoSuchReleaseCreatesNothing(t *testing.T) {
	t.Parallel()
	report := upgradeFolder(t, casePath("random/keepers"), result.Upgrade{Provider: "random", To: "3.99.99"}, testOptions(t))
	wantErrors(t, report, 1)
	if wantText(t, report, "3.99.99"); commandCount(report, "apply") > 0 {
		t.Error("it applied")
	}
}

// copyAndInit copies a case, and initialises it with the plain engine.
func copyAndInit(t *testing.T, folder, source, version string) string {
	t.Helper()
	dir, mirror := filepath.Join(t.TempDir(), "root"), t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS(casePath(folder))))
	provider := testenv.Provider(t, testenv.Engine(t, recentEngine), source, version)
	link := filepath.Join(mirror, provider.Source.String(), version, runtime.GOOS+"_"+runtime.GOARCH)
	must(t, os.MkdirAll(filepath.Dir(link), 0o755))
	must(t, os.Symlink(provider.Dir, link))
	plainEngine(t, recentEngine, dir, nil, "init", "-plugin-dir", mirror)
	return dir
}

func TestCheckUpgrade(t *testing.T) {
	t.Parallel()
	dir := copyAndInit(t, "tls/upgrade", "hashicorp/tls", "4.1.0")
	writeFiles(t, dir, "-- more.tf --\nresource \"tls_private_key\" \"edited\" { algorithm = \"ED25519\" }")
	plainEngine(t, recentEngine, dir, nil, "apply", "-auto-approve")
	writeFiles(t, dir, "-- more.tf --\nresource \"tls_private_key\" \"edited\" { algorithm = \"ECDSA\" }\nresource \"tls_private_key\" \"new\" { algorithm = \"ECDSA\" }")
	keepsUnchanged(t, dir)
	for to, errors := range map[string][]string{"4.2.0": {tlsRegression}, "4.2.1": nil} {
		report, err := runner.Check(t.Context(), runner.CheckOptions{Dir: dir, Upgrade: &result.Upgrade{Provider: "tls", To: to}}, testOptions(t))
		must(t, err)
		wantErrors(t, report, 2*len(errors), errors...)
	}
}

func TestBisect(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, folder string
		span         runner.Range
		first, says  string
	}{
		{name: "a fault that goes", folder: "random/keepers", span: runner.Range{Provider: "random", To: "3.6.2"}, first: "3.6.1"},
		{name: "a fault of the upgrade itself", folder: "tls/upgrade", span: runner.Range{Provider: "tls", From: "4.0.6", To: "4.2.0"}, first: "4.2.0"},
		{name: "a fault that comes and goes", folder: "tls/upgrade", span: runner.Range{Provider: "tls", To: "4.2.1"}, says: "both ends give the same result"},
		{name: "a crash while creating", folder: "random/apply-panic", span: runner.Range{Provider: "random", From: "3.6.0", To: "3.6.2", Finding: "crash"}, says: "cannot be judged"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			c.span.Path = casePath(c.folder)
			report, err := runner.Bisect(t.Context(), c.span, testOptions(t))
			must(t, err)
			if wantText(t, report, c.says); report.FirstChanged != c.first || (report.ExitCode() == 0) != (c.first != "") {
				t.Errorf("exit %d:\n%s", report.ExitCode(), asJSON(t, report))
			}
		})
	}
}
