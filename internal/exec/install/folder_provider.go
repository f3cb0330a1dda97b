package install

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/tfroundtrip/tfroundtrip/internal/base/errtext"
)

// rootPluginDir is the folder of a root module in which the engines look for
// providers before they ask a registry.
const rootPluginDir = "terraform.d/plugins"

// fromRootPlugins installs a provider that the root module carries itself. It
// reports false if there is none, or if the CLI configuration names other places.
func (c *Cache) fromRootPlugins(ctx context.Context, engine Engine, req ProviderRequest, want constraint) (Provider, bool, error) {
	if config := c.cliConfigs[engine.Kind]; req.RootDir == "" || len(config.methods)+len(config.pluginDirs) > 0 {
		return Provider{}, false, nil
	}
	return c.fromFolder(ctx, engine, req, want, filepath.Join(req.RootDir, rootPluginDir))
}

// fromInit installs the copy of a provider that the user's own init left in the root
// module. It serves when the source fails, as it does for an in-house provider.
func (c *Cache) fromInit(ctx context.Context, engine Engine, req ProviderRequest, want constraint, sourceErr error) (Provider, error) {
	if req.DataDir == "" || ctx.Err() != nil {
		return Provider{}, sourceErr
	}
	p, found, err := c.fromFolder(ctx, engine, req, want, filepath.Join(req.DataDir, "providers"))
	if !found || err != nil {
		return Provider{}, sourceErr
	}
	p.Notes = []string{fmt.Sprintf("%s %s is the copy that init installed in the root module (%s)",
		req.Source.ForDisplay(), p.Version, errtext.FirstLine(sourceErr))}
	return p, nil
}

// fromFolder installs the newest acceptable release in a folder that is laid out as
// a filesystem mirror. The engine unpacks it and checks the lock file's hashes.
func (c *Cache) fromFolder(ctx context.Context, engine Engine, req ProviderRequest, want constraint, dir string) (Provider, bool, error) {
	names, _ := listFilesystemMirror(dir, req.Source) // the folder is usually absent
	v := newest(ascending(parseVersions(names)), want)
	if v == nil {
		return Provider{}, false, nil
	}
	req.Constraints = v.String()
	// As a local build it never stands in for the release of the same number.
	key := entryKey{Kind: KindLocalBuild, Name: req.Source.String()}
	e, err := c.installWithEngine(ctx, engine, cliConfig{pluginDirs: []string{dir}}, req, key)
	if err != nil {
		return Provider{}, true, fmt.Errorf("installing %s %s from %s: %w", req.Source.ForDisplay(), v, dir, err)
	}
	return e.provider(req.Source, nil), true, nil
}
