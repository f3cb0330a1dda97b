package install

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/apparentlymart/go-versions/versions"
	"github.com/apparentlymart/go-versions/versions/constraints"
	"github.com/hashicorp/go-version"
	tfaddr "github.com/hashicorp/terraform-registry-address"

	"github.com/tfroundtrip/tfroundtrip/internal/base/errtext"
)

// ProviderRequest asks for a released provider.
type ProviderRequest struct {
	// Source has the host name that the engine resolves it to.
	Source tfaddr.Provider
	// Constraints are in Terraform's syntax. They may be empty, or an exact version.
	Constraints string
	// Hashes are those of a lock file. The package must match one, if there are any.
	Hashes []string
	// RootDir and DataDir, if set, are the root module and its .terraform folder.
	// Both can hold providers.
	RootDir, DataDir string
}

// Provider is an installed provider. Its files are shared, and must not be changed.
type Provider struct {
	Source tfaddr.Provider
	// Version is empty for a local build whose file name does not tell it.
	Version string
	Binary  string
	// Dir is the package folder, fit to be linked as
	// MIRROR/host/namespace/name/version/os_arch for "init -plugin-dir".
	Dir string
	// Key changes whenever the binary does. It is safe in a file name.
	Key string
	// Notes tell the report what could not be checked.
	Notes []string
}

// Provider finds or installs the newest release that meets a request.
func (c *Cache) Provider(ctx context.Context, engine Engine, req ProviderRequest) (Provider, error) {
	want, err := parseConstraints(req.Constraints)
	if err != nil {
		return Provider{}, fmt.Errorf("provider %s: %w", req.Source.ForDisplay(), err)
	}
	if dir, file := c.cliConfigs[engine.Kind].devOverride(req.Source); dir != "" {
		return Provider{}, fmt.Errorf("dev_overrides in %s would make the engine run the build in %s in place of any release of %s: "+
			"test that build with --provider %s=%[2]s, or set TF_CLI_CONFIG_FILE to a file without the override",
			file, dir, req.Source.ForDisplay(), req.Source.Type)
	}
	if p, found, err := c.fromRootPlugins(ctx, engine, req, want); found {
		return p, err
	}
	p, err := c.fromSource(ctx, engine, req, want)
	if none := (*noReleaseError)(nil); errors.As(err, &none) && len(none.all) == 0 {
		err = fmt.Errorf("%w. If you have the provider already, name a build of it with --provider %s=PATH", err, req.Source.Type)
	}
	if err != nil {
		return c.fromInit(ctx, engine, req, want, err)
	}
	return p, nil
}

func (c *Cache) fromSource(ctx context.Context, engine Engine, req ProviderRequest, want constraint) (Provider, error) {
	key := digest(string(engine.Kind), req.Source.String(), req.Constraints, digest(req.Hashes...))
	stillHeld := func(p Provider) bool { return c.holdIfHeld(c.entryIDOf(p.Dir)) }
	p, err := c.providers.get(ctx, key, stillHeld, func() (Provider, error) {
		v, notes, err := c.chooseProvider(ctx, engine, req.Source, want)
		if err != nil {
			return Provider{}, err
		}
		e, more, err := c.client.provider(ctx, engine, req, v)
		if err != nil {
			return Provider{}, fmt.Errorf("installing %s %s: %w", req.Source.ForDisplay(), v, err)
		}
		return e.provider(req.Source, append(notes, more...)), nil
	})
	p.Notes = slices.Clone(p.Notes)
	return p, err
}

func (e entry) provider(source tfaddr.Provider, notes []string) Provider {
	return Provider{Source: source, Version: e.Version, Binary: e.main(), Dir: filepath.Dir(e.main()), Key: digest(e.Hash), Notes: notes}
}

// Release undoes one call of Provider or LocalProvider. Once all are undone,
// the provider can be pruned.
func (c *Cache) Release(p Provider) { c.release(c.entryIDOf(p.Dir)) }

// ProviderVersions lists a provider's releases in ascending order, without pre-releases.
func (c *Cache) ProviderVersions(ctx context.Context, engine Engine, source tfaddr.Provider) ([]*version.Version, error) {
	cat := c.client.providerCatalog(engine, source)
	all, err := c.releases(ctx, cat, listingLifetime)
	if err != nil {
		return nil, err
	}
	if len(all) == 0 {
		return nil, &noReleaseError{key: cat.key}
	}
	return slices.DeleteFunc(slices.Clone(all), func(v *version.Version) bool { return v.Prerelease() != "" }), nil
}

func (c *Cache) chooseProvider(ctx context.Context, engine Engine, source tfaddr.Provider, want constraint) (*version.Version, []string, error) {
	cached := c.newestInstalled(c.client.providerCatalog(engine, source).key, want)
	if want.exact != nil && cached != nil {
		return cached, nil, nil
	}
	v, err := c.client.chooseProvider(ctx, engine, source, want)
	var none *noReleaseError
	if err == nil || errors.As(err, &none) || ctx.Err() != nil || cached == nil {
		return v, nil, err
	}
	return cached, []string{fmt.Sprintf("%s %s is the newest in the cache, and there may be a newer release (%s)",
		source.ForDisplay(), cached, errtext.FirstLine(err))}, nil
}

// parseConstraints uses the engines' own parser for provider constraints, which
// differs from the one for required_version: here "~> 5" excludes 6.0.
func parseConstraints(text string) (constraint, error) {
	var spec constraints.IntersectionSpec
	if strings.TrimSpace(text) != "" {
		var err error
		if spec, err = constraints.ParseRubyStyleMulti(text); err != nil {
			return constraint{}, fmt.Errorf("invalid version constraint %q: %w", text, err)
		}
	}
	allowed := versions.MeetingConstraints(spec)
	want := constraint{text: text, allows: func(v *version.Version) bool {
		parsed, err := versions.ParseVersion(v.String())
		return err == nil && allowed.Has(parsed)
	}}
	for _, selection := range spec {
		if selection.Operator != constraints.OpEqual {
			continue
		}
		exact, err := version.NewSemver(selection.Boundary.ConstrainToZero().String())
		if err != nil || !want.allows(exact) {
			return constraint{}, fmt.Errorf("no version can meet all of %q", text)
		}
		want.exact = exact
	}
	return want, nil
}
