package peer

import (
	"context"
	"path/filepath"
	"sync"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	faulty "example.com/tfroundtrip/terraform-provider-faulty/internal/provider"
)

// configuredOnce drops all but the first Configure. The test provider refuses a
// second one, and the library keeps one provider for a destroy's plan and apply.
type configuredOnce struct {
	provider.Provider
	once sync.Once
}

func (p *configuredOnce) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	p.once.Do(func() { p.Provider.Configure(ctx, req, resp) })
}

func serveFaulty() (tfprotov6.ProviderServer, error) {
	return providerserver.NewProtocol6WithError(&configuredOnce{Provider: faulty.New(1)()})()
}

// TestInProcess is TestRoundTrip as a provider's own acceptance tests run it: the
// provider is linked into the test, so the engine has no binary to install or start.
func TestInProcess(t *testing.T) {
	for _, path := range fixtures(t) {
		t.Run(filepath.Base(filepath.Dir(path)), func(t *testing.T) {
			resource.ParallelTest(t, resource.TestCase{
				ProtoV6ProviderFactories: map[string]func() (tfprotov6.ProviderServer, error){"faulty": serveFaulty},
				Steps:                    roundTrip(read(t, path)),
			})
		})
	}
}
