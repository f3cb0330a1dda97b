package moves

import (
	"strings"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
)

// path is an address as names and keys in turn, such as module.m, ["a"], aws_vpc.this and "".
// A key is empty where there is none.
type path []string

func pathOf(addr string) (p path) {
	steps, _ := address.Parse(addr)
	for ; len(steps) >= 2; steps = steps[2:] {
		key := address.Parsed{{Key: steps[1].Key}}
		p = append(p, steps[0].Name+"."+steps[1].Name, key.String())
	}
	return p
}

func (p path) String() string {
	var text strings.Builder
	for i, part := range p {
		if i > 0 && i%2 == 0 {
			text.WriteString(".")
		}
		text.WriteString(part)
	}
	return text.String()
}

func (p path) module() string { return p[:len(p)-2].String() }

func (p path) local() string { return p[len(p)-2:].String() }

func (p path) name() string { return p[len(p)-2] }

func (p path) keys() string {
	return strings.Join(lo.Filter(p, func(_ string, i int) bool { return i%2 == 1 }), "")
}

// breakTies pairs the objects and creates that have equal values by what their addresses keep, as when
// two passwords go into a module under the names that they had. sure are the pairs that values decided.
func breakTies(ties []tie, sure []pair) (pairs []pair, left []tie) {
	if len(ties) == 0 {
		return nil, nil
	}
	type module struct {
		root *Root
		addr string
	}
	wentTo := map[module][]string{}
	for _, p := range sure {
		from := module{p.from.root, p.from.path.module()}
		wentTo[from] = lo.Union(wentTo[from], []string{p.to.root.Name + separator + p.to.path.module()})
	}
	withSiblings := func(object *instance) string {
		if modules := wentTo[module{object.root, object.path.module()}]; len(modules) == 1 {
			return modules[0] + separator + object.path.local()
		}
		return ""
	}
	whole := func(i *instance) string {
		return i.root.Name + separator + i.path.module() + separator + i.path.local()
	}
	nameAndKeys := func(i *instance) string { return i.path.name() + i.path.keys() }
	local := func(i *instance) string { return i.path.local() }
	keys := func(i *instance) string { return i.path.keys() }
	for _, t := range ties {
		for _, rule := range [][2]func(*instance) string{{withSiblings, whole}, {nameAndKeys, nameAndKeys}, {local, local}} {
			var found []pair
			found, t = t.pairBy(rule[0], rule[1])
			pairs = append(pairs, found...)
		}
		// Keys say little, so they count only if one whole block becomes another.
		if found, rest := t.pairBy(keys, keys); len(rest.from)+len(rest.to) == 0 && isOneBlock(t.from) && isOneBlock(t.to) {
			pairs = append(pairs, found...)
		} else if len(t.from) == 1 && len(t.to) == 1 {
			pairs = append(pairs, pair{t.from[0], t.to[0]})
		} else if len(t.from) > 0 && len(t.to) > 0 {
			left = append(left, t)
		}
	}
	return pairs, left
}

// pairBy pairs the objects and creates that alone have some text, which is not empty.
func (t tie) pairBy(ofObject, ofCreate func(*instance) string) (pairs []pair, rest tie) {
	objects, creates, paired := lo.GroupBy(t.from, ofObject), lo.GroupBy(t.to, ofCreate), map[*instance]bool{}
	for _, object := range t.from {
		if text := ofObject(object); text != "" && len(objects[text]) == 1 && len(creates[text]) == 1 {
			pairs, paired[object], paired[creates[text][0]] = append(pairs, pair{object, creates[text][0]}), true, true
		}
	}
	isPaired := func(i *instance, _ int) bool { return paired[i] }
	return pairs, tie{lo.Reject(t.from, isPaired), lo.Reject(t.to, isPaired)}
}

func isOneBlock(instances []*instance) bool {
	return lo.EveryBy(instances, func(i *instance) bool {
		return i.root == instances[0].root && address.Config(i.Address) == address.Config(instances[0].Address)
	})
}
