package traffic

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/base/loopback"
)

// asVariable spells a provider argument's name so that the patterns for variables apply to it.
func asVariable(argument string) string { return "PROVIDER_" + strings.ToUpper(argument) }

// IsServerArgument reports whether a provider argument of this name may give a server's URL.
func IsServerArgument(name string) bool {
	return endpointVariable.MatchString(asVariable(name)) && !strings.Contains(name, "proxy")
}

var keyArgument = regexp.MustCompile(`^((client|tls)_)*key_(file|path|data|pem|material)$|^client_auth$`)

// IsTLSArgument reports whether a provider argument of this name gives an authority, a client
// certificate or its key. A replay needs none of them. A bare "key" may be an API key, so it is not one.
func IsTLSArgument(name string) bool {
	variable := asVariable(name)
	return authorityVariable.MatchString(variable) || keyArgument.MatchString(name) ||
		clientVariable.MatchString(variable) && strings.Contains(name, "cert")
}

// route names the calls that one provider block makes. An empty host is any that no block names.
type route struct{ provider, host string }

type blockUpstream struct {
	*http.Transport
	// caller lists the names in the client certificates. It is nil while a block is not wholly known.
	caller *string
}

// Block is Env for a provider block, which may have its own authority, a client certificate
// or a server on loopback. dir is the provider's working folder. A provider that has not
// had Env keeps its block.
func (r *Recorder) Block(provider, dir string, block cty.Value) (cty.Value, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.upstreams[provider] == nil {
		return block, nil
	}
	b := blockEditor{Recorder: r, provider: provider, dir: dir, tls: variables{}}
	// Neither function returns an error.
	block, _ = cty.Transform(block, b.addKubeconfig)
	block, _ = cty.Transform(block, b.edit)
	return block, b.addUpstream(block.IsWhollyKnown())
}

// blockEditor gathers the settings of one provider block, with the Recorder's lock held.
type blockEditor struct {
	*Recorder
	provider, dir string
	// tls holds the TLS settings, by their names as variables.
	tls     variables
	servers []string
}

func (b *blockEditor) edit(path cty.Path, value cty.Value) (cty.Value, error) {
	name := attributeName(path, 1)
	text, variable := primitiveText(value), asVariable(name)
	switch server := serverURL(name, text); {
	case name == "" || text == "":
	case server != nil && (IsServerArgument(name) || attributeName(path, 3) == "endpoints"):
		password, _ := server.User.Password()
		b.credentials[password] = true
		// An endpoint for one service does not say where the block's other calls go.
		if IsServerArgument(name) && !metadataVariable.MatchString(variable) {
			b.servers = append(b.servers, recordedHost(server))
		}
		if loopback.IsURL(text) {
			return cty.StringVal(b.intercept(b.provider, variable, server)), nil
		}
	case insecureVariable.MatchString(variable), serverNameVariable.MatchString(variable):
		b.tls[variable] = text
	case authorityVariable.MatchString(variable):
		// A value that gives no certificate is left for the provider to judge.
		if pem := b.readPEM(text); x509.NewCertPool().AppendCertsFromPEM(pem) {
			b.tls[variable] = string(pem)
			return cty.StringVal(b.listeners.authorityLike(b.resolve(text))), nil
		}
	case clientVariable.MatchString(variable):
		pem := string(b.readPEM(text))
		// azurerm takes a certificate and its key together, as PKCS #12 in base64.
		if strings.Contains(pem, "PRIVATE KEY") && !isPath(text) || IsTLSArgument(name) && pem == "" && len(text) > maxPathLength {
			b.credentials[text] = true
		}
		if pem != "" {
			b.tls[variable] = pem
		}
	}
	return value, nil
}

// attributeName returns the name of the nth step from the end of a path, if that is an attribute.
func attributeName(path cty.Path, n int) string {
	if len(path) < n {
		return ""
	}
	step, _ := path[len(path)-n].(cty.GetAttrStep)
	return step.Name
}

func primitiveText(value cty.Value) string {
	switch {
	case value.IsNull() || !value.IsKnown():
	case value.Type() == cty.String:
		return value.AsString()
	case value.Type() == cty.Bool:
		return strconv.FormatBool(value.True())
	}
	return ""
}

const maxPathLength = 1024

func isPath(setting string) bool {
	_, isBase64 := base64PEM(setting)
	return !isBase64 && !strings.Contains(setting, pemStart)
}

// resolve makes a setting that names a file independent of the provider's folders.
func (b *blockEditor) resolve(setting string) string {
	if rest, inHome := strings.CutPrefix(setting, "~/"); inHome {
		return filepath.Join(cmp.Or(b.originalEnv["HOME"], b.originalEnv["USERPROFILE"]), rest)
	} else if isPath(setting) && !filepath.IsAbs(setting) {
		return filepath.Join(b.dir, setting)
	}
	return setting
}

// readPEM returns nothing for a setting that gives no PEM.
func (b *blockEditor) readPEM(setting string) []byte {
	if pem, err := readPEM(b.resolve(setting)); err == nil && strings.Contains(string(pem), pemStart) {
		return pem
	}
	return nil
}

// addUpstream has the block's calls made with its TLS settings. Calls are told apart only by
// their server, so it refuses a block that would make another block's calls in its own name.
func (b *blockEditor) addUpstream(isKnown bool) error {
	upstream, err := newUpstream(b.provider, b.providerEnv[b.provider], b.tls)
	if err != nil {
		return err
	}
	added := blockUpstream{Transport: upstream}
	if caller := subjects(upstream.TLSClientConfig.Certificates); isKnown {
		added.caller = &caller
	}
	if len(b.servers) == 0 {
		b.servers = []string{""}
	}
	for _, host := range b.servers {
		at := route{b.provider, host}
		earlier, known := b.blockUpstreams[at]
		if earlier.caller != nil && added.caller != nil && *earlier.caller != *added.caller {
			return fmt.Errorf("two blocks of %s call %s with different client certificates, and the recorder cannot tell their calls apart",
				b.provider, cmp.Or(host, "one server"))
		}
		if !known || len(b.tls) > 0 && isKnown {
			if known {
				earlier.CloseIdleConnections()
			}
			b.blockUpstreams[at] = added
		}
	}
	return nil
}

func subjects(certificates []tls.Certificate) string {
	var names []string
	for _, certificate := range certificates {
		names = append(names, fmt.Sprint(certificate.Leaf.Subject, certificate.Leaf.DNSNames, certificate.Leaf.URIs))
	}
	return strings.Join(slices.Compact(names), "\n")
}

// upstreamTo returns the transport for a provider's call. The caller holds r.mu.
func (r *Recorder) upstreamTo(provider string, server *url.URL) *http.Transport {
	return cmp.Or(r.blockUpstreams[route{provider, recordedHost(server)}].Transport, r.blockUpstreams[route{provider, ""}].Transport, r.upstreams[provider])
}
