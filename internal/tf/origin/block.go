package origin

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/hcledit"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclread"
)

// Block is a block as one instance sees it. Its methods that return options list
// those in the root module first; an empty option means that nothing need change.
type Block struct {
	Syntax *hclsyntax.Block
	scope  *scope
	// path starts the names of its arguments, as in "rule[0].".
	path string
	// drop is set for a block that "dynamic" makes, and takes it out of for_each.
	drop func() []Option
}

// File is the file that holds the block.
func (b *Block) File() *hcledit.File { return b.scope.tracer.files[b.Syntax.TypeRange.Filename] }

// Owner says whose module the block is in.
func (b *Block) Owner() Owner { return b.scope.owner }

// Repeats reports whether the block has count or for_each.
func (b *Block) Repeats() bool {
	return b.Syntax.Body.Attributes["count"] != nil || b.Syntax.Body.Attributes["for_each"] != nil
}

// Value evaluates an argument. It is null if the argument is not written, and may be unknown.
func (b *Block) Value(name string) cty.Value {
	if argument := b.Syntax.Body.Attributes[name]; argument != nil {
		return b.scope.eval(argument.Expr)
	}
	return null
}

// Set lists the ways to give an argument a value.
func (b *Block) Set(name string, value cty.Value) []Option {
	g := goal{name: b.path + name, value: value}
	if argument := b.Syntax.Body.Attributes[name]; argument != nil {
		return ranked(b.scope.followMember(argument.Expr, g))
	}
	return []Option{b.scope.added(hcledit.InBlock(b.Syntax), name, g)}
}

// Unset lists the ways to leave a written argument without a value.
func (b *Block) Unset(name string) []Option {
	g, argument, removed := goal{name: b.path + name, value: null}, b.Syntax.Body.Attributes[name], b.Omit(name)
	if b.scope.constant(argument.Expr) {
		return removed
	}
	if b.scope.owner != InRoot || b.scope.byWorkspace(argument.Expr) {
		// Other callers, or other workspaces, may give it a value.
		return ranked(b.scope.follow(argument.Expr, g))
	}
	// An input that serves one instance of many is the smaller edit.
	if len(b.scope.bound) > 0 {
		return ranked(append(b.scope.follow(argument.Expr, g), removed...))
	}
	return removed
}

// Omit takes a written argument out of the block, whatever its expression is.
func (b *Block) Omit(name string) []Option {
	argument := b.Syntax.Body.Attributes[name]
	return []Option{b.scope.omitted(argument.SrcRange, argument.Expr, goal{name: b.path + name})}
}

// Ignore adds paths to the block's ignore_changes.
func (b *Block) Ignore(paths []string) []Option {
	list := strings.Join(paths, ", ")
	c := b.scope.change(addBlock, b.Syntax.Range(), goal{name: "ignore_changes", value: null})
	c.enclosure, c.Text = hcledit.InBlock(b.Syntax), "lifecycle {\n  ignore_changes = ["+list+"]\n}\n"
	if lifecycle, _ := b.Nested("lifecycle"); len(lifecycle) > 0 {
		c.action, c.enclosure, c.member, c.Text = addMember, hcledit.InBlock(lifecycle[0].Syntax), "ignore_changes", "["+list+"]"
		if written := lifecycle[0].Syntax.Body.Attributes["ignore_changes"]; written != nil {
			tuple, isList := written.Expr.(*hclsyntax.TupleConsExpr)
			if !isList {
				return nil
			}
			c.action, c.tuple, c.Text = addElement, tuple, list
		}
	}
	c.Ignores = paths
	return []Option{{c}}
}

// Rename gives an argument another name, and keeps its expression.
func (b *Block) Rename(name, to string) []Option {
	argument := b.Syntax.Body.Attributes[name]
	c := b.scope.change(renameMember, argument.NameRange, goal{name: b.path + name, value: null})
	c.Text, c.Overrides = to, true
	return []Option{{c}}
}

// Remove lists the ways to take a nested block out.
func (b *Block) Remove() []Option {
	if b.drop != nil {
		return ranked(b.drop())
	}
	if b.scope.owner != InRoot && hasReferences(b.Syntax.Body) || b.scope.bodyByWorkspace(b.Syntax.Body) {
		return nil
	}
	c := b.scope.change(removeMember, b.Syntax.Range(), goal{name: "the block " + b.path[:len(b.path)-1], value: null})
	c.Old, c.Overrides = b.arguments(), true
	return []Option{{c}}
}

func hasReferences(body *hclsyntax.Body) bool {
	return len(hclread.Nodes[*hclsyntax.ScopeTraversalExpr](body)) > 0
}

// arguments gives the values of the block's own arguments, as an object.
func (b *Block) arguments() cty.Value {
	value := func(_ *hclsyntax.Attribute, name string) cty.Value { return b.Value(name) }
	return cty.ObjectVal(lo.MapValues(b.Syntax.Body.Attributes, value))
}

// NestedTypes lists the types of the nested blocks.
func (b *Block) NestedTypes() []string {
	var names []string
	for _, syntax := range b.Syntax.Body.Blocks {
		if d, valid := readDynamic(syntax); valid && syntax.Type == "dynamic" {
			names = append(names, d.name)
		} else {
			names = append(names, syntax.Type)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Written lists the nested blocks of a type as the text has them. A dynamic block counts once,
// whatever its for_each is.
func (b *Block) Written(name string) []*Block {
	var blocks []*Block
	for _, syntax := range b.Syntax.Body.Blocks {
		if d, valid := readDynamic(syntax); valid && isDynamic(syntax, name) {
			unknown := binding{value: cty.DynamicVal, follow: func(goal) []Option { return nil }}
			blocks = append(blocks, &Block{Syntax: d.content, scope: b.scope.bind(d.iterator, unknown), path: b.path + name + "."})
		} else if syntax.Type == name {
			blocks = append(blocks, &Block{Syntax: syntax, scope: b.scope, path: b.path + name + "."})
		}
	}
	return blocks
}

// OmitNested takes out all nested blocks of a type, whatever they hold.
func (b *Block) OmitNested(name string) Option {
	var option Option
	for _, syntax := range b.Syntax.Body.Blocks {
		if syntax.Type == name || isDynamic(syntax, name) {
			c := b.scope.change(removeMember, syntax.Range(), goal{name: "the block " + b.path + name, value: null})
			c.Old, c.Overrides = cty.DynamicVal, true
			option = append(option, c)
		}
	}
	return option
}

// Nested lists the nested blocks of a type, with those that "dynamic" makes. It
// reports false if the for_each of one is not known.
func (b *Block) Nested(name string) (blocks []*Block, known bool) {
	add := func(syntax *hclsyntax.Block, s *scope, drop func() []Option) {
		blocks = append(blocks, &Block{Syntax: syntax, scope: s, drop: drop, path: b.path + name + "[" + strconv.Itoa(len(blocks)) + "]."})
	}
	for _, syntax := range b.Syntax.Body.Blocks {
		if syntax.Type == name {
			add(syntax, b.scope, nil)
		}
		if !isDynamic(syntax, name) {
			continue
		}
		d, valid := readDynamic(syntax)
		if !valid {
			return nil, false
		}
		collection := b.scope.eval(d.forEach)
		if !isMapping(collection) && !isSequence(collection) {
			return nil, false
		}
		for key := range collection.Elements() {
			add(d.content, b.scope.bind(d.iterator, pair(key, b.scope.element(d.forEach, key))), func() []Option {
				return b.scope.follow(d.forEach, goal{operation: drop, path: []cty.Value{key}, value: null, name: b.path + name})
			})
		}
	}
	return blocks, true
}

// Add lists the ways to add a nested block. The object has its arguments, and a list
// of objects for each type of nested block. The text is the same as configuration.
func (b *Block) Add(name string, object cty.Value, text string) []Option {
	var options []Option
	for _, syntax := range b.Syntax.Body.Blocks {
		if d, valid := readDynamic(syntax); valid && isDynamic(syntax, name) {
			options = append(options, b.addDynamic(d, object)...)
		}
	}
	c := b.scope.change(addBlock, b.Syntax.Range(), goal{name: "a block " + b.path + name, value: object})
	c.enclosure, c.Text = hcledit.InBlock(b.Syntax), text
	return ranked(append(options, Option{c}))
}
