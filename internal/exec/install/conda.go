package install

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/go-version"
	tfaddr "github.com/hashicorp/terraform-registry-address"
)

// condaForge is the sourceClient of the CondaForge source.
type condaForge struct{ cache *Cache }

var enginePackages = map[EngineKind]string{Terraform: "terraform", Tofu: "opentofu"}

func (f condaForge) listEngine(ctx context.Context, kind EngineKind) ([]*version.Version, error) {
	return f.cache.condaVersions(ctx, enginePackages[kind])
}

func (f condaForge) fetchEngine(ctx context.Context, kind EngineKind, v *version.Version, dir string) error {
	return f.extract(ctx, enginePackages[kind], v, string(kind), filepath.Join(dir, executableName(string(kind))))
}

// providerCatalog ignores host and namespace, as conda-forge does, so both engines share a copy.
func (f condaForge) providerCatalog(_ Engine, source tfaddr.Provider) catalog {
	name := providerProgram(source)
	return catalog{
		key:  entryKey{Kind: KindProvider, Name: name, Source: CondaForge},
		list: func(ctx context.Context) ([]*version.Version, error) { return f.cache.condaVersions(ctx, name) },
	}
}

func (f condaForge) chooseProvider(ctx context.Context, engine Engine, source tfaddr.Provider, want constraint) (*version.Version, error) {
	return f.cache.newestRelease(ctx, f.providerCatalog(engine, source), want)
}

func providerProgram(source tfaddr.Provider) string { return "terraform-provider-" + source.Type }

func (f condaForge) provider(ctx context.Context, engine Engine, req ProviderRequest, v *version.Version) (entry, []string, error) {
	key := f.providerCatalog(engine, req.Source).key
	key.Version = v.String()
	e, err := f.cache.getOrInstall(ctx, key, func(dir string) (contents, error) {
		name := executableName(key.Name + "_v" + key.Version)
		// Each install has a new folder that never changes, so its path can serve as the hash.
		return contents{Main: name, Hash: dir}, f.extract(ctx, key.Name, v, key.Name, filepath.Join(dir, name))
	})

	var notes []string
	if len(req.Hashes) > 0 {
		notes = append(notes, fmt.Sprintf("the lock file's hashes for %s were not checked: conda-forge builds %s from source, so it cannot match them", req.Source.ForDisplay(), key))
	}
	if req.Source.Namespace != "hashicorp" {
		notes = append(notes, fmt.Sprintf("%s is conda-forge's %s, chosen by name alone: conda-forge has no namespaces", req.Source.ForDisplay(), key))
	}
	return e, notes, err
}

// extract installs a package and keeps only its program, as target. Packages
// differ in where they put it, and in whether "_vVERSION" follows its name.
func (f condaForge) extract(ctx context.Context, pkg string, v *version.Version, program, target string) error {
	dir := filepath.Dir(target)
	if err := f.cache.condaCreate(ctx, dir, pkg+" "+v.String(), "--no-deps", pkg+"=="+v.Original()); err != nil {
		return err
	}
	prefix := filepath.Join(dir, condaPrefixName)
	var found string
	err := filepath.WalkDir(prefix, func(path string, file fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if info, err := file.Info(); err == nil && isExecutable(info) && namesProgram(file.Name(), program) {
			found = path
			return fs.SkipAll
		}
		return nil
	})
	if err != nil {
		return err
	}
	if found == "" {
		return fmt.Errorf("the conda-forge package holds no program named %s", program)
	}
	if err := os.Rename(found, target); err != nil {
		return err
	}
	return os.RemoveAll(prefix)
}

func namesProgram(file, program string) bool {
	rest, ok := strings.CutPrefix(file, program)
	return ok && (rest == executableName("") || strings.HasPrefix(rest, "_"))
}

// ErrNoPackages is returned by Packages when the source has none. The caller
// should look for the programs on PATH.
var ErrNoPackages = errors.New("only the conda-forge source installs the programs of services")

// packageSpec is a name and perhaps a version: not a flag, a file, a URL or another channel.
var packageSpec = regexp.MustCompile(`^\w[\w.-]*([ =<>!~][\w =<>!~.,*|+]*)?$`)

var packageFile = regexp.MustCompile(`\.(conda|tar\.bz2)$`)

// Packages returns a conda environment that holds specs, such as "postgresql=17",
// and what they depend on. Its programs are in prefix/bin.
func (c *Cache) Packages(ctx context.Context, specs []string) (prefix string, err error) {
	if c.source != CondaForge {
		return "", ErrNoPackages
	}
	if len(specs) == 0 {
		return "", errors.New("no packages were named")
	}
	for _, spec := range specs {
		if !packageSpec.MatchString(spec) || packageFile.MatchString(spec) {
			return "", fmt.Errorf("%q is not a conda-forge package such as \"postgresql\" or \"postgresql=17\"", spec)
		}
	}
	specs = slices.Compact(slices.Sorted(slices.Values(specs)))
	// An environment that was moved, say by restoring a CI cache elsewhere, no longer works.
	key := entryKey{Kind: KindPackages, Name: strings.Join(specs, " "), Source: CondaForge, Build: c.root}
	return c.packages.get(ctx, key.id(), nil, func() (string, error) {
		e, err := c.getOrInstall(ctx, key, func(dir string) (contents, error) {
			return contents{Main: condaPrefixName}, c.condaCreate(ctx, dir, key.Name, specs...)
		})
		if err != nil {
			return "", fmt.Errorf("installing %s: %w", key, err)
		}
		return e.main(), nil
	})
}
