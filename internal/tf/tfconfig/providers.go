package tfconfig

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	tfaddr "github.com/hashicorp/terraform-registry-address"
	svchost "github.com/hashicorp/terraform-svchost"
	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/limited"
)

// Requirement is a provider that the configuration needs.
type Requirement struct {
	Source tfaddr.Provider
	// Names are its local names in all modules.
	Names []string
	// Constraints joins those of all modules.
	Constraints string
	// Pins are the places of the version constraints, for overriding them.
	Pins []hcl.Range
	// Range is a place that asks for the provider.
	Range hcl.Range
}

// ProviderBlock is a provider's configuration.
type ProviderBlock struct {
	Name  string
	Range hcl.Range
	// Arguments holds the block's top-level attributes.
	Arguments hcl.Attributes
}

// localProvider is what one module says about one local name.
type localProvider struct {
	source, constraint, blockConstraint string
	pins                                []hcl.Range
	at                                  hcl.Range
}

func impliedProvider(resourceType string) string {
	name, _, _ := strings.Cut(resourceType, "_")
	return name
}

func (m *Module) provider(name string, at hcl.Range) *localProvider {
	if m.providers[name] == nil {
		m.providers[name] = &localProvider{at: at}
	}
	return m.providers[name]
}

func (m *Module) addProviderBlock(block *hcl.Block) {
	// Nested blocks are an error here, but the attributes are still returned.
	arguments, _ := block.Body.JustAttributes()
	p := m.provider(block.Labels[0], block.DefRange)
	if attr := arguments["version"]; attr != nil {
		p.blockConstraint, _ = limited.Text(attr.Expr, nil)
		p.pins = append(p.pins, attr.Expr.Range())
	}
	m.ProviderBlocks = append(m.ProviderBlocks, ProviderBlock{Name: block.Labels[0], Range: block.DefRange, Arguments: arguments})
}

func (m *Module) addRequirements(block *hcl.Block) hcl.Diagnostics {
	attrs, diags := block.Body.JustAttributes()
	for name, attr := range attrs {
		p := m.provider(name, attr.Range)
		// An entry in an override file takes the place of the whole earlier one.
		p.source, p.constraint, p.at = "", "", attr.Range
		if text, ok := limited.Text(attr.Expr, nil); ok {
			p.constraint, p.pins = text, append(p.pins, attr.Expr.Range())
			continue
		}
		pairs, pairDiags := hcl.ExprMap(attr.Expr)
		diags = append(diags, pairDiags...)
		for _, pair := range pairs {
			value, _ := limited.Text(pair.Value, nil)
			switch key, _ := limited.Text(pair.Key, nil); key {
			case "source":
				p.source = value
			case "version":
				p.constraint, p.pins = value, append(p.pins, pair.Value.Range())
			}
		}
	}
	return diags
}

// providerSource resolves a local name. A source with no host gets registry.
func (m *Module) providerSource(name, registry string) (tfaddr.Provider, error) {
	text := name
	if p := m.providers[name]; p != nil {
		text = cmp.Or(p.source, name)
	}
	if text == "terraform" {
		text = "terraform.io/builtin/terraform"
	}
	source, err := tfaddr.ParseProviderSource(text)
	if err != nil {
		return source, err
	}
	if !source.HasKnownNamespace() {
		source.Namespace = "hashicorp"
	}
	if strings.Count(text, "/") < 2 {
		source.Hostname = svchost.Hostname(registry)
	}
	return source, nil
}

// ProviderName finds the local name under which the module uses a source.
func (m *Module) ProviderName(source tfaddr.Provider, registry string) (string, bool) {
	for _, name := range slices.Sorted(maps.Keys(m.providers)) {
		if found, err := m.providerSource(name, registry); err == nil && found == source {
			return name, true
		}
	}
	return "", false
}

// Required lists the providers for a caller that runs no engine, and so takes short sources to be in Terraform's registry.
func (c *Config) Required() ([]Requirement, error) {
	return c.Requirements(tfaddr.DefaultProviderRegistryHost.String())
}

// Requirements lists the providers to install, in the order of their sources.
func (c *Config) Requirements(registry string) ([]Requirement, error) {
	bySource := map[string]*Requirement{}
	for _, module := range c.Each() {
		for _, name := range slices.Sorted(maps.Keys(module.providers)) {
			p := module.providers[name]
			source, err := module.providerSource(name, registry)
			if err != nil {
				return nil, Error(errorAt(&p.at, "Invalid provider source", err.Error()))
			}
			if source.IsBuiltIn() {
				continue
			}
			r := bySource[source.String()]
			if r == nil {
				r = &Requirement{Source: source, Range: p.at}
				bySource[source.String()] = r
			}
			r.Names, r.Pins = append(r.Names, name), append(r.Pins, p.pins...)
			for _, constraint := range []string{p.constraint, p.blockConstraint} {
				if constraint != "" && !slices.Contains(strings.Split(r.Constraints, ", "), constraint) {
					r.Constraints = strings.TrimPrefix(r.Constraints+", "+constraint, ", ")
				}
			}
		}
	}
	return lo.Map(slices.Sorted(maps.Keys(bySource)), func(key string, _ int) Requirement { return *bySource[key] }), nil
}

// Name is the source without the host of a default registry: "hashicorp/aws".
func Name(source tfaddr.Provider) string {
	if host := source.Hostname.String(); host == "registry.terraform.io" || host == "registry.opentofu.org" {
		return source.Namespace + "/" + source.Type
	}
	return source.String()
}

// Matches reports whether name is a local name or the source of the provider.
func (r Requirement) Matches(name string) bool {
	if !strings.Contains(name, "/") {
		return slices.Contains(r.Names, name) || r.Source.Type == name
	}
	source, err := tfaddr.ParseProviderSource(name)
	return err == nil && (Name(source) == Name(r.Source) || strings.EqualFold(name, r.Source.Namespace+"/"+r.Source.Type))
}

// ResourceProvider gives the source of the provider of a resource.
func (c *Config) ResourceProvider(addr, registry string) (tfaddr.Provider, bool) {
	r := c.Resource(addr)
	if r == nil {
		return tfaddr.Provider{}, false
	}
	key, _ := address.Split(addr)
	source, err := c.Modules[key].providerSource(r.Provider, registry)
	return source, err == nil
}
