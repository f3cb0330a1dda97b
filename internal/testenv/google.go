package testenv

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gofrs/flock"
)

// GoogleProviderVersion is the release of hashicorp/google that the tests use.
const GoogleProviderVersion = "7.33.0"

// The mocks of Google Cloud, which testdata/google/README.md describes.
const (
	GoogleAPIs    = "google-apis-mock"
	GoogleStorage = "google-storage-mock"
)

// googleEndpoints has, for each mock, the provider's variables and the paths that they point at.
var googleEndpoints = map[string]map[string]string{
	GoogleAPIs: {
		"GOOGLE_PUBSUB_CUSTOM_ENDPOINT": "/pubsub/v1/", "GOOGLE_SECRET_MANAGER_CUSTOM_ENDPOINT": "/secretmanager/v1/",
	},
	GoogleStorage: {"GOOGLE_STORAGE_CUSTOM_ENDPOINT": "/storage/v1/"},
}

// Google starts empty mocks, and stops them when the test ends. It returns a whole
// environment in which the Google provider reaches them and nothing else.
func Google(t testing.TB, mocks ...string) []string {
	t.Helper()
	return startGoogle(t, mocks, false)
}

// GoogleWithListings is Google with both mocks, in which the provider can also list buckets, topics and subscriptions.
func GoogleWithListings(t testing.TB) []string {
	t.Helper()
	return startGoogle(t, []string{GoogleStorage, GoogleAPIs}, true)
}

func startGoogle(t testing.TB, mocks []string, asProxy bool) []string {
	t.Helper()
	programs, dir := buildGoogle(t, mocks), t.TempDir()
	env := slices.DeleteFunc(fencedEnv(t, dir), func(pair string) bool {
		return strings.HasPrefix(pair, "GOOGLE_") || strings.HasPrefix(pair, "GCLOUD_") ||
			strings.HasPrefix(pair, "CLOUDSDK_")
	})
	env = append(env,
		"GOOGLE_OAUTH_ACCESS_TOKEN=dummy-access-token", "GCE_METADATA_HOST="+closedPort(t), "CLOUDSDK_CONFIG="+dir)
	addresses := map[string]string{}
	for _, mock := range mocks {
		address := freeAddress(t)
		addresses[mock] = address
		server := exec.Command(filepath.Join(programs, mock), "-port", address[strings.LastIndex(address, ":")+1:])
		server.Env = slices.Clone(env)
		if certificate := filepath.Join(dir, "mock.pem"); asProxy && mock == GoogleAPIs {
			server.Args = append(server.Args, "-certificate", certificate, "-storage",
				"http://"+addresses[GoogleStorage])
			env = slices.DeleteFunc(env, func(pair string) bool {
				return strings.HasPrefix(strings.ToUpper(pair), "HTTPS_PROXY=")
			})
			env = append(env, "HTTPS_PROXY=http://"+address, "SSL_CERT_FILE="+certificate)
		}
		serve(t, server, "Listening on")
		for name, path := range googleEndpoints[mock] {
			env = append(env, name+"=http://"+address+path)
		}
	}
	return slices.Clip(env)
}

// GoogleOnPath puts the mocks on PATH, where the scenarios of the library look for them.
func GoogleOnPath(t testing.TB) {
	t.Helper()
	t.Setenv("PATH", buildGoogle(t, []string{GoogleAPIs, GoogleStorage})+string(os.PathListSeparator)+os.Getenv("PATH"))
}

// buildGoogle returns the folder with the mocks. Go builds one again only if its source has changed.
func buildGoogle(t testing.TB, mocks []string) string {
	t.Helper()
	skipIfShort(t)
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatalf("building the mocks of Google Cloud: %v", err)
		}
	}
	goMod, err := faultyGo(faultyDir, "env", "GOMOD")
	check(err)
	source := filepath.Join(filepath.Dir(goMod), "testdata", "google")
	digest, err := faultyDigest(os.DirFS(source))
	check(err)
	dir := filepath.Join(cmp.Or(faultyCache, os.TempDir()), "tfroundtrip-google", digest)
	check(os.MkdirAll(dir, 0o755))
	lock := flock.New(filepath.Join(dir, "lock"))
	check(lock.Lock())
	defer lock.Close()
	for _, mock := range mocks {
		_, err := faultyGo(source, "build", "-buildvcs=false", "-o", dir, "./"+mock)
		check(err)
	}
	return dir
}
