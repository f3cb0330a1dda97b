package audit

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/internal/search/checkout"
)

// Two marks in the text of a seed let many copies of it share a run.
const (
	// addressMark follows the name of a block, where it is declared and referred to.
	addressMark = "__ADDRESS__"
	// nameMark is in the names of objects, which must be unique.
	nameMark = checkout.Random
)

// subjectName is the name of the resource that a seed is about.
const subjectName = "audit"

// block is a resource, a data source or a nested block.
type block struct {
	// kind is "resource", "data", or empty for a nested block, whose name is in typ.
	kind, typ, name string
	// arguments are the texts of expressions.
	arguments map[string]string
	blocks    []*block
	// source is the file of a resource that is still as somebody wrote it.
	source string
}

func newBlock(kind, typ, name string) *block {
	return &block{kind: kind, typ: typ, name: name, arguments: map[string]string{}}
}

func (b *block) address() string { return strings.TrimPrefix(b.kind+"."+b.typ+"."+b.name, "resource.") }

func (b *block) clone() *block {
	copied := *b
	copied.arguments, copied.blocks = maps.Clone(b.arguments), nil
	for _, nested := range b.blocks {
		copied.blocks = append(copied.blocks, nested.clone())
	}
	return &copied
}

// child gives the first nested block at a path, or nil. The empty path is b itself.
func (b *block) child(path string) *block {
	if path == "" {
		return b
	}
	name, rest, _ := strings.Cut(path, ".")
	if i := slices.IndexFunc(b.blocks, func(nested *block) bool { return nested.typ == name }); i >= 0 {
		return b.blocks[i].child(rest)
	}
	return nil
}

func cutLast(path string) (parent, name string) {
	dot := strings.LastIndex(path, ".")
	return path[:max(dot, 0)], path[dot+1:]
}

// get gives the setting at a path, and whether there is one.
func (b *block) get(path string) (setting, bool) {
	parent, name := cutLast(path)
	in := b.child(parent)
	if in == nil {
		return setting{path: path}, false
	}
	s := setting{path: path, text: in.arguments[name], block: in.child(name)}
	return s, s.text != "" || s.block != nil
}

func (b *block) isEmpty() bool { return len(b.arguments)+len(b.blocks) == 0 }

func (b *block) has(path string) bool {
	_, has := b.get(path)
	return has
}

// setting is the value of an argument or a nested block. With neither, it unsets the path.
type setting struct {
	path, text string
	block      *block
}

// set does nothing if the block around the setting is not there.
func (b *block) set(s setting) {
	parent, name := cutLast(s.path)
	in := b.child(parent)
	if in == nil {
		return
	}
	delete(in.arguments, name)
	in.blocks = slices.DeleteFunc(in.blocks, func(nested *block) bool { return nested.typ == name })
	if s.text != "" {
		in.arguments[name] = s.text
	} else if s.block != nil {
		in.blocks = append(in.blocks, s.block.clone())
	}
}

func (s setting) String() string {
	if s.block == nil {
		return s.text
	}
	var p printer
	p.body(s.block, "", "")
	return "{\n" + p.String() + "}"
}

var reference = regexp.MustCompile(`((?:data\.)?[\w-]+\.[\w-]+)` + addressMark)

// references lists the addresses that the text of a seed refers to.
func references(text string) (addresses []string) {
	for _, match := range reference.FindAllStringSubmatch(text, -1) {
		addresses = append(addresses, match[1])
	}
	return addresses
}

func (b *block) text() string { return setting{block: b}.String() }

// seed is a resource to audit, followed by all that it refers to.
type seed []*block

func (s seed) clone() (copied seed) {
	for _, b := range s {
		copied = append(copied, b.clone())
	}
	return copied
}

func (s seed) find(addr string) *block {
	if i := slices.IndexFunc(s, func(b *block) bool { return b.address() == addr }); i >= 0 {
		return s[i]
	}
	return nil
}

// with gives the seed with other settings of one of its blocks, less what it then no longer needs.
func (s seed) with(addr string, settings ...setting) seed {
	all := s.clone()
	for _, change := range settings {
		all.find(addr).set(change)
		all[0].source = ""
	}
	return all.pruned()
}

func (s seed) pruned() seed {
	needed := seed{s[0]}
	for i := 0; i < len(needed); i++ {
		for _, addr := range references(needed[i].text()) {
			if b := s.find(addr); b != nil && needed.find(addr) == nil {
				needed = append(needed, b)
			}
		}
	}
	return needed
}

// hasCycle reports whether some block refers to itself, directly or through others.
func (s seed) hasCycle() bool {
	return slices.ContainsFunc(s, func(b *block) bool {
		return slices.ContainsFunc(append(seed{b}, s...).pruned(), func(needed *block) bool {
			return slices.Contains(references(needed.text()), b.address())
		})
	})
}

// printer writes blocks, and notes what each line belongs to.
type printer struct {
	strings.Builder
	lines []place
}

// place is a block of a seed, and the path of an argument in it or "".
type place struct{ block, path string }

func (p *printer) line(text string, at place) {
	p.WriteString(text + "\n")
	p.lines = append(p.lines, slices.Repeat([]place{at}, strings.Count(text, "\n")+1)...)
}

func (p *printer) body(b *block, addr, prefix string) {
	for _, name := range slices.Sorted(maps.Keys(b.arguments)) {
		p.line(name+" = "+b.arguments[name], place{addr, prefix + name})
	}
	for _, nested := range b.blocks {
		at := place{addr, prefix + nested.typ}
		p.line(nested.typ+" {", at)
		p.body(nested, addr, at.path+".")
		p.line("}", at)
	}
}

func (s seed) print() *printer {
	p := &printer{}
	for i, b := range slices.Backward(s) {
		at := place{block: b.address()}
		p.line(b.kind+` "`+b.typ+`" "`+b.name+addressMark+`" {`, at)
		p.body(b, at.block, "")
		if p.line("}", at); i > 0 {
			p.line("", at)
		}
	}
	return p
}

func (s seed) text() string { return s.print().String() }
