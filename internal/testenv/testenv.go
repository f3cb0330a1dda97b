// Package testenv gives tests real engines, providers and an AWS emulator, from
// conda-forge. What it cannot get fails the test.
package testenv

import (
	"os"
	"strings"
	"sync"
	"testing"

	tfaddr "github.com/hashicorp/terraform-registry-address"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/install"
)

// Engines are the oldest Terraform that is supported, a recent one, and OpenTofu.
var Engines = []string{"terraform@1.5.7", "terraform@1.15.5", "tofu@1.11.5"}

// The folder is settled at start, before any test changes HOME.
var cacheDir, errCacheDir = func() (string, error) {
	if dir := os.Getenv("TFROUNDTRIP_CACHE_DIR"); dir != "" {
		return dir, nil
	}
	return install.DefaultDir()
}()

var openCache = sync.OnceValues(func() (*install.Cache, error) {
	return install.Open(install.Options{Dir: cacheDir, Source: install.CondaForge})
})

// CacheDir is TFROUNDTRIP_CACHE_DIR, or else the user's own cache.
func CacheDir(t testing.TB) string {
	t.Helper()
	skipIfShort(t)
	if errCacheDir != nil {
		t.Fatal(errCacheDir)
	}
	return cacheDir
}

// Cache is shared by all the tests of a process, so do not close it.
func Cache(t testing.TB) *install.Cache {
	t.Helper()
	CacheDir(t)
	cache, err := openCache()
	if err != nil {
		t.Fatal(err)
	}
	return cache
}

// Engine installs an engine, such as "terraform@1.15.5".
func Engine(t testing.TB, spec string) install.Engine {
	t.Helper()
	engine, err := Cache(t).Engine(t.Context(), spec, nil)
	if err != nil {
		t.Fatal(err)
	}
	return engine
}

// Provider installs a provider. A source with no host, such as
// "hashicorp/random", gets the engine's own registry.
func Provider(t testing.TB, engine install.Engine, source, version string) install.Provider {
	t.Helper()
	if strings.Count(source, "/") == 1 {
		source = engine.RegistryHost() + "/" + source
	}
	address, err := tfaddr.ParseProviderSource(source)
	if err != nil {
		t.Fatal(err)
	}
	provider, err := Cache(t).Provider(t.Context(), engine, install.ProviderRequest{Source: address, Constraints: version})
	if err != nil {
		t.Fatal(err)
	}
	return provider
}

// skipIfShort keeps real programs out of `make test-quick`.
func skipIfShort(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("it needs real programs")
	}
}
