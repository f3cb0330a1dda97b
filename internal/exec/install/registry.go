package install

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/go-version"
	tfaddr "github.com/hashicorp/terraform-registry-address"
	svchost "github.com/hashicorp/terraform-svchost"
)

const (
	listTimeout  = time.Minute
	maxListBytes = 64 << 20
)

// lister lists a provider's releases in the places that the CLI configuration
// allows, and in no other.
type lister struct {
	client *http.Client
	config cliConfig
	source tfaddr.Provider
}

func (l lister) list(ctx context.Context) ([]*version.Version, error) {
	if l.config.err != nil {
		return nil, l.config.err
	}
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	var all []string
	for _, method := range l.config.methodsFor(l.source) {
		names, err := l.listMethod(ctx, method)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		all = append(all, names...)
	}
	return parseVersions(all), nil
}

// listMethod fails with fs.ErrNotExist if the place does not have the provider.
func (l lister) listMethod(ctx context.Context, method installMethod) ([]string, error) {
	switch method.Type {
	case directMethod:
		return l.listRegistry(ctx)
	case networkMirror:
		return l.listNetworkMirror(ctx, method.URL)
	case filesystemMirror:
		return listFilesystemMirror(method.Path, l.source)
	}
	return nil, fmt.Errorf("the CLI configuration takes it from a %q, which tfroundtrip cannot list", method.Type)
}

func (l lister) listRegistry(ctx context.Context) ([]string, error) {
	base, err := l.discover(ctx, l.source.Hostname, "providers.v1")
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, errNoService) {
		return nil, fmt.Errorf("%s is not a provider registry", l.source.Hostname.ForDisplay())
	} else if err != nil {
		return nil, err
	}
	var reply struct {
		Versions []struct{ Version string }
	}
	if _, err := l.getJSON(ctx, base.JoinPath(l.source.Namespace, l.source.Type, "versions"), l.source.Hostname, &reply); err != nil {
		return nil, err
	}
	var names []string
	for _, release := range reply.Versions {
		names = append(names, release.Version)
	}
	return names, nil
}

var errNoService = errors.New("has no service")

// discover finds where a host serves a protocol, such as "providers.v1".
func (l lister) discover(ctx context.Context, host svchost.Hostname, name string) (_ *url.URL, err error) {
	document := &url.URL{Scheme: "https", Host: host.String(), Path: "/.well-known/terraform.json"}
	address := l.config.services[host.String()][name]
	if address == "" {
		var services map[string]json.RawMessage
		if document, err = l.getJSON(ctx, document, host, &services); err != nil {
			return nil, err
		}
		if json.Unmarshal(services[name], &address) != nil || address == "" {
			return nil, fmt.Errorf("%s %w %s", host.ForDisplay(), errNoService, name)
		}
	}
	return document.Parse(address)
}

func (l lister) listNetworkMirror(ctx context.Context, address string) ([]string, error) {
	base, err := url.Parse(address)
	if err != nil || base.Scheme != "https" {
		return nil, errors.New("the url of a network_mirror must start with https://")
	}
	host, err := svchost.ForComparison(base.Host)
	if err != nil {
		return nil, err
	}
	var reply struct{ Versions map[string]struct{} }
	_, err = l.getJSON(ctx, base.JoinPath(l.source.Hostname.String(), l.source.Namespace, l.source.Type, "index.json"), host, &reply)
	return slices.Collect(maps.Keys(reply.Versions)), err
}

// getJSON sends the token of host, and returns the address that answered, after redirects.
func (l lister) getJSON(ctx context.Context, address *url.URL, host svchost.Hostname, into any) (*url.URL, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, err
	}
	if token := l.config.token(host); token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	reply, err := l.client.Do(request)
	if err != nil {
		return nil, withReachHint(err)
	}
	defer reply.Body.Close()
	if reply.StatusCode == http.StatusNotFound {
		return nil, fs.ErrNotExist
	}
	if reply.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answered %s", address.Redacted(), reply.Status)
	}
	if err := json.NewDecoder(io.LimitReader(reply.Body, maxListBytes)).Decode(into); err != nil {
		return nil, fmt.Errorf("reading %s: %w", address.Redacted(), err)
	}
	return reply.Request.URL, nil
}

// listFilesystemMirror reads both layouts: VERSION/PLATFORM/ and PROGRAM_VERSION_PLATFORM.zip.
func listFilesystemMirror(mirror string, source tfaddr.Provider) ([]string, error) {
	dir := filepath.Join(mirror, source.Hostname.ForDisplay(), source.Namespace, source.Type)
	files, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, file := range files {
		if packed, ok := strings.CutSuffix(file.Name(), "_"+platform+".zip"); ok {
			names = append(names, strings.TrimPrefix(packed, providerProgram(source)+"_"))
		} else if _, err := os.Stat(filepath.Join(dir, file.Name(), platform)); err == nil {
			names = append(names, file.Name())
		}
	}
	return names, nil
}
