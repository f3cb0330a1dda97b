package mutate

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/internal/record/traffic"
)

type nodeKind int

const (
	scalar nodeKind = iota
	object
	list
)

// node is a value in a body of any format.
type node struct {
	// name is the key in the enclosing object. In XML every node has one.
	name     string
	kind     nodeKind
	children []*node
	// raw is a scalar as it was encoded, so that numbers and time stamps keep their form.
	raw []byte
	// text is the value of a string.
	text string
	// tag is an XML element's start tag, with its attributes.
	tag string
}

// format reads and writes one kind of body.
type format interface {
	parse(body []byte) (*node, bool)
	write(root *node) []byte
	// text and null encode a scalar. null is nil in a format that has none.
	text(value string) []byte
	null() []byte
}

// document is a parsed body.
type document struct {
	format format
	root   *node
}

// parse returns nil for a body in a format that is not known.
func parse(reply traffic.Reply) *document {
	unpacked, err := traffic.Gunzip(reply.Body)
	if err != nil {
		return parseUnpacked(reply.Body, reply.CBOR)
	}
	inner := parseUnpacked(unpacked, reply.CBOR)
	if inner != nil {
		inner.format = gzipFormat{inner.format}
	}
	return inner
}

func parseUnpacked(body []byte, isCBOR bool) *document {
	var f format = jsonFormat
	if isCBOR {
		f = cborFormat
	} else if body = bytes.TrimPrefix(body, []byte("\uFEFF")); bytes.HasPrefix(bytes.TrimSpace(body), []byte("<")) {
		f = xmlFormat{}
	}
	// An XML document has a structure even if its root is empty.
	if root, ok := f.parse(body); ok && (root.kind != scalar || root.tag != "") {
		return &document{f, root}
	}
	return nil
}

type gzipFormat struct{ format }

func (g gzipFormat) write(root *node) []byte { return traffic.Gzip(g.format.write(root)) }

// path leads from the root to a node. It stands for all elements of a list at once,
// since a provider reads each with the same code.
type path []string

// anyElement is the step into a list. No key of an object is written like it.
const anyElement = "\x00"

// step is the step from n to one of its children.
func (n *node) step(child *node) string {
	if n.kind == list {
		return anyElement
	}
	return child.name
}

func (p path) String() string {
	var text strings.Builder
	for _, step := range p {
		switch {
		case step == anyElement:
			text.WriteString("[*]")
		case step == "" || strings.ContainsAny(step, `.[]" `):
			text.WriteString("[" + strconv.Quote(step) + "]")
		default:
			text.WriteString("." + step)
		}
	}
	return strings.TrimPrefix(text.String(), ".")
}

func (p path) startsWith(prefix path) bool {
	return len(p) >= len(prefix) && slices.Equal(p[:len(prefix)], prefix)
}

// walk visits n and all nodes below it.
func (n *node) walk(at path, visit func(path, *node)) {
	visit(at, n)
	for _, child := range n.children {
		child.walk(append(slices.Clip(at), n.step(child)), visit)
	}
}

// edit returns a tree in which change has replaced each node at a path. A nil from
// change leaves the node out. n itself is not changed.
func (n *node) edit(at path, change func(node) *node) *node {
	if len(at) == 0 {
		return change(*n)
	}
	edited := *n
	edited.children = nil
	for _, child := range n.children {
		if n.step(child) == at[0] {
			child = child.edit(at[1:], change)
		}
		if child != nil {
			edited.children = append(edited.children, child)
		}
	}
	return &edited
}
