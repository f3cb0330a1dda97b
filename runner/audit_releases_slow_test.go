//go:build slow

package runner_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfroundtrip/tfroundtrip/result"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

var plantedTypes = []string{"faulty_account", "faulty_policy", "faulty_queue"}

func TestAuditFindsPlantedRegressions(t *testing.T) {
	t.Parallel()
	p := newPlantedAudit(t)
	wantChanged(t, p.compare(t, "none", "none", plantedTypes...), 0, result.New)
	withFixtures := func(t *testing.T) plantedAudit {
		t.Helper()
		other := newPlantedAudit(t)
		other.fixtures = p.fixtures
		return other
	}

	for regression, want := range map[string][]string{
		"account:removed":                 {"invalid-config upgrade"},
		"account:no-importer":             {"import-failed import"},
		"policy:import-fails":             {"import-failed import"},
		"queue:no-upgrader":               {"provider-error upgrade"},
		"account:delete-fails":            {"provider-error destroy"},
		"account.scope:default":           {"replace upgrade scope"},
		"queue.description:default":       {"drift upgrade description"},
		"account.description:replaces":    {"replace apply description"},
		"policy.owner:replaces":           {"replace apply owner"},
		"policy.note:replaces":            {"replace apply note", "replace import note"},
		"queue.note:replaces":             {"replace apply note"},
		"account.note:removed":            {"invalid-config upgrade note"},
		"policy.description:required":     {"invalid-config upgrade"},
		"account.scope:invalid":           {"invalid-config upgrade scope"},
		"queue.description:create-fails":  {"invalid-config upgrade description"},
		"policy.description:read-panics":  {"crash replan"},
		"account.description:not-created": {"drift replan description"},
		"queue.owner:not-updated":         {"drift replan owner"},
		"policy.description:not-read":     {"drift import description"},
	} {
		t.Run(regression, func(t *testing.T) {
			t.Parallel()
			typ := "faulty_" + regression[:strings.IndexAny(regression, ".:")]
			for i := range want {
				want[i] = typ + " " + want[i]
			}
			wantChanged(t, withFixtures(t).compare(t, "none", regression, typ), 2, result.New, want...)
		})
	}
	t.Run("a crash in a create", func(t *testing.T) {
		t.Parallel()
		// The test provider's objects are in no service of ours, so one that may be left over stops the audit.
		report := withFixtures(t).compare(t, "none", "account.note:create-panics", "faulty_account")
		wantChanged(t, report, result.ExitUnverified, result.New)
		wantText(t, report, "The provider crashed in that run: ")
	})
	for run := range 5 {
		t.Run(fmt.Sprint("unchanged ", run), func(t *testing.T) {
			t.Parallel()
			wantChanged(t, withFixtures(t).compare(t, "none", "unchanged", plantedTypes...), 0, result.New)
		})
	}

	t.Run("a second search", func(t *testing.T) {
		t.Parallel()
		again := newPlantedAudit(t)
		wantChanged(t, again.compare(t, "none", "none", plantedTypes...), 0, result.New)
		for _, typ := range plantedTypes {
			first, err := os.ReadFile(filepath.Join(p.fixtures, typ+".hcl"))
			must(t, err)
			second, err := os.ReadFile(filepath.Join(again.fixtures, typ+".hcl"))
			must(t, err)
			if difference := cmp.Diff(string(first), string(second)); difference != "" {
				t.Errorf("two searches wrote different fixtures:\n%s", difference)
			}
		}
	})
}

func TestAuditDoesNotBlameTheNewReleaseForTheOld(t *testing.T) {
	t.Parallel()
	p := newPlantedAudit(t)
	report := p.compare(t, "account.note:not-read+account.description:not-read", "account.note:not-read",
		"faulty_account")
	wantChanged(t, report, 0, result.Fixed, "faulty_account drift import description")
	wantChanged(t, report, 0, result.Unchanged, "faulty_account drift import note")
}

func (p plantedAudit) against(t *testing.T, baseline *result.Report, build string, types ...string) *result.Report {
	t.Helper()
	options := p.Options
	options.Providers = map[string]string{"faulty": plantedBuild(t, build)}
	return p.audit(t, runner.AuditOptions{Types: types, Baseline: baseline}, options)
}

func TestAuditBaselineShowsLosses(t *testing.T) {
	t.Parallel()
	p := newPlantedAudit(t)
	baseline := p.against(t, nil, "none", plantedTypes...)
	wantChanged(t, p.against(t, baseline, "none", plantedTypes...), 0, result.New)
	report := p.against(t, baseline, "account:no-importer+queue:removed+policy.description:invalid+policy.scope:removed", plantedTypes...)
	wantChanged(t, report, 2, result.New, "faulty_account import-failed import", "faulty_queue invalid-config upgrade",
		"faulty_policy invalid-config upgrade description", "faulty_policy invalid-config upgrade scope")
}
