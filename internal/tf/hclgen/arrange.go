package hclgen

import (
	"bytes"
	"slices"

	"github.com/hashicorp/hcl/v2/hclwrite"
)

// Order says which attributes a reader looks for at the top and at the bottom of a block.
type Order struct {
	First, Last []string
}

// Arrange copies a body in the order in which a person would write it: the First attributes, the
// other short ones, those that take several lines, the blocks, and the Last attributes.
func (o Order) Arrange(dst, src *hclwrite.Body) {
	attributes := src.Attributes()
	valueOf := func(name string) hclwrite.Tokens { return attributes[name].Expr().BuildTokens(nil) }
	var short, long, last []string
	for _, name := range slices.Concat(o.First, attributeNames([]*hclwrite.Body{src})) {
		switch {
		case attributes[name] == nil || slices.Contains(short, name):
		case slices.Contains(o.Last, name):
			last = append(last, name)
		case slices.Contains(o.First, name) || !isLong(valueOf(name)):
			short = append(short, name)
		default:
			long = append(long, name)
		}
	}
	for _, name := range short {
		dst.SetAttributeRaw(name, valueOf(name))
	}
	for _, name := range long {
		separate(dst)
		dst.SetAttributeRaw(name, valueOf(name))
	}
	for _, block := range src.Blocks() {
		o.Arrange(appendBlock(dst, block.Type(), block.Labels()...), block.Body())
	}
	for _, name := range last {
		separate(dst)
		dst.SetAttributeRaw(name, valueOf(name))
	}
}

// isLong reports whether an expression takes several lines.
func isLong(tokens hclwrite.Tokens) bool {
	return slices.ContainsFunc(tokens, func(t *hclwrite.Token) bool { return bytes.Contains(t.Bytes, []byte("\n")) })
}
