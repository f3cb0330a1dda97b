package hclgen

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers"
)

// minIdentifier is the length below which an equal ID is likely to be chance.
const minIdentifier = 6

// Referent is a resource that configuration may refer to.
type Referent struct {
	// Address is as an expression in the same module spells it.
	Address string
	Type    string
	// Provider is the source address of its provider.
	Provider string
	Values   map[string]any
	Schema   *tfjson.SchemaBlock
}

// Referents finds the resource that a value identifies. The zero value is empty.
type Referents struct {
	byIdentifier map[string][]Referent
}

// Add lets values refer to a resource.
func (r *Referents) Add(referent Referent) {
	if r.byIdentifier == nil {
		r.byIdentifier = map[string][]Referent{}
	}
	for _, value := range lo.Uniq(lo.Map(referent.identifiers("id"), func(name string, _ int) string { return referent.Text(name) })) {
		if value != "" && referent.Schema != nil {
			r.byIdentifier[value] = append(r.byIdentifier[value], referent)
		}
	}
}

// Find gives the one other resource whose ID or global ID is the value of an argument,
// and the expression that refers to it.
//
// An identifier that the cloud generated counts in any argument. One that a person
// chose, such as a name, may be equal by chance. It counts only in an argument
// that is named after the type, as "role" is after a type that ends in "_role".
func (r *Referents) Find(from Referent, argument, value string) (address, expression string) {
	var generated, named []Referent
	for _, other := range r.byIdentifier[value] {
		switch chosen := other.chosen(value); {
		case !chosen && len(value) >= minIdentifier:
			generated = append(generated, other)
		case chosen && (other.namedBy(argument) || other.isOwnName(argument, value)):
			named = append(named, other)
		}
	}
	if len(generated) == 0 {
		generated = named
	}
	// A policy or a version may carry the identifier of the object that it is part of.
	owners := slices.DeleteFunc(slices.Clone(generated), func(part Referent) bool {
		return slices.ContainsFunc(generated, func(whole Referent) bool { return strings.HasPrefix(part.Type, whole.Type+"_") })
	})
	if len(owners) != 1 || owners[0].Address == from.Address {
		return "", ""
	}
	found, attributes := owners[0], owners[0].identifiers("name", "id")
	attribute := attributes[slices.IndexFunc(attributes, func(name string) bool { return found.Text(name) == value })]
	return found.Address, found.Address + "." + attribute
}

// FindInPattern is Find for a global ID that is followed by a wildcard, as in a policy's
// "ARN/*", and for a generated ID that ends a path. The expression is a template.
func (r *Referents) FindInPattern(from Referent, value string) (address, expression string) {
	if start := strings.LastIndex(value, "/") + 1; start > 0 && !slices.Contains(from.Identifiers(), value) {
		if address, expression = r.Find(from, "", value[start:]); address != "" {
			before := hclwrite.TokensForValue(cty.StringVal(value[:start])).Bytes()
			return address, string(before[:len(before)-1]) + "${" + expression + `}"`
		}
	}
	for end := strings.Index(value, "*"); end > 0; {
		if end = strings.LastIndexAny(value[:end], "/:"); end <= 0 {
			break
		}
		isGlobalID := func(other Referent) bool {
			return slices.ContainsFunc(other.identifiers(), func(name string) bool { return other.Text(name) == value[:end] })
		}
		if !slices.ContainsFunc(r.byIdentifier[value[:end]], isGlobalID) {
			continue
		}
		if address, expression = r.Find(from, "", value[:end]); address != "" {
			rest := hclwrite.TokensForValue(cty.StringVal(value[end:])).Bytes()
			return address, `"${` + expression + `}` + string(rest[1:])
		}
	}
	return "", ""
}

// Identifiers lists the values for which IsIdentifiedBy can be true.
func (r Referent) Identifiers() []string {
	return lo.Compact(lo.Uniq(lo.Map(r.identifiers("name", "id"), func(name string, _ int) string { return r.Text(name) })))
}

// IsIdentifiedBy reports whether the value of another resource's argument points at this one.
func (r Referent) IsIdentifiedBy(argument, value string) bool {
	if !slices.Contains(r.Identifiers(), value) {
		return false
	}
	if r.chosen(value) {
		return r.namedBy(argument)
	}
	return len(value) >= minIdentifier
}

// identifiers lists the attributes that hold a global ID, such as an ARN, and then some others.
func (r Referent) identifiers(others ...string) []string {
	return slices.Concat(providers.For(r.Provider).GlobalIDs, others)
}

// Text is the value of a string attribute, or "".
func (r Referent) Text(attribute string) string {
	text, _ := r.Values[attribute].(string)
	return text
}

// chosen reports whether the identifier repeats one of the resource's arguments.
func (r Referent) chosen(identifier string) bool {
	for name, attribute := range r.Schema.Attributes {
		// Older SDKs let id and arn be set, to no effect.
		settable := attribute.Required || attribute.Optional && !slices.Contains(r.identifiers("id"), name)
		if settable && r.Text(name) == identifier {
			return true
		}
	}
	return false
}

// namedBy reports whether the argument's name holds the last word of the resource's type.
func (r Referent) namedBy(argument string) bool {
	noun := r.Type[strings.LastIndex(r.Type, "_")+1:]
	return slices.ContainsFunc(strings.Split(argument, "_"), func(word string) bool { return word == noun || word == noun+"s" })
}

// isOwnName reports whether the resource keeps its name in an argument of the same name, as a type that
// ends in "_key_pair" does in "key_name".
func (r Referent) isOwnName(argument, value string) bool {
	noun, isName := strings.CutSuffix(argument, "_name")
	return isName && r.Text(argument) == value && strings.Contains(r.Type, "_"+noun+"_")
}

// Source gives tokens that write an expression as it is.
func Source(expression string) hclwrite.Tokens {
	return hclwrite.Tokens{token(hclsyntax.TokenIdent, expression)}
}

// Key writes the key of an object's member.
func Key(key string) string { return string(member(key, nil).Name.Bytes()) }
