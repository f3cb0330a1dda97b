package verify

import (
	"maps"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// SchemaChanges gives a warning for each type whose schema has changed in a way that can break
// the configuration. Only the types and attributes that it uses count, and those that become required.
func SchemaChanges(config *tfconfig.Config, old, current *tfjson.ProviderSchema) []result.Finding {
	if old == nil || current == nil {
		return nil
	}
	uses := config.Uses()
	return append(typeChanges(uses, "", old.ResourceSchemas, current.ResourceSchemas),
		typeChanges(uses, "data.", old.DataSourceSchemas, current.DataSourceSchemas)...)
}

const nowRequired = "is now required"

func typeChanges(uses map[string]*tfconfig.Use, prefix string, old, current map[string]*tfjson.Schema) []result.Finding {
	var findings []result.Finding
	for _, name := range slices.Sorted(maps.Keys(old)) {
		use := uses[prefix+name]
		if use == nil {
			continue
		}
		changes := map[string]string{}
		var lines []string
		if current[name] == nil {
			lines = append(lines, "the type was removed")
		} else {
			if current[name].Block.Deprecated && !old[name].Block.Deprecated {
				lines = append(lines, "the type is now deprecated")
			}
			compareBlocks("", old[name].Block, current[name].Block, changes)
		}
		maps.DeleteFunc(changes, func(path, change string) bool {
			if change == nowRequired {
				parent := path[:max(strings.LastIndex(path, "."), 0)]
				return parent != "" && !use.Has(parent)
			}
			return !use.Has(path)
		})
		paths := slices.Sorted(maps.Keys(changes))
		for _, path := range paths {
			lines = append(lines, path+" "+changes[path])
		}
		if len(lines) > 0 {
			findings = append(findings, result.Finding{
				Kind: result.KindSchemaChange, Severity: result.Warning, Stage: result.StageUpgrade, Resource: prefix + name,
				Paths: paths, Summary: "the schema of a type in use has changed", Detail: strings.Join(lines, "\n"),
			})
		}
	}
	return findings
}

// member is an attribute or a nested block, in the terms that are compared.
type member struct {
	kind                           string
	typ                            cty.Type
	required, settable, deprecated bool
	inner                          *tfjson.SchemaBlock
}

func members(block *tfjson.SchemaBlock) map[string]member {
	all := map[string]member{}
	for name, a := range block.Attributes {
		m := member{typ: a.AttributeType, required: a.Required, settable: a.Required || a.Optional, deprecated: a.Deprecated}
		if nested := a.AttributeNestedType; nested != nil {
			m.kind, m.typ, m.inner = string(nested.NestingMode)+" of attributes", cty.EmptyObject, &tfjson.SchemaBlock{Attributes: nested.Attributes}
		} else {
			m.kind = a.AttributeType.FriendlyName()
		}
		all[name] = m
	}
	for name, b := range block.NestedBlocks {
		all[name] = member{
			kind: string(b.NestingMode) + " of blocks", typ: cty.EmptyObject, required: b.MinItems > 0, settable: true,
			deprecated: b.Block.Deprecated, inner: b.Block,
		}
	}
	return all
}

func compareBlocks(prefix string, oldBlock, currentBlock *tfjson.SchemaBlock, changes map[string]string) {
	old, current := members(oldBlock), members(currentBlock)
	for name, now := range current {
		if now.required && !old[name].required {
			changes[prefix+name] = nowRequired
		}
	}
	for name, was := range old {
		now, kept := current[name]
		switch path := prefix + name; {
		case !kept:
			changes[path] = "was removed"
		case was.kind != now.kind:
			changes[path] = "changed from " + was.kind + " to " + now.kind
		case !keeps(was.typ, now.typ):
			changes[path] = "changed the type of its elements"
		case was.settable && !now.settable:
			changes[path] = "can no longer be set"
		case now.deprecated && !was.deprecated:
			changes[path] = "is now deprecated"
		}
		if was.inner != nil && now.inner != nil {
			compareBlocks(prefix+name+".", was.inner, now.inner, changes)
		}
	}
}

// keeps reports whether a type is the same but for added attributes.
func keeps(old, current cty.Type) bool {
	switch {
	case old.IsCollectionType() && current.IsCollectionType():
		return old.IsMapType() == current.IsMapType() && keeps(old.ElementType(), current.ElementType())
	case old.IsObjectType() && current.IsObjectType():
		for name, inner := range old.AttributeTypes() {
			if !current.HasAttribute(name) || !keeps(inner, current.AttributeType(name)) {
				return false
			}
		}
		return true
	}
	return old.Equals(current)
}
