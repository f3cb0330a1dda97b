package runner_test

import (
	"slices"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/runner"
)

func TestInstallTakesAFolderWithOnlyASuite(t *testing.T) {
	t.Parallel()
	dir := writeFiles(t, t.TempDir(), "-- suite.hcl --\ntags = [\"mine\"]\n")
	keepsUnchanged(t, dir)
	options := testOptions(t)
	options.Providers = map[string]string{"random": "3.9.0"}
	installed, err := runner.Install(t.Context(), runner.Suite{Paths: []string{dir}}, options)
	must(t, err)
	if want := []string{"hashicorp/random@3.9.0", recentEngine}; !slices.Equal(installed, want) {
		t.Errorf("installed %v, want %v", installed, want)
	}
}

func TestInstallRefusesNegativeRetries(t *testing.T) {
	t.Parallel()
	dir := writeFiles(t, t.TempDir(), "-- main.tf --\nresource \"terraform_data\" \"a\" {}\n")
	_, err := runner.Install(t.Context(), runner.Suite{Paths: []string{dir}, Retries: -1}, testOptions(t))
	if want := "the number of retries cannot be negative"; err == nil || err.Error() != want {
		t.Errorf("got %v, want %q", err, want)
	}
}
