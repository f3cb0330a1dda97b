package traffic

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/base/loopback"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers"
)

// Block is Env for a provider block, which may have its own proxy, authority or client certificate, or
// name a server on loopback. dir is the provider's working folder. A provider that has not had Env keeps
// its block. The process that gets the block must have the environment of BlockEnv.
func (r *Recorder) Block(provider, dir string, block cty.Value) (cty.Value, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.givenEnv[provider] == nil {
		return block, nil
	}
	c := r.blocks.caller(provider, block)
	b := blockEditor{Recorder: r, in: r.instance(c), dir: dir, settings: variables{}}
	b.in.block, b.in.servers = block, nil
	b.addProfileAuthority(block)
	// Neither function returns an error.
	block, _ = cty.Transform(block, b.addKubeconfig)
	block, _ = cty.Transform(block, b.edit)
	b.in.connect(b.settings)
	return b.useOwnProxy(block), nil
}

// BlockEnv returns the environment of the process for a provider block, after Block. It returns nil for a
// provider that has not had Env.
func (r *Recorder) BlockEnv(provider string, block cty.Value) []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.givenEnv[provider] == nil {
		return nil
	}
	return r.routedEnv(r.instance(r.blocks.caller(provider, block)))
}

// blockEditor gathers the settings of one provider block, with the Recorder's lock held.
type blockEditor struct {
	*Recorder
	in  *instance
	dir string
	// settings holds those for TLS and proxies, by their names as variables.
	settings variables
}

func (b *blockEditor) edit(path cty.Path, value cty.Value) (cty.Value, error) {
	name := attributeName(path, 1)
	text, variable := PrimitiveText(value), asVariable(name)
	server := serverURL(name, text)
	if server == nil && slices.Contains(providers.For(b.in.provider).Addresses, name) {
		server = withoutScheme(text)
	}
	switch {
	case name == "" || text == "":
	case name == "no_proxy" && value.Type() == cty.String:
		b.settings[variable] = text
		return cty.NullVal(cty.String), nil
	case proxyVariable.MatchString(variable) && value.Type() == cty.String:
		b.settings[variable] = text
		for _, password := range envCredentials(variables{variable: text}) {
			b.credentials[password] = true
		}
		return cty.StringVal("http://" + b.listeners.proxyOf(b.in.caller)), nil
	case server != nil && (IsServerArgument(name) || attributeName(path, 3) == "endpoints"):
		password, _ := server.User.Password()
		b.credentials[password] = true
		b.in.servers = append(b.in.servers, recordedHost(server))
		if loopback.IsURL(server.String()) {
			return cty.StringVal(b.intercept(b.in.caller, variable, server)), nil
		}
	case insecureVariable.MatchString(variable), serverNameVariable.MatchString(variable):
		b.settings[variable] = text
	case authorityVariable.MatchString(variable):
		// A value that gives no certificate is left for the provider to judge.
		if own := certificatesIn(b.resolve(text)); len(own) > 0 {
			b.settings[variable] = string(own)
			return cty.StringVal(b.listeners.authorityLike(b.resolve(text), own)), nil
		}
	case clientVariable.MatchString(variable):
		pem := string(b.readPEM(text))
		// azurerm takes a certificate and its key together, as PKCS #12 in base64.
		isPKCS12 := IsTLSArgument(name) && pem == "" && len(text) > maxPathLength
		if strings.Contains(pem, "PRIVATE KEY") && !isPath(text) || isPKCS12 {
			b.credentials[text] = true
		}
		if pem != "" {
			b.settings[variable] = pem
		}
	}
	return value, nil
}

// useOwnProxy gives the recorder's address and authority in the block, if it has arguments for both. That
// works on every system, and no login program inherits them.
func (b *blockEditor) useOwnProxy(block cty.Value) cty.Value {
	const authority = "custom_ca_bundle"
	if block.IsNull() || !block.IsKnown() {
		return block
	}
	values := block.AsValueMap()
	for _, name := range []string{"http_proxy", "https_proxy", authority} {
		if value, has := values[name]; !has || value.Type() != cty.String || !value.IsKnown() {
			return block
		}
	}
	if PrimitiveText(values[authority]) == "" {
		roots := systemRoots(b.in.env)
		if setting := b.in.env[awsAuthority]; setting != "" {
			if roots = certificatesIn(b.resolve(setting)); len(roots) == 0 {
				return block // The provider reports the setting.
			}
		}
		values[authority] = cty.StringVal(b.listeners.bundle(roots))
	}
	address := cty.StringVal("http://" + proxyUser + "@" + b.listeners.proxyOf(b.in.caller))
	values["http_proxy"], values["https_proxy"], b.in.hasOwnProxy = address, address, true
	return cty.ObjectVal(values)
}

// attributeName returns the name of the nth step from the end of a path, if that is an attribute.
func attributeName(path cty.Path, n int) string {
	if len(path) < n {
		return ""
	}
	step, _ := path[len(path)-n].(cty.GetAttrStep)
	return step.Name
}

const maxPathLength = 1024

func isPath(setting string) bool {
	_, isBase64 := base64PEM(setting)
	return !isBase64 && !strings.Contains(setting, pemStart)
}

// resolve makes a setting that names a file independent of the provider's folders.
func (b *blockEditor) resolve(setting string) string {
	if rest, inHome := strings.CutPrefix(setting, "~/"); inHome {
		return filepath.Join(cmp.Or(b.in.env["HOME"], b.in.env["USERPROFILE"]), rest)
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
