package hclgen

import (
	"github.com/hashicorp/hcl/v2/hclwrite"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"
)

// Style says how values are written. The zero Style writes literals.
type Style struct {
	// JSONEncode writes a string that holds a JSON object or array as a call of
	// jsonencode, wherever the call gives a document of the same meaning.
	JSONEncode bool
	// ShortFirst writes the members of an object that fit on a line before the others.
	ShortFirst bool
	// Expression may put a reference or a variable in place of a value, or
	// return nil for the literal. It is asked about each attribute and then
	// about each string inside it, those under jsonencode too.
	Expression func(item Item, value cty.Value) hclwrite.Tokens
}

// Write appends the attributes and then the blocks to dst. The Bytes of dst's
// file are laid out as terraform fmt would.
func (b Body) Write(dst *hclwrite.Body, style Style) {
	style.writeNodes(dst, b.nodes)
}

func (s Style) writeNodes(dst *hclwrite.Body, nodes []node) {
	started := false
	for _, n := range present(nodes) {
		if !n.Block {
			dst.SetAttributeRaw(n.Name, s.attribute(n))
			started = true
			continue
		}
		for _, o := range n.objects {
			if started {
				dst.AppendNewline()
			}
			var labels []string
			if n.nesting == tfjson.SchemaNestingModeMap {
				labels = []string{o.label}
			}
			s.writeNodes(dst.AppendNewBlock(n.Name, labels).Body(), o.nodes)
			started = true
		}
	}
}

func (s Style) attribute(n node) hclwrite.Tokens {
	item := n.item()
	if tokens := s.expression(item, item.Value); tokens != nil {
		return tokens
	}
	if n.nesting == "" {
		return s.literal(item, item.Value)
	}
	var elements []hclwrite.Tokens
	var labelled []hclwrite.ObjectAttrTokens
	for _, o := range n.objects {
		tokens := s.nestedObject(o)
		elements, labelled = append(elements, tokens), append(labelled, member(o.label, tokens))
	}
	switch n.nesting {
	case tfjson.SchemaNestingModeList, tfjson.SchemaNestingModeSet:
		return Tuple(elements)
	case tfjson.SchemaNestingModeMap:
		return hclwrite.TokensForObject(labelled)
	default:
		return elements[0]
	}
}

func (s Style) nestedObject(o object) hclwrite.Tokens {
	if o.null {
		return hclwrite.TokensForIdentifier("null")
	}
	var members []hclwrite.ObjectAttrTokens
	for _, n := range present(o.nodes) {
		members = append(members, member(n.Name, s.attribute(n)))
	}
	return hclwrite.TokensForObject(members)
}

func (s Style) expression(item Item, value cty.Value) hclwrite.Tokens {
	if s.Expression == nil {
		return nil
	}
	return s.Expression(item, value)
}
