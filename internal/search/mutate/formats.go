package mutate

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"html"
	"maps"
	"slices"
	"strings"

	"github.com/fxamacker/cbor/v2"
)

// codec is the format of JSON or of CBOR. Each has a library that can decode one level of
// a value, and keep the members as Raw.
type codec[Raw ~[]byte] struct {
	marshal   func(any) ([]byte, error)
	unmarshal func([]byte, any) error
	valid     func([]byte) bool
	nullValue []byte
}

// maxDepth is how far into a reply fields are changed. Each level holds a copy of all that is
// below it, so what lies deeper is kept as one value.
const maxDepth = 64

func (c codec[Raw]) parse(body []byte) (*node, bool) { return c.parseAt(0, "", body), c.valid(body) }

func (c codec[Raw]) parseAt(depth int, name string, raw Raw) *node {
	var fields map[string]Raw
	var elements []Raw
	n := &node{name: name}
	switch {
	case depth < maxDepth && c.unmarshal(raw, &fields) == nil && fields != nil:
		n.kind = object
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			n.children = append(n.children, c.parseAt(depth+1, key, fields[key]))
		}
	case depth < maxDepth && c.unmarshal(raw, &elements) == nil && elements != nil:
		n.kind = list
		for _, element := range elements {
			n.children = append(n.children, c.parseAt(depth+1, "", element))
		}
	default:
		n.raw = raw
		_ = c.unmarshal(raw, &n.text) // Only a string has a text.
	}
	return n
}

func (c codec[Raw]) write(n *node) []byte {
	fields, elements := map[string]Raw{}, []Raw{}
	for _, child := range n.children {
		encoded := c.write(child)
		fields[child.name], elements = encoded, append(elements, encoded)
	}
	// What has been decoded can be encoded.
	encoded := n.raw
	switch n.kind {
	case object:
		encoded, _ = c.marshal(fields)
	case list:
		encoded, _ = c.marshal(elements)
	}
	return encoded
}

func (c codec[Raw]) text(value string) []byte {
	encoded, _ := c.marshal(value) // A string always marshals.
	return encoded
}

func (c codec[Raw]) null() []byte { return c.nullValue }

var (
	// These options are constant and valid.
	cborSorted, _ = cbor.EncOptions{Sort: cbor.SortCanonical}.EncMode()

	jsonFormat = codec[json.RawMessage]{
		marshal: json.Marshal, unmarshal: json.Unmarshal, valid: json.Valid, nullValue: []byte("null"),
	}
	cborFormat = codec[cbor.RawMessage]{
		marshal: cborSorted.Marshal, unmarshal: cbor.Unmarshal, nullValue: []byte{0xf6},
		valid: func(body []byte) bool { return cbor.Wellformed(body) == nil },
	}
)

type xmlFormat struct{}

// maxXMLDepth is the limit that the JSON and CBOR libraries have of their own.
const maxXMLDepth = 1000

func (xmlFormat) parse(body []byte) (*node, bool) {
	decoder := xml.NewDecoder(bytes.NewReader(body))
	top := &node{}
	open := []*node{top}
	for len(open) <= maxXMLDepth {
		start := decoder.InputOffset()
		token, err := decoder.Token()
		if err != nil {
			return nil, false
		}
		parent := open[len(open)-1]
		switch token := token.(type) {
		case xml.StartElement:
			tag := strings.TrimSuffix(strings.TrimSuffix(string(body[start:decoder.InputOffset()]), ">"), "/")
			child := &node{name: strings.Fields(tag[1:])[0], tag: tag + ">"}
			parent.children, open = append(parent.children, child), append(open, child)
		case xml.CharData:
			parent.text += string(token)
		case xml.EndElement:
			parent.classify()
			if open = open[:len(open)-1]; len(open) == 1 {
				return top.children[0], true
			}
		}
	}
	return nil, false
}

// classify gives a finished XML element its kind. XML does not mark lists, so an element
// is taken for one if its children repeat one name, or have a name that lists use.
func (n *node) classify() {
	if len(n.children) == 0 {
		n.raw = xmlFormat{}.text(n.text)
		return
	}
	n.kind, n.text = object, ""
	first := n.children[0].name
	sameName := !slices.ContainsFunc(n.children, func(child *node) bool { return child.name != first })
	if sameName && (len(n.children) > 1 || slices.Contains([]string{"member", "item", "entry"}, first) || n.name == first+"s") {
		n.kind = list
	}
}

func (f xmlFormat) write(n *node) []byte {
	out := append([]byte(n.tag), n.raw...)
	for _, child := range n.children {
		out = append(out, f.write(child)...)
	}
	return append(out, "</"+n.name+">"...)
}

func (xmlFormat) text(value string) []byte { return []byte(html.EscapeString(value)) }
func (xmlFormat) null() []byte             { return nil }
