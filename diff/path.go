package diff

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

// StepKind says how a Step leads from a value to one of its parts.
type StepKind int

// The kinds of step.
const (
	// Attribute selects an attribute or a nested block by Name.
	Attribute StepKind = iota
	// Index selects an element of a list or tuple by Index.
	Index
	// Key selects an element of a map by Name.
	Key
)

// Step is one link of a Path.
type Step struct {
	Kind  StepKind
	Name  string
	Index int
}

// Path leads from a resource or an output to a value in it. It never enters a
// set or a sensitive value, so it shows neither a set's elements nor the keys
// of a sensitive map. The empty path is the whole of an output.
type Path []Step

// String writes the path as Terraform's language does, for example
// default_action[0].target_group_arn or tags["Name"].
func (p Path) String() string {
	var text strings.Builder
	for i, step := range p {
		switch {
		case step.Kind == Index:
			text.WriteString("[" + strconv.Itoa(step.Index) + "]")
		case step.Kind == Key || !hclsyntax.ValidIdentifier(step.Name):
			text.WriteString("[" + string(hclwrite.TokensForValue(cty.StringVal(step.Name)).Bytes()) + "]")
		case i == 0:
			text.WriteString(step.Name)
		default:
			text.WriteString("." + step.Name)
		}
	}
	return text.String()
}

// Covers reports whether the rendered path child is parent or lies below it:
// "name" covers name[0] and name.x, but not name_prefix. An empty parent covers
// only an empty child, so that a blank rule hides nothing.
func Covers(parent, child string) bool {
	rest, found := strings.CutPrefix(child, parent)
	return found && (rest == "" || parent != "" && (rest[0] == '.' || rest[0] == '['))
}

// overlaps reports whether one of the paths begins with the other.
func (p Path) overlaps(other Path) bool {
	shared := min(len(p), len(other))
	return slices.Equal(p[:shared], other[:shared])
}

func (p Path) compare(other Path) int {
	return slices.CompareFunc(p, other, func(a, b Step) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Index, b.Index))
	})
}
