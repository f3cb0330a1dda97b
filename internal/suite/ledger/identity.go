package ledger

import (
	"cmp"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/base/env"
	"github.com/tfroundtrip/tfroundtrip/internal/base/secret"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers"
)

// Identity holds salted digests of all that tells providers where to act and as
// whom. The same names in another account would be somebody else's objects.
type Identity struct {
	Salt string `json:"salt"`
	// Providers are the type names, such as "aws", whose settings are covered.
	Providers []string `json:"providers"`
	// Prefixes are those of the variables that were looked at, since a later release may know more.
	Prefixes []string `json:"prefixes,omitempty"`
	// Settings are endpoints, profiles, regions and the like.
	Settings    map[string]string `json:"settings"`
	Credentials map[string]string `json:"credentials"`
}

// NewIdentity covers what these providers would read in the environment.
func NewIdentity(names, environ []string) Identity {
	return Identity{Salt: rand.Text(), Providers: names}.of(environ)
}

func (id Identity) of(environ []string) Identity {
	id.Prefixes, id.Settings, id.Credentials = nil, map[string]string{}, map[string]string{}
	digest := func(value []byte) string {
		mac := hmac.New(sha256.New, []byte(id.Salt))
		mac.Write(value)
		return hex.EncodeToString(mac.Sum(nil))
	}
	addFile := func(label, path string) {
		if data, err := os.ReadFile(path); err == nil {
			id.Credentials[label] = digest(data)
		}
	}
	values := env.Map(environ)
	for _, provider := range id.Providers {
		facts := providers.For(provider)
		id.Prefixes = append(id.Prefixes, facts.Variables...)
		for name, value := range values {
			if !facts.Reads(name) {
				continue
			}
			if secret.IsCredential(name) {
				id.Credentials[name] = digest([]byte(value))
			} else {
				id.Settings[name] = digest([]byte(value))
			}
			if fileVariable.MatchString(name) {
				addFile("the file in "+name, value)
			}
		}
		for _, file := range facts.Files {
			addFile("~/"+file, filepath.Join(cmp.Or(values["HOME"], values["USERPROFILE"]), file))
		}
	}
	return id
}

// fileVariable matches the variables that name a file of credentials or settings.
var fileVariable = regexp.MustCompile(`(_FILE|_CREDENTIALS|CONFIG|CONFIG_PATH)$`)

// Changes names what is different in the environment. A changed setting is another account for
// certain. For changed credentials, only the user can tell.
func (id Identity) Changes(environ []string) (settings, credentials []string) {
	now := id.of(environ)
	// The release that wrote the record may have stored a credential among the settings.
	for name := range id.Settings {
		if digest, moved := now.Credentials[name]; moved {
			now.Settings[name] = digest
			delete(now.Credentials, name)
		}
	}
	// It may also not have known a variable. Then nothing shows whether that one has changed.
	for name, digest := range now.Settings {
		if id.Settings[name] == "" && !id.covers(name) {
			now.Credentials[name] = digest
			delete(now.Settings, name)
		}
	}
	return differing(id.Settings, now.Settings), differing(id.Credentials, now.Credentials)
}

// covers reports whether the record would hold a variable, had it been set.
func (id Identity) covers(variable string) bool {
	return slices.ContainsFunc(id.Prefixes, func(prefix string) bool { return strings.HasPrefix(variable, prefix) }) ||
		slices.ContainsFunc(id.Providers, func(name string) bool { return strings.HasPrefix(variable, strings.ToUpper(name)+"_") })
}

func differing(a, b map[string]string) []string {
	names := lo.Filter(lo.UniqKeys(a, b), func(name string, _ int) bool { return a[name] != b[name] })
	slices.Sort(names)
	return names
}
