package service

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Fence gives programs an environment that holds no credentials, and in which
// HTTP and HTTPS lead to loopback only. It is no sandbox: a program that ignores
// proxy settings can still connect anywhere.
type Fence struct {
	home   string
	caFile string
	proxy  *denyProxy
}

// NewFence starts a fence. It creates home, which stands in for the user's home
// folder; the caller removes it after Close.
func NewFence(home string) (*Fence, error) {
	proxy, err := startDenyProxy()
	if err != nil {
		return nil, err
	}
	f := &Fence{home: home, proxy: proxy}
	if f.caFile, err = proxy.authority.WriteFile(home); err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

// Blocked lists, sorted, the hosts that were asked for and refused.
func (f *Fence) Blocked() []string { return f.proxy.hosts() }

// Close stops the fence's listener.
func (f *Fence) Close() { f.proxy.close() }

// Env returns the whole environment of a fenced program, sorted. Later services
// win over earlier ones, and none can change what Reserved names.
func (f *Fence) Env(ambient []string, services []Running) []string {
	env := map[string]string{}
	for _, entry := range ambient {
		name, value, _ := strings.Cut(entry, "=")
		if name = canonicalName(name); inherited(name) {
			env[name] = value
		}
	}
	maps.Copy(env, f.defaults())
	for _, s := range services {
		for name, value := range s.Env {
			if !Reserved(name) {
				env[canonicalName(name)] = value
			}
		}
	}
	for _, s := range services {
		if s.prefix != "" {
			env["PATH"] = strings.Join(append(programDirs(s.prefix), filepath.SplitList(env["PATH"])...), string(os.PathListSeparator))
		}
	}
	for name, value := range map[string]string{
		"HTTP_PROXY":  f.proxy.url(),
		"HTTPS_PROXY": f.proxy.url(),
		"ALL_PROXY":   f.proxy.url(),
		"NO_PROXY":    "127.0.0.1,localhost,::1",
	} {
		env[name], env[canonicalName(strings.ToLower(name))] = value, value
	}

	entries := make([]string, 0, len(env))
	for name, value := range env {
		entries = append(entries, name+"="+value)
	}
	slices.Sort(entries)
	return entries
}

// Reserved reports whether a service may not set the variable: it would switch
// the fence off, or change what the engine does.
func Reserved(name string) bool {
	name = strings.ToUpper(name)
	return strings.HasPrefix(name, "TF_") ||
		// Go ignores HTTP_PROXY when REQUEST_METHOD is set.
		slices.Contains([]string{"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "REQUEST_METHOD"}, name)
}

func inherited(name string) bool {
	return strings.HasPrefix(name, "LC_") || slices.Contains([]string{
		"PATH", "LANG", "LANGUAGE", "TZ", "TMPDIR", "TMP", "TEMP", "USER", "LOGNAME",
		"SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "USERNAME",
	}, name)
}

// defaults are the settings that a service may replace.
func (f *Fence) defaults() map[string]string {
	env := map[string]string{
		"CHECKPOINT_DISABLE":    "1",
		"AWS_ACCESS_KEY_ID":     "test",
		"AWS_SECRET_ACCESS_KEY": "test",
		"AWS_CA_BUNDLE":         f.caFile,
		"SSL_CERT_FILE":         f.caFile,

		// Metadata clients bypass proxies, and a provider block can switch them
		// on again, so they are also pointed at the refusing listener.
		"AWS_EC2_METADATA_DISABLED":         "true",
		"AWS_EC2_METADATA_SERVICE_ENDPOINT": f.proxy.url(),
		"NO_GCE_CHECK":                      "true",
		"GCE_METADATA_HOST":                 f.proxy.address,
		"GCE_METADATA_IP":                   f.proxy.address,
		"ARM_USE_CLI":                       "false",
		"ARM_USE_MSI":                       "false",
		"MSI_ENDPOINT":                      f.proxy.url(),
		"ARM_MSI_ENDPOINT":                  f.proxy.url(),
		"AZURE_POD_IDENTITY_AUTHORITY_HOST": f.proxy.url(),

		// Some SDKs find the home folder in the user database, not in HOME.
		"AWS_CONFIG_FILE":             filepath.Join(f.home, ".aws", "config"),
		"AWS_SHARED_CREDENTIALS_FILE": filepath.Join(f.home, ".aws", "credentials"),
		"CLOUDSDK_CONFIG":             filepath.Join(f.home, "gcloud"),
		"AZURE_CONFIG_DIR":            filepath.Join(f.home, ".azure"),
		"PGPASSFILE":                  filepath.Join(f.home, ".pgpass"),
	}
	for _, name := range []string{"HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"} {
		env[name] = f.home
	}
	return env
}
