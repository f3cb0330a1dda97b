// Package peer runs the benchmark's fixtures on terraform-plugin-testing. It is a
// module of its own, so that the product does not depend on that library.
package peer

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
)

var resourceBlock = regexp.MustCompile(`resource "(\w+)" "(\w+)"`)

// TestRoundTrip creates each fixture, plans it with an import block, and destroys it.
func TestRoundTrip(t *testing.T) {
	for _, path := range fixtures(t) {
		t.Run(filepath.Base(filepath.Dir(path)), func(t *testing.T) {
			// The library writes the terraform block itself.
			_, provider, _ := strings.Cut(read(t, filepath.Join(filepath.Dir(path), "providers.tf")), "\nprovider ")
			config := "provider " + provider + read(t, path)
			resource.ParallelTest(t, resource.TestCase{
				ExternalProviders: map[string]resource.ExternalProvider{
					"aws": {Source: "hashicorp/aws", VersionConstraint: os.Getenv("PEER_PROVIDER_VERSION")},
				},
				Steps: roundTrip(config),
			})
		})
	}
}

// fixtures returns the main.tf of each fixture.
func fixtures(t *testing.T) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(os.Getenv("PEER_FIXTURES"), "*", "main.tf"))
	if err != nil || len(paths) == 0 {
		t.Fatal("PEER_FIXTURES names no fixtures; run `make bench`")
	}
	return paths
}

// roundTrip applies a configuration, and plans the import of its one resource.
func roundTrip(config string) []resource.TestStep {
	block := resourceBlock.FindStringSubmatch(config)
	return []resource.TestStep{
		{Config: config},
		{ResourceName: block[1] + "." + block[2], ImportState: true, ImportStateKind: resource.ImportBlockWithID},
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}
