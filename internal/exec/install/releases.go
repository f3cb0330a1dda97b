package install

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/go-version"
	"github.com/samber/lo"
)

// listingLifetime is how long a list of releases is trusted to hold the newest.
const listingLifetime = 6 * time.Hour

// catalog lists the releases of one program in one source.
type catalog struct {
	key entryKey // with no version
	// origin tells apart the places, such as mirrors, that a source may list from.
	origin string
	list   func(ctx context.Context) ([]*version.Version, error)
}

// listing is the outcome of listing a catalog. A failure is remembered too, so
// that a suite waits for an unreachable site only once.
type listing struct {
	versions []*version.Version // ascending
	err      error
}

// releases lists a catalog, from disk if that copy is younger than maxAge.
func (c *Cache) releases(ctx context.Context, cat catalog, maxAge time.Duration) ([]*version.Version, error) {
	name := digest(cat.key.id(), cat.origin) + ".json"
	found, err := c.listings.get(ctx, name+maxAge.String(), nil, func() (listing, error) {
		versions, err := c.listWithDiskCache(ctx, cat, name, maxAge)
		return listing{versions, err}, ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	return found.versions, found.err
}

func (c *Cache) listWithDiskCache(ctx context.Context, cat catalog, name string, maxAge time.Duration) ([]*version.Version, error) {
	dir, release, err := c.folder(ctx, KindIndex, "lists of releases")
	if err != nil {
		return nil, err
	}
	defer release()
	file := filepath.Join(dir, name)
	if versions := readListing(file, maxAge); len(versions) > 0 {
		return versions, nil
	}
	versions, err := cat.list(ctx)
	if err != nil {
		return nil, fmt.Errorf("listing the releases of %s: %w", cat.key.Name, err)
	}
	versions = ascending(versions)
	if text, err := json.Marshal(versions); err == nil {
		_ = writeFile(file, string(text)) // without the file, the next run lists again
	}
	return versions, nil
}

func readListing(file string, maxAge time.Duration) []*version.Version {
	info, err := os.Stat(file)
	if err != nil || time.Since(info.ModTime()).Abs() >= maxAge {
		return nil
	}
	var versions []*version.Version
	if text, err := os.ReadFile(file); err != nil || json.Unmarshal(text, &versions) != nil || slices.Contains(versions, nil) {
		return nil
	}
	return versions
}

// constraint says which releases are acceptable.
type constraint struct {
	text   string           // as the user wrote it
	exact  *version.Version // set if only one release is acceptable
	allows func(*version.Version) bool
}

// newestRelease picks the newest release that meets a constraint. Before it says that
// none does, it fetches the list again, as the release may be newer than the cached list.
func (c *Cache) newestRelease(ctx context.Context, cat catalog, want constraint) (*version.Version, error) {
	var all []*version.Version
	for _, maxAge := range []time.Duration{listingLifetime, 0} {
		var err error
		if all, err = c.releases(ctx, cat, maxAge); err != nil {
			return nil, err
		}
		if v := newest(all, want); v != nil {
			return v, nil
		}
	}
	return nil, &noReleaseError{cat.key, want, all}
}

func (c *Cache) newestInstalled(key entryKey, want constraint) *version.Version {
	names := lo.Map(c.installed(key), func(e entry, _ int) string { return e.Version })
	return newest(ascending(parseVersions(names)), want)
}

func newest(ascending []*version.Version, want constraint) *version.Version {
	v, _, _ := lo.FindLastIndexOf(ascending, want.allows)
	return v
}

// noReleaseError says that a source was listed, and has nothing that meets a constraint.
type noReleaseError struct {
	key  entryKey
	want constraint
	all  []*version.Version
}

func (e *noReleaseError) Error() string {
	const shown = 4
	start := fmt.Sprintf("the %s source has no release of %s", e.key.Source, e.key.Name)
	var instead string
	if e.key.Source == CondaForge {
		instead = fmt.Sprintf(". conda-forge builds only some releases for each platform, and this machine is %s. "+
			"Use --source official instead, with the programs of any services, such as moto_server, on PATH", platform)
	}
	switch {
	case len(e.all) == 0:
		return start + " for " + platform + instead
	case e.want.exact != nil:
		at, _ := slices.BinarySearchFunc(e.all, e.want.exact, (*version.Version).Compare)
		near := e.all[max(0, at-shown/2):min(len(e.all), at+shown/2)]
		return fmt.Sprintf("%s numbered %s; the nearest are %s%s", start, e.want.exact, joinVersions(near), instead)
	}
	return fmt.Sprintf("%s that meets %q; the newest are %s%s", start, e.want.text, joinVersions(e.all[max(0, len(e.all)-shown):]), instead)
}

func joinVersions(versions []*version.Version) string {
	return strings.Join(lo.Map(versions, func(v *version.Version, _ int) string { return v.String() }), ", ")
}

// parseVersions skips names that are not versions.
func parseVersions(names []string) []*version.Version {
	var versions []*version.Version
	for _, name := range names {
		if v, err := version.NewSemver(name); err == nil {
			versions = append(versions, v)
		}
	}
	return versions
}

func ascending(versions []*version.Version) []*version.Version {
	slices.SortFunc(versions, (*version.Version).Compare)
	return slices.CompactFunc(versions, (*version.Version).Equal)
}
