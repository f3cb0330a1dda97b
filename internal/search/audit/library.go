package audit

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/coverage"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/importid"
)

// maxSeedBlocks keeps an example of a whole network out of every variant.
const maxSeedBlocks = 12

// library holds all that is known of a provider before anything runs.
type library struct {
	schema   *tfjson.ProviderSchema
	examples *Examples
	given    Values
	// byType has the blocks of all examples, and byArgument those that set an argument of some name.
	byType, byArgument map[string][]sample
	// tests has, by type, functions that give the blocks of the tests that declare it.
	tests map[string][]func() []sample
}

// sample is a block, with the example that it is from.
type sample struct {
	*block
	example seed
	page    string
}

// subject gives a copy of the block, as the resource that a seed is about.
func (s sample) subject() *block {
	b := s.clone()
	b.name = subjectName
	return b
}

func newLibrary(schema *tfjson.ProviderSchema, examples *Examples, given Values) *library {
	l := &library{
		schema: schema, examples: examples, given: given,
		byType: map[string][]sample{}, byArgument: map[string][]sample{},
	}
	l.indexTests()
	for _, example := range examples.All {
		for _, s := range l.samplesOf(example) {
			l.byType[s.kind+s.typ] = append(l.byType[s.kind+s.typ], s)
			for name := range s.arguments {
				if s.kind == "resource" {
					l.byArgument[name] = append(l.byArgument[name], s)
				}
			}
		}
	}
	return l
}

func (l *library) samplesOf(example Example) (all []sample) {
	blocks := readExample(example, l.schema)
	linkByName(blocks)
	for _, b := range blocks {
		all = append(all, sample{b, blocks, example.Page})
	}
	return all
}

// importForms gives the forms of a type's import ID that its documentation shows.
func (l *library) importForms(typ importid.Type) []importid.Form {
	example := map[string]string{}
	for _, s := range l.byType["resource"+typ.Name] {
		for _, name := range slices.Sorted(maps.Keys(s.arguments)) {
			if value, err := strconv.Unquote(s.arguments[name]); err == nil && value != "" && isAbout(s.page, typ.Name) {
				example[value] = name
			}
		}
	}
	return typ.FromDocs(l.examples.imports[typ.Name]+l.examples.imports[withoutPrefix(typ.Name)], example)
}

func (l *library) schemaOf(b *block) *tfjson.SchemaBlock { return schemaOf(l.schema, b.kind, b.typ) }

var plainName = regexp.MustCompile(`^"[\w][\w./-]*\w"$`)

// namesObject reports whether an argument looks as if it gave an object its name.
func namesObject(typ, name string) bool {
	stem, qualified := strings.CutSuffix(name, "_name")
	return slices.Contains([]string{"name", "path", "identifier"}, name) || strings.HasSuffix(typ, "_"+name) && name != "type" ||
		(qualified || strings.HasSuffix(name, "_identifier")) && strings.Contains(typ+"_", "_"+strings.TrimSuffix(stem, "_identifier")+"_")
}

// linkByName turns a name that an example spells twice into a reference, which
// stays right when the name is made unique.
func linkByName(blocks []*block) {
	for i, named := range blocks {
		for key, name := range named.arguments {
			if named.kind != "resource" || key != "name" && key != "path" || !plainName.MatchString(name) {
				continue
			}
			to := named.address() + addressMark + "." + key
			needed := append(seed{named}, blocks...).pruned()
			for _, b := range blocks[i+1:] {
				if slices.Contains(needed, b) {
					// The name may be spelt out just because a reference would make a cycle.
					continue
				}
				for argument, text := range b.arguments {
					if rest, below := strings.CutPrefix(text, strings.TrimSuffix(name, `"`)+"/"); below {
						b.arguments[argument] = `"${` + to + `}/` + rest
					} else if text == name && argument != "type" && !namesObject(b.typ, argument) {
						b.arguments[argument] = to
					}
				}
			}
		}
	}
}

// closure gives a copy of a block and of all that it refers to. What its example leaves
// out comes from another example, or from the schema.
func (l *library) closure(first *block, examples ...seed) seed {
	s := seed{first.clone()}
	for i := 0; i < len(s) && len(s) <= maxSeedBlocks; i++ {
		l.complete(s[i], s[i].typ, "", l.schemaOf(s[i]))
		for _, addr := range references(s[i].text()) {
			if s.find(addr) != nil {
				continue
			}
			if own := slices.Concat(examples...).find(addr); own != nil {
				s = append(s, own.clone())
				continue
			}
			rest, isData := strings.CutPrefix(addr, "data.")
			typ, name, _ := strings.Cut(rest, ".")
			b := newBlock(map[bool]string{false: "resource", true: "data"}[isData], typ, name)
			if others := l.byType[b.kind+typ]; len(others) > 0 {
				other := slices.MaxFunc(others, func(x, y sample) int { return fit(x, name, first.typ) - fit(y, name, first.typ) })
				b, examples = other.clone(), append(examples, other.example)
				b.name = name
			}
			s = append(s, b)
		}
	}
	// The engine's error for a cycle has no file, so it would fail every variant of a run.
	if len(s) > maxSeedBlocks || s.hasCycle() {
		return nil
	}
	return s
}

// fit is higher for a sample that is more likely to be the block that an example of a type leaves out.
func fit(s sample, name, typ string) int {
	score := 2 * commonPrefixWords(withoutPrefix(typ), s.page)
	if s.name == name {
		score += 3
	}
	return score
}

// commonPrefixWords counts the words with which two names begin alike.
func commonPrefixWords(a, b string) (n int) {
	x, y := strings.Split(a, "_"), strings.Split(b, "_")
	for n < min(len(x), len(y)) && x[n] == y[n] {
		n++
	}
	return n
}

// complete gives a block what its schema requires, and an address wherever leaving one
// out may mean a port of this machine.
func (l *library) complete(b *block, typ, path string, schema *tfjson.SchemaBlock) {
	for _, member := range coverage.Members(schema, path) {
		if !b.has(member.Name()) && (member.Required || isText(member) && defaultsToAddress.MatchString(member.Name())) {
			if values := l.values(typ, member); len(values) > 0 {
				values[0].path = member.Name()
				b.set(values[0])
			}
		}
		for _, nested := range b.blocks {
			if nested.typ == member.Name() && member.Block != nil {
				l.complete(nested, typ, member.Path, member.Block.Block)
			}
		}
	}
}

func isText(a coverage.Argument) bool {
	if a.Attribute == nil || a.Attribute.AttributeType == cty.NilType {
		return false
	}
	t := a.Attribute.AttributeType
	return t == cty.String || t.IsCollectionType() && t.ElementType() == cty.String
}

// maxSamples bounds the examples of one type that are tried as seeds.
const maxSamples = 4

// seeds lists ways to make a resource of a type, the most promising first.
func (l *library) seeds(typ string) (all []seed) {
	samples := slices.Clone(l.byType["resource"+typ])
	elsewhere := func(s sample) int { return map[bool]int{false: 1}[s.page == "" || isAbout(s.page, typ)] }
	slices.SortStableFunc(samples, func(a, b sample) int { return cmp.Compare(elsewhere(a), elsewhere(b)) })
	samples = append(samples[:min(len(samples), maxSamples)], sample{block: newBlock("resource", typ, subjectName)})
	var asWritten []seed
	for _, s := range samples {
		own := l.closure(s.subject(), s.example)
		if own == nil {
			continue
		}
		all = append(all, l.unique(l.stripped(own)), l.unique(own))
		if borrowed := l.borrow(own); borrowed != nil {
			all = append(all, l.unique(l.stripped(borrowed)), l.unique(borrowed))
		}
		whole := l.withEarlier(s)
		if whole == nil {
			whole = own
		}
		asWritten = append(asWritten, l.unique(whole), whole)
	}
	return append(all, asWritten...)
}

// withEarlier gives a sample with the resources that come earlier in its example, which may be
// needed though nothing refers to them. It is nil if that adds none.
func (l *library) withEarlier(s sample) seed {
	subject := s.subject()
	own := l.closure(subject, s.example)
	var earlier []string
	for _, b := range s.example[:max(slices.Index(s.example, s.block), 0)] {
		if b.kind == "resource" && b.typ != s.typ && own.find(b.address()) == nil {
			earlier = append(earlier, b.address()+addressMark)
		}
	}
	if len(earlier) == 0 {
		return nil
	}
	for _, addr := range references(subject.arguments["depends_on"]) {
		earlier = append(earlier, addr+addressMark)
	}
	subject.arguments["depends_on"] = "[" + strings.Join(earlier, ", ") + "]"
	return l.closure(subject, s.example)
}

// borrow makes an argument refer to a resource where the examples of a kindred type do.
func (l *library) borrow(s seed) seed {
	subject, examples := s[0].clone(), []seed{s[1:]}
	for _, member := range coverage.Members(l.schemaOf(subject), "") {
		name := member.Name()
		if len(references(subject.arguments[name])) > 0 || !isText(member) || name == "name" || name == "type" {
			continue
		}
		// An optional argument that the example does without needs a closer relative.
		best, closest := sample{}, map[bool]int{false: 2, true: 1}[subject.has(name)]
		for _, other := range l.byArgument[name] {
			text := other.arguments[name]
			if n := commonPrefixWords(other.typ, subject.typ); n > closest && onlyReference.MatchString(text) && !strings.Contains(text, subject.typ+".") &&
				(other.typ != subject.typ || subject.has(name)) {
				best, closest = other, n
			}
		}
		if best.block != nil {
			subject.arguments[name], examples = best.arguments[name], append(examples, best.example)
		}
	}
	if len(examples) == 1 {
		return nil
	}
	subject.source = ""
	return l.closure(subject, examples...)
}

// optional lists the settings of a seed's block that it might do without: not names,
// references or addresses.
func (l *library) optional(b *block) (paths []string) {
	for _, a := range coverage.Arguments(l.schemaOf(b)) {
		if s, has := b.get(a.Path); has && !a.Required && !namesObject(b.typ, a.Path) && !isAddress(a.Name()) && len(references(s.String())) == 0 {
			paths = append(paths, a.Path)
		}
	}
	return paths
}

func (l *library) stripped(s seed) seed {
	s = s.clone()
	for _, b := range s {
		if b.kind != "resource" {
			continue
		}
		for _, path := range l.optional(b) {
			b.set(setting{path: path})
			s[0].source = ""
		}
	}
	return s
}

// unique marks the names of a seed's objects, and names those that would take a default.
func (l *library) unique(s seed) seed {
	s = s.clone()
	for _, b := range s {
		unset, named := "", b.kind != "resource"
		for _, member := range coverage.Members(l.schemaOf(b), "") {
			name := member.Name()
			switch text := b.arguments[name]; {
			case b.kind != "resource" || !namesObject(b.typ, name) || member.Attribute == nil || member.Attribute.AttributeType != cty.String:
			case text == "" && (unset == "" || name == "path"):
				unset = name
			case plainName.MatchString(text) && !strings.Contains(text, nameMark):
				// An ending such as ".com" or ".fifo" has a meaning.
				at := strings.IndexAny(text[1:], `."`) + 1
				b.arguments[name], named = text[:at]+nameMark+text[at:], named || name == "name" || name == "path"
			case text != "":
				named = named || name == "name" || name == "path"
			}
		}
		if unset != "" && !named {
			b.arguments[unset] = quote(subjectName + nameMark + strings.ToLower(strings.NewReplacer("_", "", "-", "").Replace(strings.TrimPrefix(b.name, subjectName))))
		}
	}
	return s
}
