package runner_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
	"github.com/tfroundtrip/tfroundtrip/result"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

func adopt(t *testing.T, request runner.AdoptOptions, options runner.Options) *result.Report {
	t.Helper()
	report, err := runner.Adopt(t.Context(), request, options)
	must(t, err)
	return report
}

// newListableGoogleRoot is newGoogleRoot with mocks that answer listings too.
func newListableGoogleRoot(t *testing.T, archive string) *ownedRoot {
	t.Helper()
	testenv.Provider(t, testenv.Engine(t, recentEngine), "hashicorp/google", testenv.GoogleProviderVersion)
	files := writeFiles(t, t.TempDir(), archive)
	return newOwnedRoot(t, files, recentEngine, "google", testenv.GoogleProviderVersion, testenv.GoogleWithListings(t))
}

// topicState is a state that holds one Pub/Sub topic.
func topicState(name string) string {
	return `{"version": 4, "serial": 1, "lineage": "x", "resources": [{
  "mode": "managed", "type": "google_pubsub_topic", "name": "it", "provider": "provider[\"registry.terraform.io/hashicorp/google\"]",
  "instances": [{"schema_version": 0, "attributes": {"id": "projects/example-shop/topics/` + name + `", "name": "` + name + `"}}]
}]}
`
}

func TestAdoptLeavesOutWhatIsManaged(t *testing.T) {
	root := newListableGoogleRoot(t, googleProvider+"-- terraform.tfstate.d/prod/terraform.tfstate --\n"+topicState("prod"))
	root.Options.NoAdvice, root.Options.NoProbe = true, true
	other := writeFiles(t, t.TempDir(), googleProvider+"variable \"unset\" {}\n-- terraform.tfstate --\n"+topicState("theirs"))
	for _, name := range []string{"orders", "prod", "theirs"} {
		putInPubSub(t, "projects/example-shop/topics/"+name, `{}`)
	}
	request := runner.AdoptOptions{Dir: root.Dir, ManagedIn: []string{other}, Types: []string{"google_pubsub_topic"}}

	report := adopt(t, request, root.Options)
	wantErrors(t, report, 0)
	text, err := os.ReadFile(filepath.Join(root.Dir, "adopted_pubsub.tf"))
	must(t, err)
	if !strings.Contains(string(text), "to = google_pubsub_topic.orders") || len(report.Scenarios[0].Resources) != 1 {
		t.Errorf("got:\n%s\n%s", text, asJSON(t, report))
	}

	keepsUnchanged(t, root.Dir)
	putInPubSub(t, "projects/example-shop/topics/refunds", `{}`)
	request.DryRun = true
	wantErrors(t, adopt(t, request, root.Options), 2, "unmanaged import google_pubsub_topic.refunds")

	writeFiles(t, other, "-- terraform.tfstate --\n{")
	request.DryRun = false
	report = adopt(t, request, root.Options)
	wantErrors(t, report, 1)
	wantText(t, report, "it is not known which objects are managed")
}
