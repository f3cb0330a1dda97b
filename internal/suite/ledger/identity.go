package ledger

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/internal/base/secret"
)

// Identity holds salted digests of all that tells providers where to act and as
// whom. The same names in another account would be somebody else's objects.
type Identity struct {
	Salt string `json:"salt"`
	// Providers are the type names, such as "aws", whose settings are covered.
	Providers []string `json:"providers"`
	// Settings are endpoints, profiles, regions and the like.
	Settings    map[string]string `json:"settings"`
	Credentials map[string]string `json:"credentials"`
}

// habits lists where providers read settings, besides variables that start with
// their own name.
var habits = map[string]struct{ prefixes, files []string }{
	"aws":         {nil, []string{".aws/credentials", ".aws/config"}},
	"awscc":       {[]string{"AWS_"}, []string{".aws/credentials", ".aws/config"}},
	"azurerm":     {[]string{"ARM_", "AZURE_"}, []string{".azure/azureProfile.json"}},
	"azuread":     {[]string{"ARM_", "AZURE_"}, []string{".azure/azureProfile.json"}},
	"azapi":       {[]string{"ARM_", "AZURE_"}, []string{".azure/azureProfile.json"}},
	"google":      {[]string{"GCLOUD_", "CLOUDSDK_"}, []string{".config/gcloud/application_default_credentials.json"}},
	"google-beta": {[]string{"GOOGLE_", "GCLOUD_", "CLOUDSDK_"}, []string{".config/gcloud/application_default_credentials.json"}},
	"kubernetes":  {[]string{"KUBE"}, []string{".kube/config"}},
	"helm":        {[]string{"KUBE"}, []string{".kube/config"}},
	"openstack":   {[]string{"OS_"}, []string{".config/openstack/clouds.yaml"}},
	"datadog":     {[]string{"DD_"}, nil},
	"postgresql":  {[]string{"PG"}, nil},
}

// NewIdentity covers what these providers would read in env.
func NewIdentity(providers, env []string) Identity {
	return Identity{Salt: rand.Text(), Providers: providers}.of(env)
}

func (id Identity) of(env []string) Identity {
	id.Settings, id.Credentials = map[string]string{}, map[string]string{}
	digest := func(value []byte) string {
		mac := hmac.New(sha256.New, []byte(id.Salt))
		mac.Write(value)
		return hex.EncodeToString(mac.Sum(nil))
	}
	values := map[string]string{}
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		values[name] = value
	}
	for _, provider := range id.Providers {
		prefixes := append([]string{strings.ToUpper(strings.ReplaceAll(provider, "-", "_")) + "_"}, habits[provider].prefixes...)
		for name, value := range values {
			switch {
			case !slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) }):
			case secret.IsCredential(name):
				id.Credentials[name] = digest([]byte(value))
			default:
				id.Settings[name] = digest([]byte(value))
			}
			if strings.HasPrefix(name, prefixes[0]) && (strings.HasSuffix(name, "_FILE") || strings.HasSuffix(name, "_CREDENTIALS")) {
				if data, err := os.ReadFile(value); err == nil {
					id.Credentials["the file in "+name] = digest(data)
				}
			}
		}
		for _, file := range habits[provider].files {
			if data, err := os.ReadFile(filepath.Join(values["HOME"]+values["USERPROFILE"], file)); err == nil {
				id.Credentials["~/"+file] = digest(data)
			}
		}
	}
	return id
}

// Changes names what is different in env.
func (id Identity) Changes(env []string) (settings, credentials []string) {
	now := id.of(env)
	// An earlier release may have stored a credential among the settings.
	for name := range id.Settings {
		if digest, moved := now.Credentials[name]; moved {
			now.Settings[name] = digest
			delete(now.Credentials, name)
		}
	}
	return differing(id.Settings, now.Settings), differing(id.Credentials, now.Credentials)
}

func differing(a, b map[string]string) []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return a[name] == b[name] })
}
