//go:build slow

package runner_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
	"github.com/tfroundtrip/tfroundtrip/result"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

func TestRunTheGoogleScenarios(t *testing.T) {
	testenv.GoogleOnPath(t)
	report := runFolder(t, filepath.Join("..", "scenarios", "google"), testOptions(t))
	if report.ExitCode() != result.ExitClean || len(report.Scenarios) != 3 {
		t.Errorf("got:\n%s", asJSON(t, report))
	}
}

const googleEstate = `
resource "google_pubsub_topic" "orders" {
  name                       = "orders"
  message_retention_duration = "86400s"
}
resource "google_pubsub_subscription" "shipping" {
  name  = "shipping"
  topic = google_pubsub_topic.orders.id
}
resource "google_pubsub_topic_iam_member" "checkout" {
  topic  = google_pubsub_topic.orders.name
  role   = "roles/pubsub.publisher"
  member = "serviceAccount:checkout@example-shop.iam.gserviceaccount.com"
}
resource "google_secret_manager_secret" "database" {
  secret_id = "database"
  replication {
    auto {}
  }
}
resource "google_secret_manager_secret_version" "database" {
  for_each    = toset(["old", "new"])
  secret      = google_secret_manager_secret.database.id
  secret_data = "not-a-real-password-${each.key}"
}
resource "google_storage_bucket" "reports" {
  name     = "reports"
  location = "US"
}
`

func TestALostStateOnGoogle(t *testing.T) {
	archive := googleEstate + "-- providers.tf --\n" + googleProvider
	root := newGoogleRoot(t, archive, testenv.GoogleAPIs, testenv.GoogleStorage)
	lost := root.Create(t)
	addresses := slices.Sorted(maps.Keys(lost))

	// The API names a secret's version by the project's number, and the import needs the project's ID.
	want := map[string]string{}
	for addr, r := range lost {
		want[addr], _ = r.AttributeValues["id"].(string)
		if _, name, isVersion := strings.Cut(want[addr], "/secrets/"); isVersion {
			want[addr] = "projects/example-shop/secrets/" + name
		}
	}
	want["google_pubsub_topic_iam_member.checkout"] = "orders roles/pubsub.publisher " +
		"serviceAccount:checkout@example-shop.iam.gserviceaccount.com"
	report, imports := discover(t, root.Dir, root.Options)
	wantOutcomes(t, report, want)
	wantErrors(t, report, 0)
	wantCleanImports(t, root.Plain, addresses...)

	t.Run("rehearse and fix", func(t *testing.T) {
		writeFiles(t, root.Dir, strings.Replace(googleEstate, `message_retention_duration = "86400s"`, "", 1))
		rehearsing := *root
		rehearsing.Options.Rehearse = true
		effect := findingOn(t, rehearsing.Check(t), "google_pubsub_topic.orders").Effect
		if effect == nil || effect.Verdict != result.EffectWrite || !strings.HasPrefix(effect.Calls[0], "PATCH /pubsub") {
			t.Errorf("got the effect %+v", effect)
		}
		fixed := root.Fix(t, runner.FixOptions{})
		wantErrors(t, fixed.Report, 0)
		if !strings.Contains(fixed.Patch, `message_retention_duration = "86400s"`) {
			t.Errorf("got the patch:\n%s", fixed.Patch)
		}
		wantCleanImports(t, root.Plain, addresses...)
	})

	t.Run("generate", func(t *testing.T) {
		out := filepath.Join(root.Dir, "main.tf")
		must(t, os.Remove(out))
		names := strings.NewReplacer(`database["old"]`, "old", `database["new"]`, "new")
		writeFiles(t, root.Dir, "-- found.tf --\n"+names.Replace(imports))
		report, err := runner.Generate(t.Context(), runner.GenerateOptions{Dir: root.Dir, Out: out}, root.Options)
		must(t, err)
		wantErrors(t, report, 0)
		text, err := os.ReadFile(out)
		must(t, err)
		for _, reference := range []string{"= google_pubsub_topic.orders.id", "= google_secret_manager_secret.database.id"} {
			if !strings.Contains(string(text), reference) || strings.Contains(string(text), "not-a-real-password") {
				t.Errorf("want %q and no password in:\n%s", reference, text)
			}
		}
		writeFiles(t, root.Dir, `-- terraform.tfvars --
google_secret_manager_secret_version_old_secret_data = "not-a-real-password-old"
google_secret_manager_secret_version_new_secret_data = "not-a-real-password-new"
`)
		for i, addr := range addresses {
			addresses[i] = names.Replace(addr)
		}
		wantCleanImports(t, root.Plain, addresses...)
	})
}
