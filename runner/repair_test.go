package runner_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/result"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

func TestARefusalHidesNoReplacement(t *testing.T) {
	t.Parallel()
	root := newOwnedRoot(t, casePath("changes/upgrade-hides-replace"), recentEngine, "tls", "3.1.0", nil)
	root.Plain(t, "apply", "-auto-approve")
	check := runner.CheckOptions{Dir: root.Dir, Upgrade: &result.Upgrade{Provider: "tls", To: "4.0.4"}}

	// Plain --fix takes out nothing that the user wrote, and so cannot write the rest either.
	fixed, err := runner.Fix(t.Context(), check, runner.FixOptions{}, root.Options)
	must(t, err)
	replaces := func(line string) bool {
		return strings.HasPrefix(line, "new replace upgrade tls_self_signed_cert.root subject")
	}
	if errors := describe(fixed.Report, result.Error); fixed.Patch != "" || fixed.Report.ExitCode() != 2 ||
		!slices.Contains(errors, "new invalid-config upgrade tls_self_signed_cert.root") || !slices.ContainsFunc(errors, replaces) {
		t.Fatalf("%s\n%s", fixed.Patch, asJSON(t, fixed.Report))
	}
	wantText(t, fixed.Report, "remove key_algorithm. With this edit tls_self_signed_cert.root is replaced, because of subject")

	// The old release refuses the edited file, so the result is that of the new release alone.
	fixed, err = runner.Fix(t.Context(), check, runner.FixOptions{Overrides: true}, root.Options)
	must(t, err)
	wantChanges(t, fixed.Report, 2, "error update tls_self_signed_cert.root configuration")
	upgraded := newOwnedRoot(t, root.Dir, recentEngine, "tls", "4.0.4", nil)
	if action := plainChanges(t, upgraded.Plain)["tls_self_signed_cert.root"]; action != "update" {
		t.Errorf("the engine alone plans %q with the new release", action)
	}
}
