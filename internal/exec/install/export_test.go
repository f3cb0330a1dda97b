package install

import (
	"net/http"

	"github.com/opentofu/tofudl"
)

// UseSite points the official source at a server that serves both engines.
func (c *Cache) UseSite(url, publicKey string) {
	o := c.client.(*official)
	o.terraformSite, o.terraformKey = url, publicKey
	o.tofuSite = []tofudl.ConfigOpt{
		tofudl.ConfigGPGKey(publicKey),
		tofudl.ConfigAPIURL(url + "/tofu/api.json"),
		tofudl.ConfigDownloadMirrorURLTemplate(url + "/tofu/{{ .Version }}/{{ .Artifact }}"),
	}
}

// UseTransport makes the official source trust a test server's certificate.
func (c *Cache) UseTransport(transport http.RoundTripper) {
	c.client.(*official).transport = transport
}

// Root is the folder that the cache keeps everything in.
func (c *Cache) Root() string { return c.root }
