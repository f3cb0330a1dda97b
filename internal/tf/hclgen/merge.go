package hclgen

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2/hclwrite"
)

// Merge writes one body that serves several instances of a resource. What they share
// stays as it is. The rest is read from an object for each instance, which the
// expression each gives, such as "each.value". Merge returns those objects.
func Merge(dst *hclwrite.Body, instances []*hclwrite.Body, each string) []hclwrite.Tokens {
	m := &merger{each: each, members: make([][]hclwrite.ObjectAttrTokens, len(instances)), used: map[string]bool{}}
	m.merge(dst, instances, "")
	objects := make([]hclwrite.Tokens, len(instances))
	for i, members := range m.members {
		objects[i] = hclwrite.TokensForObject(members)
	}
	return objects
}

type merger struct {
	each    string
	members [][]hclwrite.ObjectAttrTokens
	used    map[string]bool
}

// vary gives each instance its own value, and returns the expression that reads it.
func (m *merger) vary(name string, values []hclwrite.Tokens) hclwrite.Tokens {
	for m.used[name] {
		name += "_"
	}
	m.used[name] = true
	for i, value := range values {
		m.members[i] = append(m.members[i], member(name, value))
	}
	return Source(m.each + "." + name)
}

func (m *merger) merge(dst *hclwrite.Body, bodies []*hclwrite.Body, prefix string) {
	for _, name := range attributeNames(bodies) {
		if slices.Contains(blockTypes(bodies), name) {
			continue // An instance has an empty list where others have blocks; see AsBlocks.
		}
		var values []hclwrite.Tokens
		for _, body := range bodies {
			values = append(values, valueOrNull(body, name))
		}
		if slices.ContainsFunc(values, func(v hclwrite.Tokens) bool { return !bytes.Equal(v.Bytes(), values[0].Bytes()) }) {
			dst.SetAttributeRaw(name, m.vary(prefix+name, values))
		} else {
			dst.SetAttributeRaw(name, values[0])
		}
	}
	for _, name := range blockTypes(bodies) {
		m.mergeBlocks(dst, bodies, name, prefix)
	}
}

// mergeBlocks pairs the blocks of one type by position, or makes them dynamic if their number differs.
func (m *merger) mergeBlocks(dst *hclwrite.Body, bodies []*hclwrite.Body, name, prefix string) {
	first := blocksOf(bodies[0], name)
	if slices.ContainsFunc(bodies, func(body *hclwrite.Body) bool { return len(blocksOf(body, name)) != len(first) }) {
		all := contentsOf(bodies, name)
		var lists []hclwrite.Tokens
		for _, body := range bodies {
			lists = append(lists, blocksAsList(body, name, all))
		}
		writeDynamic(dst, name, m.vary(prefix+name, lists), all)
		return
	}
	for i, block := range first {
		var paired []*hclwrite.Body
		for _, body := range bodies {
			paired = append(paired, blocksOf(body, name)[i].Body())
		}
		nested := prefix + name + "_"
		if len(first) > 1 {
			nested = fmt.Sprintf("%s%d_", nested, i+1)
		}
		m.merge(appendBlock(dst, name, block.Labels()...), paired, nested)
	}
}

// writeDynamic writes a dynamic block that can stand for any of the contents.
func writeDynamic(dst *hclwrite.Body, name string, list hclwrite.Tokens, contents []*hclwrite.Body) {
	dynamic := appendBlock(dst, "dynamic", name)
	dynamic.SetAttributeRaw("for_each", list)
	content := appendBlock(dynamic, "content")
	for _, attribute := range attributeNames(contents) {
		content.SetAttributeRaw(attribute, Source(name+".value."+attribute))
	}
	for _, nested := range blockTypes(contents) {
		writeDynamic(content, nested, Source(name+".value."+nested), contentsOf(contents, nested))
	}
}

// blocksAsList writes a body's blocks of one type as objects, each with all the names that the contents use.
func blocksAsList(body *hclwrite.Body, name string, contents []*hclwrite.Body) hclwrite.Tokens {
	var objects []hclwrite.Tokens
	for _, block := range blocksOf(body, name) {
		var members []hclwrite.ObjectAttrTokens
		for _, attribute := range attributeNames(contents) {
			members = append(members, member(attribute, valueOrNull(block.Body(), attribute)))
		}
		for _, nested := range blockTypes(contents) {
			members = append(members, member(nested, blocksAsList(block.Body(), nested, contentsOf(contents, nested))))
		}
		objects = append(objects, hclwrite.TokensForObject(members))
	}
	return Tuple(objects)
}

// appendBlock sets a block off from what comes before it by an empty line.
func appendBlock(dst *hclwrite.Body, name string, labels ...string) *hclwrite.Body {
	separate(dst)
	return dst.AppendNewBlock(name, labels).Body()
}

// separate ends a body with an empty line, unless it is empty or has one.
func separate(dst *hclwrite.Body) {
	tokens := dst.BuildTokens(nil)
	if end := tokens[max(0, len(tokens)-2):].Bytes(); len(end) > 0 && !bytes.HasSuffix(end, []byte("\n\n")) {
		dst.AppendNewline()
	}
}

func valueOrNull(body *hclwrite.Body, name string) hclwrite.Tokens {
	if attribute := body.GetAttribute(name); attribute != nil {
		return attribute.Expr().BuildTokens(nil)
	}
	return Source("null")
}

func attributeNames(bodies []*hclwrite.Body) (names []string) {
	for _, body := range bodies {
		names = slices.AppendSeq(names, maps.Keys(body.Attributes()))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func blockTypes(bodies []*hclwrite.Body) (names []string) {
	for _, body := range bodies {
		for _, block := range body.Blocks() {
			names = append(names, block.Type())
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func blocksOf(body *hclwrite.Body, name string) []*hclwrite.Block {
	return slices.DeleteFunc(body.Blocks(), func(block *hclwrite.Block) bool { return block.Type() != name })
}

func contentsOf(bodies []*hclwrite.Body, name string) (contents []*hclwrite.Body) {
	for _, body := range bodies {
		for _, block := range blocksOf(body, name) {
			contents = append(contents, block.Body())
		}
	}
	return contents
}
