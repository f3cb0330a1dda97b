package install

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"

	"github.com/hashicorp/go-version"
	tfaddr "github.com/hashicorp/terraform-registry-address"
	"golang.org/x/mod/sumdb/dirhash"
)

func (o *official) providerCatalog(engine Engine, source tfaddr.Provider) catalog {
	config := o.cache.cliConfigs[engine.Kind]
	return catalog{
		key:    entryKey{Kind: KindProvider, Name: source.String(), Source: Official},
		origin: fmt.Sprint(config.methodsFor(source), config.services),
		list:   lister{&http.Client{Transport: o.transport}, config, source}.list,
	}
}

// chooseProvider lists the releases itself, which avoids downloading one that is
// cached. If it finds none, it lets the engine choose, since the engine supports
// more kinds of login and mirror.
func (o *official) chooseProvider(ctx context.Context, engine Engine, source tfaddr.Provider, want constraint) (*version.Version, error) {
	if want.exact != nil {
		return want.exact, nil
	}
	cat := o.providerCatalog(engine, source)
	v, listErr := o.cache.newestRelease(ctx, cat, want)
	if listErr == nil || hasOtherReleases(listErr) {
		return v, listErr
	}

	cat.origin += " the engine's choice for " + want.text
	cat.list = func(ctx context.Context) ([]*version.Version, error) {
		e, err := o.install(ctx, engine, ProviderRequest{Source: source, Constraints: want.text})
		if err != nil {
			return nil, err
		}
		o.cache.release(e.id())
		return parseVersions([]string{e.Version}), nil
	}
	return o.cache.newestRelease(ctx, cat, want)
}

func (o *official) provider(ctx context.Context, engine Engine, req ProviderRequest, v *version.Version) (entry, []string, error) {
	req.Constraints = v.String()
	if e, ok := o.cache.cachedRelease(ctx, req); ok {
		return e, nil, nil
	}
	e, err := o.install(ctx, engine, req)
	if err != nil {
		// The engine does not say which versions there are.
		_, listErr := o.cache.newestRelease(ctx, o.providerCatalog(engine, req.Source), constraint{exact: v, allows: v.Equal})
		if hasOtherReleases(listErr) {
			err = listErr
		}
	}
	return e, nil, err
}

// hasOtherReleases reports whether err says that a source has releases, but not the wanted one.
func hasOtherReleases(err error) bool {
	var none *noReleaseError
	return errors.As(err, &none) && len(none.all) > 0
}

// cachedRelease holds and returns a package whose version is req.Constraints, and which
// is known to match req.Hashes.
func (c *Cache) cachedRelease(ctx context.Context, req ProviderRequest) (entry, bool) {
	for _, e := range c.installed(entryKey{Kind: KindProvider, Name: req.Source.String(), Source: Official}) {
		if e.Version != req.Constraints || !e.matches(req.Hashes) {
			continue
		}
		held, err := c.getOrInstall(ctx, e.entryKey, func(string) (contents, error) { return contents{}, errors.New("pruned meanwhile") })
		if err == nil {
			return held, true
		}
	}
	return entry{}, false
}

func (e entry) matches(hashes []string) bool {
	if len(hashes) == 0 || slices.Contains(hashes, e.Hash) {
		return true
	}
	_, err := os.Stat(e.acceptanceFile(hashes))
	return err == nil
}

// acceptanceFile records that an engine accepted this package under a set of
// hashes. It is for the set as a whole: a "zh:" hash is that of an archive that
// is gone, and the engine does not say which one matched.
func (e entry) acceptanceFile(hashes []string) string {
	return filepath.Join(e.dir, "accepted-"+digest(slices.Sorted(slices.Values(hashes))...))
}

// install has the engine download a provider, and holds its entry.
func (o *official) install(ctx context.Context, engine Engine, req ProviderRequest) (entry, error) {
	key := entryKey{Kind: KindProvider, Name: req.Source.String(), Source: Official}
	return o.cache.installWithEngine(ctx, engine, o.cache.cliConfigs[engine.Kind], req, key)
}

// installWithEngine runs the engine's installer, moves the package into the cache
// under the kind, name and source of key, and holds it.
func (c *Cache) installWithEngine(ctx context.Context, engine Engine, config cliConfig, req ProviderRequest, key entryKey) (entry, error) {
	// The download is an entry that is never finished, so Prune removes it after a kill.
	download := key
	download.Version = req.Constraints
	if err := c.hold(ctx, download.id()); err != nil {
		return entry{}, err
	}
	defer c.release(download.id())
	lock, err := c.lockForInstall(ctx, download)
	if err != nil {
		return entry{}, err
	}
	defer lock.Close()
	defer os.RemoveAll(c.entryDir(download.id()))
	scratch, err := newAttempt(c.entryDir(download.id()))
	if err != nil {
		return entry{}, err
	}
	// A local build can change while its version stays, so it is read each time.
	if key.Kind == KindProvider {
		if e, ok := c.cachedRelease(ctx, req); ok {
			return e, nil
		}
		defer c.reportProgress(download.String(), func() int64 { return sizeOf(scratch) })()
	}
	pkg, err := initProvider(ctx, engine, config, req, scratch)
	if err != nil {
		return entry{}, err
	}
	e, err := c.store(ctx, key, req.Source, pkg)
	if err == nil && !e.matches(req.Hashes) {
		_ = writeFile(e.acceptanceFile(req.Hashes), "") // without it the engine checks again
	}
	return e, err
}

// store keeps a package under its hash, since two mirrors may hold different builds of a version.
func (c *Cache) store(ctx context.Context, key entryKey, source tfaddr.Provider, pkg downloadedPackage) (entry, error) {
	hash, err := dirhash.HashDir(pkg.dir, "", dirhash.Hash1) // the "h1:" of lock files
	if err != nil {
		return entry{}, err
	}
	key.Version, key.Build = pkg.version, hash
	return c.getOrInstall(ctx, key, func(dir string) (contents, error) {
		target := filepath.Join(dir, "package")
		if err := pkg.moveTo(target); err != nil {
			return contents{}, err
		}
		binary, err := findProgram(providerProgram(source), target)
		return contents{Main: filepath.Join(filepath.Base(target), filepath.Base(binary)), Hash: hash}, err
	})
}
