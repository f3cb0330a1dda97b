package parts

import (
	"embed"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/userfunc"
	"github.com/hashicorp/hcl/v2/gohcl"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclread"
)

// Provider is what is known of one provider's resources.
type Provider struct {
	// LabelAttributes hold free text, which refers to nothing.
	LabelAttributes []string
	// PlaceholderIDs are what is stored as the id of an object that has none.
	PlaceholderIDs []string

	globalName  hcl.Expression
	uniqueNames *regexp.Regexp
	services    map[string]string
	heldBy      map[string][]string
	scopes      []scopeBlock
	types       map[string]*resourceType
	families    []family
	generic     map[string]hcl.Expression
	functions   map[string]function.Function
}

// family is one description for many types.
type family struct {
	types *regexp.Regexp
	*resourceType
}

type resourceType struct {
	paths, deletes, adopts hcl.Expression
	inline                 []inlineBlock
}

type file struct {
	Settings struct {
		GlobalName      hcl.Expression      `hcl:"global_name"`
		UniqueNames     string              `hcl:"unique_names,optional"`
		Services        map[string][]string `hcl:"services,optional"`
		HeldBy          map[string][]string `hcl:"held_by,optional"`
		LabelAttributes []string            `hcl:"label_attributes,optional"`
		PlaceholderIDs  []string            `hcl:"placeholder_ids,optional"`
	} `hcl:"settings,block"`
	Scopes  []scopeBlock  `hcl:"scope,block"`
	Inline  []inlineBlock `hcl:"inline,block"`
	Deletes []struct {
		Type  string         `hcl:"type,label"`
		Paths hcl.Expression `hcl:"paths"`
	} `hcl:"deletes,block"`
	Like []struct {
		Type   string         `hcl:"type,label"`
		Other  string         `hcl:"other,label"`
		Adopts hcl.Expression `hcl:"adopts"`
	} `hcl:"like,block"`
	Families []struct {
		Name  string `hcl:"name,label"`
		Types string `hcl:"types"`
	} `hcl:"family,block"`
	Generic []struct {
		Type  string         `hcl:"type,label"`
		Names hcl.Expression `hcl:"names"`
	} `hcl:"generic,block"`
	Rest hcl.Body `hcl:",remain"`
}

type scopeBlock struct {
	Name            string         `hcl:"name,label"`
	Value           hcl.Expression `hcl:"value"`
	ByProviderBlock bool           `hcl:"by_provider_block,optional"`
}

type inlineBlock struct {
	Type     string         `hcl:"type,label"`
	Argument string         `hcl:"argument,label"`
	At       hcl.Expression `hcl:"at"`
	// Each is the rest of an element's path below At, and Also is another whole path of the element.
	Each   hcl.Expression `hcl:"each"`
	Also   hcl.Expression `hcl:"also"`
	Detail hcl.Expression `hcl:"detail"`
}

//go:embed *.hcl
var files embed.FS

const defaultName = "default"

var providers = sync.OnceValue(func() map[string]*Provider {
	defaults := mustLoad(defaultName, Provider{})
	all := map[string]*Provider{}
	entries, _ := files.ReadDir(".") // The folder is embedded.
	for _, entry := range entries {
		name := strings.TrimSuffix(entry.Name(), ".hcl")
		all[name] = mustLoad(name, *defaults)
	}
	return all
})

// For takes a provider's source address. It goes by the last part, so that a fork counts too.
func For(source string) *Provider {
	if p := providers()[path.Base(source)]; p != nil {
		return p
	}
	return providers()[defaultName]
}

// Attributes lists, for each described type, the attributes that its description reads.
func (p *Provider) Attributes() map[string][]string {
	read := map[string][]string{}
	for name, t := range p.types {
		expressions := []hcl.Expression{t.paths, t.deletes, t.adopts}
		for _, block := range t.inline {
			read[name] = append(read[name], block.Argument)
			expressions = append(expressions, block.At, block.Each)
		}
		for _, expr := range expressions {
			if isSet(expr) {
				read[name] = append(read[name], hclread.AttributesOf(expr, "self")...)
			}
		}
	}
	for name, expr := range p.generic {
		if isSet(expr) {
			read[name] = append(read[name], hclread.AttributesOf(expr, "self")...)
		}
	}
	return read
}

// mustLoad reads an embedded file over the settings of p. A test loads them all.
func mustLoad(name string, p Provider) *Provider {
	must := func(diags hcl.Diagnostics) {
		if diags.HasErrors() {
			panic(fmt.Sprintf("the embedded file of the provider %s: %v", name, diags))
		}
	}
	source, _ := files.ReadFile(name + ".hcl") // The name is that of an embedded file.
	parsed, diags := hclsyntax.ParseConfig(source, name+".hcl", hcl.InitialPos)
	must(diags)
	p.functions = builtInFunctions()
	context := &hcl.EvalContext{Functions: p.functions}
	helpers, body, diags := userfunc.DecodeUserFunctions(parsed.Body, "function", func() *hcl.EvalContext { return context })
	must(diags)
	maps.Copy(p.functions, helpers)
	var f file
	must(gohcl.DecodeBody(body, context, &f))
	p.readSettings(&f)
	p.readTypes(&f, parsed.Body.(*hclsyntax.Body).Attributes)
	return &p
}

func (p *Provider) readSettings(f *file) {
	s := f.Settings
	p.scopes, p.heldBy = f.Scopes, s.HeldBy
	p.LabelAttributes = slices.Concat(p.LabelAttributes, s.LabelAttributes)
	p.PlaceholderIDs = slices.Concat(p.PlaceholderIDs, s.PlaceholderIDs)
	if isSet(s.GlobalName) {
		p.globalName = s.GlobalName
	}
	if s.UniqueNames != "" {
		p.uniqueNames = regexp.MustCompile(s.UniqueNames)
	}
	if s.Services != nil {
		p.services = map[string]string{}
	}
	for service, words := range s.Services {
		for _, word := range words {
			p.services[word] = service
		}
	}
}

func (p *Provider) readTypes(f *file, paths hclsyntax.Attributes) {
	p.types = map[string]*resourceType{}
	typeNamed := func(name string) *resourceType {
		if p.types[name] == nil {
			p.types[name] = &resourceType{}
		}
		return p.types[name]
	}
	for name, attribute := range paths {
		typeNamed(name).paths = attribute.Expr
	}
	for _, block := range f.Inline {
		t := typeNamed(block.Type)
		t.inline = append(t.inline, block)
	}
	for _, block := range f.Deletes {
		typeNamed(block.Type).deletes = block.Paths
	}
	for _, block := range f.Like {
		t := *typeNamed(block.Type)
		if isSet(block.Adopts) {
			t.adopts = block.Adopts
		}
		p.types[block.Other] = &t
	}
	for _, block := range f.Families {
		p.families = append(p.families, family{regexp.MustCompile(block.Types), typeNamed(block.Name)})
		delete(p.types, block.Name)
	}
	p.generic = map[string]hcl.Expression{}
	for _, block := range f.Generic {
		p.generic[block.Type] = block.Names
	}
}
