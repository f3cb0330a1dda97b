package scenario

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// address is a parsed address such as module.m["a"].aws_subnet.zone[0].
// One of a single step is a bare resource type.
type address []step

type step struct {
	name string
	// key is cty.NilVal when there is none.
	key cty.Value
}

func (s step) keyed() bool { return s.key != cty.NilVal }

func parseAddress(text string) (address, bool) {
	traversal, diags := hclsyntax.ParseTraversalAbs([]byte(text), "", hcl.InitialPos)
	if diags.HasErrors() {
		return nil, false
	}
	a, whole := addressOf(traversal)
	local := a.local()
	if len(local) == 3 && local[0].name == "data" {
		local = local[1:]
	}
	return a, whole && !local[0].keyed() && local[0].name != "module" && (len(local) == 2 || len(a) == 1)
}

// addressOf reads as much of a traversal as has the form of an address.
func addressOf(traversal hcl.Traversal) (a address, whole bool) {
	a = address{{name: traversal.RootName()}}
	for _, part := range traversal[1:] {
		last := &a[len(a)-1]
		switch part := part.(type) {
		case hcl.TraverseAttr:
			a = append(a, step{name: part.Name})
		case hcl.TraverseIndex:
			if last.keyed() {
				return a, false
			}
			last.key = part.Key
		}
	}
	return a, true
}

// local is what follows the module path.
func (a address) local() address {
	for len(a) > 2 && a[0].name == "module" {
		a = a[2:]
	}
	return a
}

// covers reports whether the pattern a takes in the instance. Where a has no
// key it takes in all, and a bare type takes in that type in every module.
func (a address) covers(instance string) bool {
	b, ok := parseAddress(instance)
	return ok && a.coversParsed(b)
}

func (a address) coversParsed(b address) bool {
	if len(a) == 1 {
		return a[0].name == b.local()[0].name
	}
	return slices.EqualFunc(a, b, func(x, y step) bool {
		return x.name == y.name && (!x.keyed() || y.keyed() && x.key.RawEquals(y.key))
	})
}

// specificity is higher for the narrower of two patterns that cover one instance.
func (a address) specificity() int {
	score := len(a)
	for _, s := range a {
		if s.keyed() {
			score++
		}
	}
	return score
}

// block is the address without keys: the name of a block in the configuration.
func (a address) block() string {
	names := make([]string, len(a))
	for i, s := range a {
		names[i] = s.name
	}
	return strings.Join(names, ".")
}
