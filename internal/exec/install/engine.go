package install

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/hashicorp/go-version"

	"github.com/tfroundtrip/tfroundtrip/internal/base/errtext"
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
	// Note, if set, tells the report why this is not the program on PATH.
	Note string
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

// ImportsByIdentity reports whether the engine's import blocks are known to take an identity.
func (e Engine) ImportsByIdentity() bool {
	return e.Kind != Tofu && e.Version.Core().GreaterThanOrEqual(version.Must(version.NewVersion("1.12.0")))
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

// Root is the root module for which an engine is chosen.
type Root struct {
	// Dir is where a version manager looks for the release to run.
	Dir string
	// Required gives the configuration's constraints for a candidate, whose Kind
	// and Version are set. They differ between engines and releases.
	Required func(Engine) version.Constraints
}

// Engine finds or installs the engine that spec names (see ParseEngine).
// Without a version it takes one on PATH that root allows, else the newest
// cached one that root allows, else the newest such release. The empty spec accepts
// either engine on PATH, and otherwise means Terraform. A nil root allows all.
func (c *Cache) Engine(ctx context.Context, spec string, root *Root) (Engine, error) {
	named, err := ParseEngine(spec)
	if err != nil {
		return Engine{}, err
	}
	if root == nil {
		root = &Root{Required: func(Engine) version.Constraints { return nil }}
	}
	switch {
	case named.Path != "":
		engine, err := c.inspectEngine(ctx, named.Path, root.Dir)
		if err != nil {
			return Engine{}, err
		}
		return engine, root.check(engine)
	case named.Version != nil:
		if err := root.check(named); err != nil {
			return Engine{}, err
		}
		return c.findEngine(ctx, named.Kind, root, constraint{exact: named.Version, allows: named.Version.Equal})
	}
	return c.anyEngine(ctx, named.Kind, root)
}

func (r *Root) check(engine Engine) error {
	// Like the engines, judge a pre-release as the release that it leads to.
	switch v, required := engine.Version.Core(), r.Required(engine); {
	case v.LessThan(oldestEngine):
		return fmt.Errorf("%s is too old: import blocks need %s or newer", engine, oldestEngine)
	case !required.Check(v):
		return fmt.Errorf("%s does not meet the configuration's required_version %q", engine, required)
	}
	return nil
}

func (c *Cache) anyEngine(ctx context.Context, kind EngineKind, root *Root) (Engine, error) {
	kinds := []EngineKind{kind}
	if kind == "" {
		kinds = []EngineKind{Terraform, Tofu}
	}
	var skipped []string
	withNotes := func(engine Engine) Engine {
		engine.Note = strings.TrimSpace(strings.Join(skipped, " ") + " " + engine.Note)
		return engine
	}
	for _, kind := range kinds {
		engine, err := c.engineOnPath(ctx, kind, root)
		if err == nil {
			return withNotes(engine), nil
		}
		if !errors.Is(err, exec.ErrNotFound) {
			skipped = append(skipped, fmt.Sprintf("The %s on PATH was not used: %s.", kind, errtext.FirstLine(err)))
		}
	}
	required := root.Required(Engine{Kind: kinds[0], Version: oldestEngine})
	engine, err := c.findEngine(ctx, kinds[0], root, constraint{
		text: strings.TrimSuffix(">= "+oldestEngine.String()+", "+required.String(), ", "),
		allows: func(v *version.Version) bool {
			return v.Prerelease() == "" && root.check(Engine{Kind: kinds[0], Version: v}) == nil
		},
	})
	if err != nil && len(skipped) > 0 {
		err = fmt.Errorf("%w\n%s", err, strings.Join(skipped, "\n"))
	}
	return withNotes(engine), err
}

// findEngine takes an engine from the cache, else from the source.
func (c *Cache) findEngine(ctx context.Context, kind EngineKind, root *Root, want constraint) (Engine, error) {
	key := entryKey{Kind: KindEngine, Name: string(kind), Source: c.source}
	v := c.newestInstalled(key, want)
	if v == nil && want.exact != nil {
		if engine, err := c.engineOnPath(ctx, kind, root); err == nil && want.allows(engine.Version) {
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
		got := askVersion(ctx, filepath.Join(dir, name), dir)
		if got.err == nil && (got.Kind != kind || !got.Version.Equal(v)) {
			return contents{}, fmt.Errorf("the download is %s", got.Engine)
		}
		return contents{Main: name}, got.err
	})
	if err != nil {
		return Engine{}, fmt.Errorf("installing %s: %w", key, err)
	}
	return Engine{Kind: kind, Version: v, Path: e.main()}, nil
}

func (c *Cache) engineOnPath(ctx context.Context, kind EngineKind, root *Root) (Engine, error) {
	engine, err := c.inspectEngine(ctx, string(kind), root.Dir)
	switch {
	case err != nil:
		return Engine{}, err
	case engine.Kind != kind:
		return Engine{}, fmt.Errorf("it is %s", engine)
	}
	return engine, root.check(engine)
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
