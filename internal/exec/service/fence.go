package service

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/internal/base/env"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers"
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
	return strings.HasPrefix(strings.ToUpper(name), "TF_") || env.IsProxySetting(name)
}

func inherited(name string) bool {
	return strings.HasPrefix(name, "LC_") || slices.Contains([]string{
		"PATH", "LANG", "LANGUAGE", "TZ", "TMPDIR", "TMP", "TEMP", "USER", "LOGNAME",
		"SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "USERNAME",
	}, name)
}

// defaults are the settings that a service may replace.
func (f *Fence) defaults() map[string]string {
	env := providers.Isolate(f.proxy.address, f.home)
	maps.Copy(env, map[string]string{
		"CHECKPOINT_DISABLE":    "1",
		"AWS_ACCESS_KEY_ID":     "test",
		"AWS_SECRET_ACCESS_KEY": "test",
		"AWS_CA_BUNDLE":         f.caFile,
		"SSL_CERT_FILE":         f.caFile,
	})
	for _, name := range []string{"HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"} {
		env[name] = f.home
	}
	return env
}
