package tfconfig

import (
	"os"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclread"
)

// Use is what a configuration does with one resource type.
type Use struct {
	// written has the paths of the arguments and nested blocks in its blocks, such as "rule.port".
	written map[string]bool
	// values are the paths of its arguments, which may give anything below them.
	values []string
	// read has the attribute names in the expressions that refer to it.
	read map[string]bool
}

// Has reports whether the configuration may set or read a path.
func (u *Use) Has(path string) bool {
	below := func(value string) bool { return strings.HasPrefix(path, value) }
	unread := func(name string) bool { return !u.read[name] }
	return u.written[path] || slices.ContainsFunc(u.values, below) ||
		!slices.ContainsFunc(strings.Split(path, "."), unread)
}

// Uses gives the types that have a block, with "data." before those of data sources.
func (c *Config) Uses() map[string]*Use {
	uses := map[string]*Use{}
	for _, module := range c.Each() {
		for local, r := range module.Resources {
			name := local[:strings.LastIndex(local, ".")]
			if uses[name] == nil {
				uses[name] = &Use{written: map[string]bool{}, read: map[string]bool{}}
			}
			if body, native := r.body.(*hclsyntax.Body); native {
				uses[name].addWritten("", body)
			} else {
				uses[name].values = append(uses[name].values, "")
			}
		}
	}
	for _, module := range c.Each() {
		for _, path := range module.Files {
			text, _ := os.ReadFile(path) // Load has read it.
			if file, diags := hclsyntax.ParseConfig(text, path, hcl.InitialPos); !diags.HasErrors() {
				addReads(uses, file.Body.(*hclsyntax.Body))
			}
		}
	}
	return uses
}

func (u *Use) addWritten(prefix string, body *hclsyntax.Body) {
	for name := range body.Attributes {
		if !u.written[prefix+name] {
			u.written[prefix+name], u.values = true, append(u.values, prefix+name+".")
		}
	}
	for _, block := range body.Blocks {
		name, inner := block.Type, block.Body
		if name == "dynamic" && len(block.Labels) == 1 && len(inner.Blocks) == 1 {
			name, inner = block.Labels[0], inner.Blocks[0].Body
		}
		u.written[prefix+name] = true
		u.addWritten(prefix+name+".", inner)
	}
}

// addReads goes by whole arguments, since a splat or an index parts an attribute from its resource.
func addReads(uses map[string]*Use, body *hclsyntax.Body) {
	for _, block := range body.Blocks {
		addReads(uses, block.Body)
	}
	for _, argument := range body.Attributes {
		var names []string
		for _, node := range hclread.Nodes[hclsyntax.Node](argument.Expr) {
			switch node := node.(type) {
			case *hclsyntax.ScopeTraversalExpr:
				names = append(names, attributeNames(node.Traversal)...)
			case *hclsyntax.RelativeTraversalExpr:
				names = append(names, attributeNames(node.Traversal)...)
			}
		}
		for _, reference := range argument.Expr.Variables() {
			typeName := reference.RootName()
			if after := attributeNames(reference); typeName == "data" && len(after) > 0 {
				typeName += "." + after[0]
			}
			if use := uses[typeName]; use != nil {
				for _, name := range names {
					use.read[name] = true
				}
			}
		}
	}
}

func attributeNames(traversal hcl.Traversal) (names []string) {
	for _, step := range traversal {
		if attribute, named := step.(hcl.TraverseAttr); named {
			names = append(names, attribute.Name)
		}
	}
	return names
}
