// Package depgraph says which blocks a resource depends on, through locals, variables,
// outputs, module calls and provider blocks. As in the engines, a reference to one
// instance is a dependency on its whole block.
package depgraph

import (
	"maps"
	"slices"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
)

// Graph holds the references of a root module and of the modules that it calls.
type Graph struct {
	edges map[node][]node
	// blocks has the address of each resource, data and ephemeral block.
	blocks map[node]string
	// written has the references that are not resolved yet, each a list of names.
	written map[node][][]string
	outputs map[string][]node
	// arguments holds each argument and nested block that is written.
	arguments map[node]bool
	// ignored holds the arguments in ignore_changes, or "all".
	ignored map[node]bool
	shows   Shown
	// expressions is nil unless the graph is from WithExpressions.
	expressions *expressions
}

// Shown says which of a block's arguments the source of a graph shows.
type Shown int

// A configuration shows all, the JSON form of a plan leaves out dynamic blocks, and a saved plan shows none.
const (
	ShowsNone Shown = iota
	ShowsStaticBlocks
	ShowsAll
)

// Sets reports whether the block of an address is seen to have a top-level argument or nested block.
func (g *Graph) Sets(addr, argument string) (bool, Shown) {
	module, name := address.Split(addr)
	return g.arguments[node{module, name, argument}], g.shows
}

// Ignores reports whether the block of an address is seen to have an argument in ignore_changes.
func (g *Graph) Ignores(addr, argument string) bool {
	module, name := address.Split(addr)
	return g.ignored[node{module, name, argument}] || g.ignored[node{module, name, "all"}]
}

// node is a definition such as "local.name" or "aws_vpc.main", or one of its arguments.
type node struct{ module, name, argument string }

// The names of the two nodes that each module has besides its definitions.
const (
	// callName depends on what the module's call needs before it can be expanded.
	callName = "(call)"
	// contentsName depends on all the blocks in the module and below it.
	contentsName = "(contents)"
)

// TriggersArgument stands for the references of replace_triggered_by.
const TriggersArgument = "lifecycle"

func newGraph() *Graph {
	return &Graph{
		edges: map[node][]node{}, blocks: map[node]string{}, written: map[node][][]string{}, outputs: map[string][]node{},
		arguments: map[node]bool{}, ignored: map[node]bool{},
	}
}

func (g *Graph) link(from node, to ...node) { g.edges[from] = append(g.edges[from], to...) }

func (g *Graph) addModule(module string) {
	if module == "" {
		return
	}
	parent, call := caller(module)
	g.link(node{module: module, name: callName}, node{module: parent, name: callName},
		node{parent, call, "count"}, node{parent, call, "for_each"}, node{parent, call, "depends_on"})
	g.link(node{module: parent, name: contentsName}, node{module: module, name: contentsName})
}

func (g *Graph) addBlock(module, name string) node {
	block := node{module: module, name: name}
	if g.blocks[block] == "" {
		g.blocks[block] = address.Join(module, name)
		g.link(block, node{module: module, name: callName})
		g.link(node{module: module, name: contentsName}, block)
	}
	return block
}

func (g *Graph) addOutput(module, name string) node {
	output := node{module: module, name: "output." + name}
	g.outputs[module] = append(g.outputs[module], output)
	return output
}

// addArgument notes what an argument of a definition refers to.
func (g *Graph) addArgument(of node, name string, references [][]string) {
	argument := node{of.module, of.name, name}
	g.arguments[argument] = true
	for _, names := range references {
		// Only ignore_changes has references that are a single name.
		if name == TriggersArgument && len(names) == 1 {
			g.ignored[node{of.module, of.name, names[0]}] = true
		}
	}
	if len(references) == 0 {
		return
	}
	g.link(of, argument)
	g.written[argument] = append(g.written[argument], references...)
}

// resolve turns references into edges, once all definitions are known.
func (g *Graph) resolve() *Graph {
	for from, references := range g.written {
		for _, names := range references {
			if len(names) > 1 {
				g.link(from, g.targets(from, names)...)
			}
		}
	}
	g.written = nil
	return g
}

func (g *Graph) targets(from node, names []string) []node {
	switch names[0] {
	case "each":
		return []node{{from.module, from.name, "for_each"}}
	case "local":
		return []node{{from.module, "locals", names[1]}}
	case "var":
		if from.module == "" {
			return nil
		}
		parent, call := caller(from.module)
		return []node{{parent, call, names[1]}}
	case "module":
		module := child(from.module, names[1])
		if from.argument == "depends_on" {
			return []node{{module: module, name: contentsName}}
		}
		if len(names) > 2 && slices.Contains(g.outputs[module], node{module: module, name: "output." + names[2]}) {
			return []node{{module: module, name: "output." + names[2]}}
		}
		return g.outputs[module]
	case "data", "ephemeral":
		return []node{{module: from.module, name: strings.Join(names[:min(len(names), 3)], ".")}}
	}
	return []node{{module: from.module, name: names[0] + "." + names[1]}}
}

// caller gives the module that calls another, and the name of the call there.
func caller(module string) (parent, call string) {
	dot := strings.LastIndex(module, ".")
	return module[:max(dot, 0)], "module." + module[dot+1:]
}

func child(module, call string) string { return strings.TrimPrefix(module+"."+call, ".") }

// Search finds the nearest blocks of some sort. It remembers its answers, so that
// asking of every resource costs one walk of the graph. It is not safe for concurrent use.
type Search struct {
	graph  *Graph
	wanted func(block string) bool
	found  map[node][]string
}

// Search returns a search that ends each path at the first wanted block.
func (g *Graph) Search(wanted func(block string) bool) *Search {
	return &Search{graph: g, wanted: wanted, found: map[node][]string{}}
}

// From lists, in order, the wanted blocks that the block of an address depends on.
func (s *Search) From(addr string) []string { return s.FromArgument(addr, "") }

// FromArgument is From for one top-level argument or nested block.
func (s *Search) FromArgument(addr, argument string) []string {
	module, name := address.Split(addr)
	return s.visit(node{module, name, argument})
}

func (s *Search) visit(from node) []string {
	if found, visited := s.found[from]; visited {
		return found
	}
	s.found[from] = nil // This ends a cycle, which the engine reports.
	found := map[string]bool{}
	for _, to := range s.graph.edges[from] {
		if block := s.graph.blocks[to]; block != "" && s.wanted(block) {
			found[block] = true
			continue
		}
		for _, block := range s.visit(to) {
			found[block] = true
		}
	}
	s.found[from] = slices.Sorted(maps.Keys(found))
	return s.found[from]
}
