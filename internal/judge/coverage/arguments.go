// Package coverage says which arguments of a resource type were tried.
package coverage

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// maxDepth bounds the nesting: a few schemas repeat their blocks into the millions.
const maxDepth = 3

// Argument is an attribute that a configuration can set, or a nested block.
type Argument struct {
	// Path has no indexes, as in "rule.action".
	Path     string
	Required bool
	// One of Attribute and Block is set.
	Attribute *tfjson.SchemaAttribute
	Block     *tfjson.SchemaBlockType
}

// Name is the last part of the path.
func (a Argument) Name() string { return a.Path[strings.LastIndex(a.Path, ".")+1:] }

// Parent is the path of the block around the argument, or empty.
func (a Argument) Parent() string { return a.Path[:max(strings.LastIndex(a.Path, "."), 0)] }

// Members lists the arguments directly in the block at a path, by name. A resource's
// id and timeouts are not among them, since no API stores those.
func Members(schema *tfjson.SchemaBlock, path string) (members []Argument) {
	prefix := strings.TrimPrefix(path+".", ".")
	for _, name := range slices.Sorted(maps.Keys(schema.Attributes)) {
		if a := schema.Attributes[name]; a.Required || a.Optional && prefix+name != "id" && prefix+name != "timeouts" {
			members = append(members, Argument{Path: prefix + name, Required: a.Required, Attribute: a})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(schema.NestedBlocks)) {
		if b := schema.NestedBlocks[name]; prefix+name != "timeouts" {
			members = append(members, Argument{Path: prefix + name, Required: b.MinItems > 0, Block: b})
		}
	}
	return members
}

// Arguments lists the arguments of a type, each block before its members.
func Arguments(schema *tfjson.SchemaBlock) []Argument {
	all := Members(schema, "")
	for i := 0; i < len(all); i++ {
		if a := all[i]; a.Block != nil && strings.Count(a.Path, ".") < maxDepth-1 {
			all = append(all, Members(a.Block.Block, a.Path)...)
		}
	}
	return all
}

var index = regexp.MustCompile(`\[("(?:[^"\\]|\\.)*"|[^\]]*)\]`)

// WithoutIndexes turns the path of a finding into that of an argument: "rule[0].action" into "rule.action".
func WithoutIndexes(path string) string { return index.ReplaceAllString(path, "") }

// Of gives the argument that a path of a finding lies in, or "".
func Of(arguments []Argument, path string) (innermost string) {
	path = WithoutIndexes(path)
	for _, a := range arguments {
		if Within(path, a.Path) && len(a.Path) > len(innermost) {
			innermost = a.Path
		}
	}
	return innermost
}

// Within reports whether an argument is outer itself, or inside it.
func Within(path, outer string) bool { return strings.HasPrefix(path+".", outer+".") }

// Verifies reports whether a row has a verified argument for each path of a finding.
func Verifies(row result.Coverage, paths []string) bool {
	var arguments []Argument
	verified := map[string]bool{}
	for _, a := range row.Arguments {
		arguments, verified[a.Path] = append(arguments, Argument{Path: a.Path}), a.Status == result.ArgumentVerified
	}
	return !slices.ContainsFunc(paths, func(path string) bool { return !verified[Of(arguments, path)] })
}
