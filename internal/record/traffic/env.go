package traffic

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/base/env"
	"github.com/tfroundtrip/tfroundtrip/internal/base/secret"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers"
)

type variables map[string]string

func parseEnv(entries []string) variables { return env.Map(entries) }

func (v variables) names() []string { return slices.Sorted(maps.Keys(v)) }

func (v variables) list() []string { return env.List(v) }

func (v variables) remove(matches func(name string) bool) {
	maps.DeleteFunc(v, func(name, _ string) bool { return matches(name) })
}

// proxySetting reads a variable in upper case, or else in lower case, as Go does.
func (v variables) proxySetting(name string) string {
	return cmp.Or(v[name], v[strings.ToLower(name)])
}

// of returns the variables that are meant for a provider, such as KUBE_HOST for
// "hashicorp/kubernetes".
func (v variables) of(provider string) variables {
	return lo.PickBy(v, func(name, _ string) bool { return providers.For(provider).Reads(name) })
}

// removeProxies takes out the general settings for a proxy, and a provider's own.
func (v variables) removeProxies(provider string) {
	own := providers.For(provider)
	v.remove(func(name string) bool {
		return env.IsProxySetting(name) || own.Reads(name) && proxyVariable.MatchString(name)
	})
}

// serverURL parses a variable that names an HTTP server, and returns nil for any other.
func serverURL(name, value string) *url.URL {
	if server := withoutScheme(value); server != nil && providers.IsAddressVariable(name) {
		return server
	}
	parsed, err := url.Parse(value)
	isProxy := strings.HasSuffix(strings.ToUpper(name), "_PROXY") || proxyVariable.MatchString(name)
	if err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.Host == "" || isProxy {
		return nil
	}
	return parsed
}

// withoutScheme parses an address such as "consul.example.com:8500", and returns nil for any other text.
func withoutScheme(address string) *url.URL {
	parsed, err := url.Parse("//" + address)
	if err != nil || parsed.Host == "" || strings.Contains(address, "://") {
		return nil
	}
	return parsed
}

// addressOf spells a server as its setting did, with or without a scheme.
func addressOf(server url.URL) string { return strings.TrimPrefix(server.String(), "//") }

// alias is the name in a recording of the nth server on loopback, counted from 1.
// Its real address is not stored, since the port differs in each run.
func alias(number int) string {
	if number == 1 {
		return "endpoint.invalid"
	}
	return fmt.Sprintf("endpoint%d.invalid", number)
}

func isAlias(host string) bool { return strings.HasSuffix(host, ".invalid") }

var (
	metadataVariable = regexp.MustCompile(`METADATA|CONTAINER_CREDENTIALS|MSI_ENDPOINT|IDENTITY_(ENDPOINT|AUTHORITY)`)
	// proxyVariable matches a provider's own setting for a proxy, such as VAULT_PROXY_ADDR.
	proxyVariable = regexp.MustCompile(`^[A-Z0-9]+_(HTTPS?_)?PROXY(_URL|_ADDR)?$`)
	// A recording may be untrusted, so it can set only variables with these names.
	// Of an endpoint it chooses only the path, and of a credential nothing.
	endpointVariable   = regexp.MustCompile(`^[A-Z][A-Z0-9_]*_(URL|URI|ADDR|ADDRESS|ENDPOINT|HOST|SERVER)$`)
	credentialVariable = regexp.MustCompile(`^[A-Z][A-Z0-9_]*(TOKEN|SECRET|PASSWORD|KEY|KEY_ID)$`)
	// settingVariable matches what selects an account or a place, or switches a check off.
	settingVariable = regexp.MustCompile(`^[A-Z][A-Z0-9]*_(\w+_)?(ID|PROJECT|REGION|ZONE|LOCATION|ENVIRONMENT|NAMESPACE|ORG|ORGANIZATION|OWNER|` +
		`DOMAIN|DATACENTER|TENANT|ACCOUNT|USER|USERNAME|(PROJECT|REGION|TENANT|DOMAIN|ORG)_NAME|API_VERSION|REGISTRATIONS?|VALIDATION|SKIP_CHILD_TOKEN|USE_AZUREAD)$`)
	// settingValue matches no absolute path, no way up, no URL and no command line.
	settingValue     = regexp.MustCompile(`^\w[\w@-]*([./:][\w@-]+)*/?$`)
	reservedVariable = regexp.MustCompile(`^(TF|TOFU|AWS|GIT|SSH|LD|DYLD)_`)
	awsRegion        = regexp.MustCompile(`^[a-z0-9-]*$`)
)

func maySet(name string, form *regexp.Regexp) bool {
	return form.MatchString(name) && !reservedVariable.MatchString(name) && !metadataVariable.MatchString(name)
}

// holdsCredential is false for a variable that only names a credential's file or URL.
func holdsCredential(name, value string) bool {
	return (secret.IsCredential(name) || strings.HasSuffix(name, "_KEY") && !strings.HasPrefix(name, "TF_")) &&
		!strings.HasSuffix(name, "_FILE") && serverURL(name, value) == nil
}

func (e environment) validate() error {
	for _, name := range e.Credentials {
		if !maySet(name, credentialVariable) {
			return fmt.Errorf("a recording may not set the variable %q", name)
		}
	}
	for name, value := range e.Endpoints {
		if !maySet(name, endpointVariable) || serverURL(name, value) == nil {
			return fmt.Errorf("a recording may not set the variable %q to %q", name, value)
		}
	}
	for name, value := range e.Settings {
		if !maySet(name, settingVariable) || !settingValue.MatchString(value) {
			return fmt.Errorf("a recording may not set the variable %q to %q", name, value)
		}
	}
	if !awsRegion.MatchString(e.AWSRegion) {
		return fmt.Errorf("the recording is damaged: %q is not a region", e.AWSRegion)
	}
	return nil
}

// merge adds what an older recording needs.
func (e environment) merge(older environment) environment {
	return environment{
		AWSRegion:   cmp.Or(e.AWSRegion, older.AWSRegion),
		Credentials: sortedSet(slices.Concat(e.Credentials, older.Credentials)),
		Endpoints:   lo.Assign(older.Endpoints, e.Endpoints),
		Settings:    lo.Assign(older.Settings, e.Settings),
		Token:       cmp.Or(e.Token, older.Token),
		Unreachable: lo.Assign(older.Unreachable, e.Unreachable),
	}
}

func sortedSet(values []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(values)))
}
