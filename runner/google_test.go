package runner_test

import (
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
)

// googleProvider leaves out the label that the provider adds, which gives every import a drift.
const googleProvider = `
provider "google" {
  project                         = "example-shop"
  add_terraform_attribution_label = false
}
`

// newGoogleRoot starts mocks, and makes a root module for them from an archive.
func newGoogleRoot(t *testing.T, archive string, mocks ...string) *ownedRoot {
	t.Helper()
	// The provider is installed first, since the mocks' environment reaches no registry.
	testenv.Provider(t, testenv.Engine(t, recentEngine), "hashicorp/google", testenv.GoogleProviderVersion)
	files := writeFiles(t, t.TempDir(), archive)
	return newOwnedRoot(t, files, recentEngine, "google", testenv.GoogleProviderVersion, testenv.Google(t, mocks...))
}

// putInPubSub makes an object as the console would, with no label of Terraform's.
func putInPubSub(t *testing.T, name, body string) {
	t.Helper()
	url := os.Getenv("GOOGLE_PUBSUB_CUSTOM_ENDPOINT") + name
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPut, url, strings.NewReader(body))
	must(t, err)
	request.Header.Set("Authorization", "Bearer dummy")
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		t.Fatalf("PUT %s: %s", name, response.Status)
	}
}

func TestDiscoverOnGoogle(t *testing.T) {
	root := newGoogleRoot(t, googleProvider+`
resource "google_pubsub_topic" "orders" {
  name = "orders"
}
resource "google_pubsub_subscription" "shipping" {
  name                 = "shipping"
  topic                = google_pubsub_topic.orders.id
  ack_deadline_seconds = 20
}
resource "google_secret_manager_secret" "new" {
  secret_id = "new"
  replication {
    auto {}
  }
}
resource "google_secret_manager_secret_version" "new" {
  secret      = google_secret_manager_secret.new.id
  secret_data = "not-a-real-password"
}
`, testenv.GoogleAPIs)
	root.Options.NoAdvice, root.Options.NoProbe = true, true
	const topic, subscription = "projects/example-shop/topics/orders", "projects/example-shop/subscriptions/shipping"
	putInPubSub(t, topic, `{}`)
	putInPubSub(t, subscription, `{"topic": "`+topic+`"}`)

	report, _ := discover(t, root.Dir, root.Options)
	wantOutcomes(t, report, map[string]string{
		"google_pubsub_topic.orders": topic, "google_pubsub_subscription.shipping": subscription,
		"google_secret_manager_secret.new": "absent", "google_secret_manager_secret_version.new": "absent",
	})
	wantErrors(t, report, 2, "drift import google_pubsub_subscription.shipping ack_deadline_seconds")
}
