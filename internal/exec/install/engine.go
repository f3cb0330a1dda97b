package install

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/hashicorp/go-version"
)

// EngineKind is Terraform or OpenTofu, by the name of its executable.
type EngineKind string

// The engines.
const (
	Terraform EngineKind = "terraform"
	Tofu      EngineKind = "tofu"
)

// oldestEngine is the first with import blocks.
var oldestEngine = version.Must(version.NewVersion("1.5.0"))

// Engine is a Terraform or OpenTofu executable.
type Engine struct {
	Kind    EngineKind
	Version *version.Version
	Path    string
}

// String is the engine as --engine and the reports name it: "terraform@1.7.5".
func (e Engine) String() string {
	switch {
	case e.Kind == "":
		return e.Path
	case e.Version == nil:
		return string(e.Kind)
	}
	return fmt.Sprintf("%s@%s", e.Kind, e.Version)
}

// RegistryHost is the host that the engine assumes in a short provider source.
func (e Engine) RegistryHost() string {
	if e.Kind == Tofu {
		return "registry.opentofu.org"
	}
	return "registry.terraform.io"
}

var engineNames = map[string]EngineKind{"terraform": Terraform, "tofu": Tofu, "opentofu": Tofu}

// ParseEngine reads the value of --engine, and fills in only what that says:
// nothing for "", a kind, a kind and a version, or a path.
func ParseEngine(spec string) (Engine, error) {
	if spec == "" {
		return Engine{}, nil
	}
	if strings.Contains(filepath.ToSlash(spec), "/") {
		return Engine{Path: spec}, nil
	}
	name, number, numbered := strings.Cut(spec, "@")
	kind, known := engineNames[strings.ToLower(name)]
	if !known {
		return Engine{}, fmt.Errorf("unknown engine %q: use terraform, tofu, terraform@VERSION, tofu@VERSION or a path such as ./terraform", spec)
	}
	if !numbered {
		return Engine{Kind: kind}, nil
	}
	v, err := version.NewSemver(number)
	if err != nil || strings.Count(number, ".") < 2 {
		return Engine{}, fmt.Errorf("engine %q: %q is not a full version such as 1.11.5", spec, number)
	}
	return Engine{Kind: kind, Version: v}, nil
}

// Engine finds or installs the engine that spec names (see ParseEngine).
// Without a version it takes one on PATH that meets required, else the newest
// cached one that does, else the newest such release. The empty spec accepts
// either engine on PATH, and otherwise means Terraform.
func (c *Cache) Engine(ctx context.Context, spec string, required version.Constraints) (Engine, error) {
	named, err := ParseEngine(spec)
	if err != nil {
		return Engine{}, err
	}
	return c.engines.get(ctx, digest(spec, required.String()), nil, func() (Engine, error) {
		switch {
		case named.Path != "":
			engine, err := inspectEngine(ctx, named.Path)
			if err != nil {
				return Engine{}, err
			}
			return engine, checkEngine(engine, required)
		case named.Version != nil:
			if err := checkEngine(named, required); err != nil {
				return Engine{}, err
			}
			return c.findEngine(ctx, named.Kind, constraint{exact: named.Version, allows: named.Version.Equal})
		}
		return c.anyEngine(ctx, named.Kind, required)
	})
}

func checkEngine(engine Engine, required version.Constraints) error {
	// Like the engines, judge a pre-release as the release that it leads to.
	switch v := engine.Version.Core(); {
	case v.LessThan(oldestEngine):
		return fmt.Errorf("%s is too old: import blocks need %s or newer", engine, oldestEngine)
	case !required.Check(v):
		return fmt.Errorf("%s does not meet the configuration's required_version %q", engine, required)
	}
	return nil
}

func (c *Cache) anyEngine(ctx context.Context, kind EngineKind, required version.Constraints) (Engine, error) {
	kinds := []EngineKind{kind}
	if kind == "" {
		kinds = []EngineKind{Terraform, Tofu}
	}
	for _, kind := range kinds {
		if engine, ok := engineOnPath(ctx, kind); ok && checkEngine(engine, required) == nil {
			return engine, nil
		}
	}
	return c.findEngine(ctx, kinds[0], constraint{
		text: strings.TrimSuffix(">= "+oldestEngine.String()+", "+required.String(), ", "),
		allows: func(v *version.Version) bool {
			return v.Prerelease() == "" && checkEngine(Engine{Kind: kinds[0], Version: v}, required) == nil
		},
	})
}

// findEngine takes an engine from the cache, else from the source.
func (c *Cache) findEngine(ctx context.Context, kind EngineKind, want constraint) (Engine, error) {
	key := entryKey{Kind: KindEngine, Name: string(kind), Source: c.source}
	v := c.newestInstalled(key, want)
	if v == nil && want.exact != nil {
		if engine, ok := engineOnPath(ctx, kind); ok && want.allows(engine.Version) {
			return engine, nil
		}
	}
	if v == nil {
		list := func(ctx context.Context) ([]*version.Version, error) { return c.client.listEngine(ctx, kind) }
		var err error
		if v, err = c.newestRelease(ctx, catalog{key: key, list: list}, want); err != nil {
			return Engine{}, err
		}
	}

	key.Version = v.String()
	e, err := c.getOrInstall(ctx, key, func(dir string) (contents, error) {
		if err := c.client.fetchEngine(ctx, kind, v, dir); err != nil {
			return contents{}, err
		}
		name := executableName(string(kind))
		got, err := inspectEngine(ctx, filepath.Join(dir, name))
		if err == nil && (got.Kind != kind || !got.Version.Equal(v)) {
			err = fmt.Errorf("the download is %s", got)
		}
		return contents{Main: name}, err
	})
	if err != nil {
		return Engine{}, fmt.Errorf("installing %s: %w", key, err)
	}
	return Engine{Kind: kind, Version: v, Path: e.main()}, nil
}

func engineOnPath(ctx context.Context, kind EngineKind) (Engine, bool) {
	engine, err := inspectEngine(ctx, string(kind))
	return engine, err == nil && engine.Kind == kind
}

var versionBanner = regexp.MustCompile(`(?m)^(Terraform|OpenTofu) v(\S+)`)

// inspectEngine asks an executable what it is, since a "terraform" may be a link to OpenTofu.
func inspectEngine(ctx context.Context, program string) (Engine, error) {
	path, err := exec.LookPath(program)
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		return Engine{}, fmt.Errorf("cannot run the engine: %w", err)
	}
	env := []string{"CHECKPOINT_DISABLE=1", "TF_CLI_ARGS=", "TF_CLI_ARGS_version=", "TF_LOG="}
	out, err := command(ctx, filepath.Dir(path), env, path, "version").CombinedOutput()
	if err != nil {
		return Engine{}, fmt.Errorf("%s version: %w", path, commandError(ctx, err, out))
	}
	banner := versionBanner.FindStringSubmatch(string(out))
	if banner == nil {
		return Engine{}, fmt.Errorf("%s is neither Terraform nor OpenTofu", path)
	}
	v, err := version.NewSemver(banner[2])
	if err != nil {
		return Engine{}, fmt.Errorf("%s: %w", path, err)
	}
	return Engine{Kind: engineNames[strings.ToLower(banner[1])], Version: v, Path: path}, nil
}

// commandError explains a failed command: by the cancellation, else its output, else err.
func commandError(ctx context.Context, err error, output []byte) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if text := strings.TrimSpace(string(output)); text != "" {
		return errors.New(text)
	}
	return err
}
