package archive

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/record/traffic"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/limited"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// marksFile comes last by name, so that it wins over the user's own override files.
const marksFile = "zzzz_provider_marks_override.tf"

// anyRegistry does not matter here, since recordings name providers without their registry.
const anyRegistry = "registry.terraform.io"

// providerBlock is a provider block, with what an override file needs to name it.
type providerBlock struct {
	traffic.ProviderBlock
	dir, name, alias string
}

// HasSeveralInstances reports whether a configuration may configure a provider in more than one way.
func HasSeveralInstances(config *tfconfig.Config, provider string) bool {
	blocks := lo.Filter(providerBlocks(config, nil, strings.Clone), func(b providerBlock, _ int) bool {
		return b.Provider == provider
	})
	return len(blocks) > 1 || len(blocks) == 1 && blocks[0].Repeated
}

// providerBlocks describes the provider blocks of a configuration. place gives a module's folder in the recording.
func providerBlocks(
	config *tfconfig.Config, variables map[string]cty.Value, place func(string) string,
) []providerBlock {
	// A configuration that was planned has valid requirements.
	requirements, _ := config.Requirements(anyRegistry)
	var all []providerBlock
	firstIn := map[string]bool{}
	for key, module := range config.Each() {
		dir := place(module.Dir)
		if firstIn[dir] {
			for i := range all {
				all[i].Repeated = all[i].Repeated || all[i].dir == dir
			}
			continue
		}
		firstIn[dir] = true
		if len(module.ProviderBlocks) == 0 {
			continue
		}
		sources := map[string]string{}
		for _, r := range requirements {
			if name, found := module.ProviderName(r.Source, anyRegistry); found {
				sources[name] = tfconfig.Name(r.Source)
			}
		}
		for _, b := range blocksOf(module, lo.Ternary(key == "", variables, nil)) {
			b.Provider, b.dir = sources[b.name], dir
			b.Address = strings.Trim(key+"."+b.name+"."+b.alias, ".")
			all = append(all, b)
		}
	}
	for _, r := range requirements {
		provider, root := tfconfig.Name(r.Source), place(config.Root.Dir)
		isDefault := func(b providerBlock) bool { return b.Provider == provider && b.alias == "" && b.dir == root }
		if !slices.ContainsFunc(all, isDefault) {
			all = append(all, providerBlock{ProviderBlock: traffic.ProviderBlock{Provider: provider}})
		}
	}
	return all
}

// blocksOf reads the provider blocks of one module, and merges those of override files into them.
func blocksOf(module *tfconfig.Module, variables map[string]cty.Value) (blocks []providerBlock) {
	definitions := module.Definitions()
	scope := scopeOf(definitions.OfType("locals"), variables)
	for _, block := range definitions.OfType("provider") {
		b := providerBlock{name: block.Labels[0], ProviderBlock: traffic.ProviderBlock{Known: map[string][]string{}}}
		b.read(nil, block.Body, scope)
		b.alias, b.Repeated = strings.Join(b.Known["alias"], ""), slices.Contains(b.Sets, "for_each")
		for _, meta := range []string{"alias", "version", "for_each"} {
			delete(b.Known, meta)
		}
		isSame := func(other providerBlock) bool { return other.name == b.name && other.alias == b.alias }
		if i := slices.IndexFunc(blocks, isSame); i >= 0 {
			// What both set is taken as not known, so that the order of the files does not matter.
			known := lo.Assign(blocks[i].Known, b.Known)
			blocks[i].Known = lo.OmitBy(known, func(path string, _ []string) bool {
				name, _, _ := strings.Cut(path, ".")
				return slices.Contains(blocks[i].Sets, name) && slices.Contains(b.Sets, name)
			})
			blocks[i].Sets, blocks[i].Repeated = append(blocks[i].Sets, b.Sets...), blocks[i].Repeated || b.Repeated
		} else {
			blocks = append(blocks, b)
		}
	}
	return blocks
}

// read notes what the body of a provider block, or of a block in it, sets.
func (b *providerBlock) read(outer []string, body hcl.Body, scope *hcl.EvalContext) {
	// Nested blocks are an error here, but the attributes are still returned.
	attributes, _ := body.JustAttributes()
	for name, attribute := range attributes {
		names := append(slices.Clip(outer), name)
		b.Sets = append(b.Sets, names[0])
		value, diags := limited.Value(attribute.Expr, scope)
		if diags.HasErrors() || !value.IsWhollyKnown() || value.IsNull() {
			continue
		}
		values := []cty.Value{value}
		if value.Type().IsTupleType() || value.Type().IsListType() {
			values = value.AsValueSlice()
		}
		for _, element := range values {
			if text, path := traffic.PrimitiveText(element), strings.Join(names, "."); text != "" {
				b.Known[path] = append(b.Known[path], text)
			}
		}
	}
	if native, isNative := body.(*hclsyntax.Body); isNative {
		for _, nested := range native.Blocks {
			if nested.Type == "dynamic" {
				b.Sets = append(b.Sets, slices.Concat(outer, nested.Labels, []string{""})[0])
			} else {
				b.read(append(slices.Clip(outer), nested.Type), nested.Body, scope)
			}
		}
	}
}

// scopeOf gives the variables, and the locals that need no more than those.
func scopeOf(blocks hcl.Blocks, variables map[string]cty.Value) *hcl.EvalContext {
	open, locals := hcl.Attributes{}, map[string]cty.Value{}
	for _, block := range blocks {
		attributes, _ := block.Body.JustAttributes()
		maps.Copy(open, attributes)
	}
	scope := &hcl.EvalContext{Variables: map[string]cty.Value{"var": cty.ObjectVal(variables)}}
	for known := -1; known < len(locals); {
		known, scope.Variables["local"] = len(locals), cty.ObjectVal(locals)
		for name, attribute := range open {
			if value, diags := limited.Value(attribute.Expr, scope); !diags.HasErrors() {
				locals[name] = value
				delete(open, name)
			}
		}
	}
	return scope
}

// markFiles returns the override files that give provider blocks their marks, by path.
func markFiles(blocks []providerBlock, marks map[string]traffic.Mark) map[string][]byte {
	const header = "# These provider blocks differ only in how they log in, which a recording leaves out.\n" +
		"# A replay knows each block by its mark, and gives it the replies that it got.\n"
	texts := map[string][]byte{}
	for _, b := range blocks {
		mark, marked := marks[b.Address]
		if !marked {
			continue
		}
		file := hclwrite.NewEmptyFile()
		file.Body().AppendNewline()
		body := file.Body().AppendNewBlock("provider", []string{b.name}).Body()
		if b.alias != "" {
			body.SetAttributeValue("alias", cty.StringVal(b.alias))
		}
		body.SetAttributeValue(mark.Argument, cty.StringVal(mark.Value))
		name := path.Join(b.dir, marksFile)
		if texts[name] == nil {
			texts[name] = []byte(header)
		}
		texts[name] = append(texts[name], file.Bytes()...)
	}
	return texts
}
