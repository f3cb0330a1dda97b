package rehearse

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/base/loopback"
	"github.com/tfroundtrip/tfroundtrip/internal/base/secret"
	"github.com/tfroundtrip/tfroundtrip/internal/record/traffic"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/ctyvalue"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
)

// learnSecrets adds the secrets that no plan shows: those of the provider block,
// which may be computed or ephemeral, and write-only arguments.
func (in *instance) learnSecrets(secrets *secret.Set) {
	// If the block cannot be decoded, withoutCredentials refuses the instance.
	config, _ := in.schemas.ProviderConfig(in.Configure)
	protocol.Rewrite(in.schemas.Provider, config, func(block *tfjson.SchemaBlock, name string, value cty.Value) cty.Value {
		for path, text := range ctyvalue.Strings(value) {
			if holdsCredential(block, name, path) {
				secrets.AddCredential(cty.StringVal(text))
			} else if address, err := url.Parse(text); err == nil {
				password, _ := address.User.Password()
				secrets.Add(password)
			}
		}
		return value
	})
	for _, u := range in.updates {
		protocol.Rewrite(in.schemas.Resources[u.change.Prior.TypeName], u.change.Config, func(block *tfjson.SchemaBlock, name string, value cty.Value) cty.Value {
			if a := block.Attributes[name]; a != nil && (a.Sensitive || a.WriteOnly) {
				secrets.AddValue(value)
			}
			return value
		})
	}
}

// holdsCredential reports whether the string at path, within an argument of a provider
// block, is a credential. A gateway may take one in a header of any name.
func holdsCredential(block *tfjson.SchemaBlock, name string, path cty.Path) bool {
	a := block.Attributes[name]
	if a == nil || traffic.IsLabels(name) {
		return false
	}
	for _, step := range path {
		if index, ok := step.(cty.IndexStep); ok && index.Key.Type() == cty.String && secret.IsSecretField(index.Key.AsString()) {
			return true
		}
	}
	return a.Sensitive || secret.IsSecretField(name) || strings.HasSuffix(name, "headers")
}

// withoutCredentials returns the ConfigureProvider request for a provider block, changed so that it holds no
// credential and no way to find one. Its error says why that cannot be done.
func (in *instance) withoutCredentials(config cty.Value, replace func(string) string) (protocol.Request, error) {
	schemas, configure := in.schemas, in.Configure
	if !config.IsWhollyKnown() {
		return protocol.Request{}, errors.New("its provider block is not known until apply")
	}
	var refusal error
	config = protocol.Rewrite(schemas.Provider, config, func(block *tfjson.SchemaBlock, name string, value cty.Value) cty.Value {
		stripped, err := stripArgument(block, name, value, replace)
		refusal = cmp.Or(refusal, err)
		return stripped
	})
	if refusal != nil {
		return protocol.Request{}, refusal
	}
	return schemas.WithProviderConfig(configure, mapStrings(config, func(_ cty.Path, text string) string { return replace(text) }))
}

// stripArgument leaves out an argument that leads to credentials, and gives a dummy
// to each credential that replace does not know, such as a short one.
func stripArgument(block *tfjson.SchemaBlock, name string, value cty.Value, replace func(string) string) (cty.Value, error) {
	a := block.Attributes[name]
	if value.IsNull() || traffic.IsLabels(name) {
		return value, nil
	}
	// The player has its own authority, and asks for no client certificate.
	// The address of a server is kept, since the calls to it go to the player under that name.
	isServer := traffic.IsServerArgument(name) && !traffic.IsMetadataArgument(name) && !strings.HasPrefix(name, "oidc_")
	leadsOutside := traffic.LeadsOutside(name) && !isServer || traffic.IsTLSArgument(name) ||
		traffic.SelectsContext(name)
	for _, text := range ctyvalue.Strings(value) {
		leadsOutside = leadsOutside || a != nil && namesFile(name, text)
		if !leadsOutside && loopback.IsAddress(replace(text)) {
			return value, fmt.Errorf("%s in its provider block would send calls past the recorded replies; "+
				"set that address in the environment instead", name)
		}
	}
	switch {
	case leadsOutside && a != nil && a.Required:
		return value, fmt.Errorf("its provider block cannot be stripped of credentials: %s is required, and may lead to some", name)
	case leadsOutside:
		return protocol.Omitted(block, name), nil
	}
	return mapStrings(value, func(path cty.Path, text string) string {
		isPlaceholder := strings.Contains(text, traffic.DummyCredential) || len(traffic.Placeholders(text)) > 0
		if text != "" && holdsCredential(block, name, path) && !isPlaceholder && replace(text) == text {
			return traffic.DummyCredential
		}
		return text
	}), nil
}

// namesFile reports whether an argument may make the provider read a file, which
// could hold a credential.
func namesFile(name, text string) bool {
	if text == "" {
		return false
	}
	_, err := os.Stat(text)
	return err == nil && filepath.IsAbs(text) || strings.HasPrefix(text, "./") || strings.HasPrefix(text, "../") || strings.HasPrefix(text, "~") ||
		fileArgument.MatchString(name)
}

var fileArgument = regexp.MustCompile(`(^|_)(file|filename|dir)s?$|(file|key|cert|certificate|token|config|credentials?)_paths?$`)
