package audit

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/base/secret"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/coverage"
	"github.com/tfroundtrip/tfroundtrip/internal/search/checkout"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/functions"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclgen"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/limited"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers"
)

// harmless are more functions that read no file, no clock and no environment.
var harmless = []string{"base64decode", "cidrhost", "cidrsubnet", "tolist", "tomap", "toset", "yamlencode"}

// reader copies from an example only what is known to be harmless: the provider's own
// resources and data sources, with the arguments of their schemas. So provisioners,
// backends, modules, other providers and whatever reads a file or runs a program are left behind.
type reader struct {
	schema *tfjson.ProviderSchema
	// constants holds var and local.
	constants map[string]cty.Value
	source    []byte
}

func schemaOf(provider *tfjson.ProviderSchema, kind, typ string) *tfjson.SchemaBlock {
	schema := map[string]map[string]*tfjson.Schema{"resource": provider.ResourceSchemas, "data": provider.DataSourceSchemas}[kind][typ]
	if schema == nil {
		return nil
	}
	return schema.Block
}

// copies reports whether a type is the provider's own and runs no program.
func (r *reader) copies(kind, typ string) bool {
	return schemaOf(r.schema, kind, typ) != nil && !providers.RunsProgram(typ)
}

func readExample(example Example, schema *tfjson.ProviderSchema) (blocks []*block) {
	r := &reader{schema: schema}
	var bodies []*hclsyntax.Body
	var sources [][]byte
	for i, text := range example.Texts {
		name := lo.NthOrEmpty(example.Sources, i)
		if file, diags := limited.ParseConfig([]byte(text+"\n"), name, hcl.InitialPos); !diags.HasErrors() {
			bodies, sources = append(bodies, file.Body.(*hclsyntax.Body)), append(sources, file.Bytes)
		}
	}
	r.readConstants(bodies, example.Variables)
	for i, body := range bodies {
		r.source = sources[i]
		for _, b := range body.Blocks {
			if len(b.Labels) != 2 || !r.copies(b.Type, b.Labels[0]) || !hclsyntax.ValidIdentifier(b.Labels[1]) {
				continue
			}
			copied := r.body(newBlock(b.Type, b.Labels[0], b.Labels[1]), b.Body, schemaOf(schema, b.Type, b.Labels[0]))
			copied.source = b.TypeRange.Filename
			if after := b.Body.Attributes["depends_on"]; after != nil {
				if text := r.expression(after.Expr); len(references(text)) > 0 {
					copied.arguments["depends_on"] = text
				}
			}
			blocks = append(blocks, copied)
		}
	}
	return blocks
}

func (r *reader) readConstants(bodies []*hclsyntax.Body, given map[string]cty.Value) {
	variables, locals := map[string]cty.Value{}, map[string]cty.Value{}
	// A local may refer to a variable, and to a local that does.
	for range 3 {
		for _, body := range bodies {
			for _, b := range body.Blocks {
				for name, attribute := range b.Body.Attributes {
					if b.Type != "locals" && (b.Type != "variable" || name != "default" || len(b.Labels) != 1) {
						continue
					}
					if value, ok := scenario.Evaluate(attribute.Expr, r.constants); ok && b.Type == "locals" {
						locals[name] = value
					} else if ok {
						variables[b.Labels[0]] = value
					}
				}
			}
		}
		maps.Copy(variables, given)
		r.constants = map[string]cty.Value{"var": cty.ObjectVal(variables), "local": cty.ObjectVal(locals)}
	}
}

func (r *reader) body(into *block, body *hclsyntax.Body, schema *tfjson.SchemaBlock) *block {
	parent := into.typ
	if into.kind != "" {
		parent = ""
	}
	for _, member := range coverage.Members(schema, parent) {
		name := member.Name()
		if attribute := body.Attributes[name]; attribute != nil && member.Attribute != nil {
			text := r.expression(attribute.Expr)
			if text == quote(checkout.Unknown) && (member.Attribute.Sensitive || secret.IsSecretField(name)) {
				// Tests take credentials from the environment, and many types need some.
				text = quote(madeUpSecret)
			}
			if text == "" || text == "null" || text == `"%s"` || strings.Contains(text, checkout.Unknown) {
				continue
			} else if text = confine(name, text); text != "" {
				into.arguments[name] = text
			}
		}
		var objects []string
		for _, nested := range body.Blocks {
			if nested.Type != name || len(nested.Labels) > 0 {
				continue
			} else if member.Block != nil {
				into.blocks = append(into.blocks, r.body(newBlock("", name, ""), nested.Body, member.Block.Block))
			} else if t := typeOf(member.Attribute); t.IsCollectionType() && t.ElementType().IsObjectType() {
				objects = append(objects, r.object(nested.Body, t.ElementType()))
			}
		}
		if len(objects) > 0 {
			into.arguments[name] = "[" + strings.Join(objects, ", ") + "]"
		}
	}
	return into
}

// object gives a block as an object, for an attribute that may be written as blocks. An object must have every key.
func (r *reader) object(body *hclsyntax.Body, t cty.Type) string {
	schema := &tfjson.SchemaBlock{Attributes: map[string]*tfjson.SchemaAttribute{}}
	for name, of := range t.AttributeTypes() {
		schema.Attributes[name] = &tfjson.SchemaAttribute{AttributeType: of, Optional: true}
	}
	set, text := r.body(newBlock("", "object", ""), body, schema).arguments, "{\n"
	for _, name := range slices.Sorted(maps.Keys(schema.Attributes)) {
		text += name + " = " + cmp.Or(set[name], "null") + "\n"
	}
	return text + "}"
}

func literal(value cty.Value) string {
	return string(hclgen.Tokens(value, hclgen.Style{JSONEncode: true}).Bytes())
}

func quote(text string) string { return literal(cty.StringVal(text)) }

// expression gives the text of an expression, with constants in the place of variables
// and with marked references. It is empty for one that needs anything else.
func (r *reader) expression(x hclsyntax.Expression) string {
	if wrapped, ok := x.(*hclsyntax.TemplateWrapExpr); ok {
		x = wrapped.Wrapped
	}
	if value, ok := scenario.Evaluate(x, r.constants); ok {
		return literal(value)
	}
	if diags := hclsyntax.VisitAll(x, refuseHarmfulCall); diags.HasErrors() {
		return ""
	}
	traversals := x.Variables()
	slices.SortFunc(traversals, func(a, b hcl.Traversal) int { return a.SourceRange().Start.Byte - b.SourceRange().Start.Byte })
	var text strings.Builder
	at := x.Range().Start.Byte
	for _, traversal := range traversals {
		a, _ := address.FromTraversal(traversal)
		kind := "resource"
		if traversal.RootName() == "data" && len(a) > 1 {
			kind, a = "data", a[1:]
		}
		start, end, replacement := traversal.SourceRange().Start.Byte, traversal.SourceRange().End.Byte, ""
		if value, diags := traversal.TraverseAbs(&hcl.EvalContext{Variables: r.constants}); !diags.HasErrors() {
			replacement = literal(value)
		} else if len(a) > 1 && r.copies(kind, a[0].Name) {
			// No block is copied with its count, so no reference has an instance key.
			replacement = newBlock(kind, a[0].Name, a[1].Name).address() + addressMark + strings.TrimSuffix("."+a[2:].String(), ".")
		}
		if replacement == "" || start < at {
			return ""
		}
		text.Write(r.source[at:start])
		text.WriteString(replacement)
		at = end
	}
	text.Write(r.source[at:x.Range().End.Byte])
	return text.String()
}

func refuseHarmfulCall(node hclsyntax.Node) hcl.Diagnostics {
	if call, ok := node.(*hclsyntax.FunctionCallExpr); ok {
		if _, known := functions.Common[call.Name]; !known && !slices.Contains(harmless, call.Name) {
			return hcl.Diagnostics{{Severity: hcl.DiagError}}
		}
	}
	return nil
}
