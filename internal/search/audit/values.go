package audit

import (
	"maps"
	"path"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/coverage"
)

// Values are a maintainer's own values, by a pattern for TYPE.PATH. An empty list
// keeps an argument from being varied.
type Values map[string][]cty.Value

// For gives the values for an argument. The longest pattern that matches wins.
func (v Values) For(typ, argument string) (values []cty.Value, found bool) {
	best := ""
	for _, pattern := range slices.Sorted(maps.Keys(v)) {
		if matched, _ := path.Match(pattern, typ+"."+argument); matched && len(pattern) > len(best) {
			best = pattern
		}
	}
	return v[best], best != ""
}

// values lists what to set an argument of a type to, the most promising first.
func (l *library) values(typ string, a coverage.Argument) (all []setting) {
	var own, others []string
	var blocks []setting
	for _, s := range slices.Concat(l.byType["resource"+typ], l.inTests(typ)) {
		if has, ok := s.get(a.Path); !ok || len(references(has.String())) > 0 {
			continue
		} else if has.block != nil {
			blocks = append(blocks, setting{path: a.Path, block: has.block.clone()})
		} else if !slices.Contains(own, has.text) {
			own = append(own, has.text)
		}
	}
	if a.Block != nil {
		return l.blockValues(typ, a, blocks)
	}
	kin := slices.Clone(l.byArgument[a.Name()])
	slices.SortStableFunc(kin, func(x, y sample) int { return commonPrefixWords(y.typ, typ) - commonPrefixWords(x.typ, typ) })
	for _, s := range kin {
		theirs, text := l.schemaOf(s.block).Attributes[a.Name()], s.arguments[a.Name()]
		if theirs != nil && typeOf(theirs).Equals(typeOf(a.Attribute)) && len(references(text)) == 0 && !slices.Contains(others, text) && len(others) < 2 {
			others = append(others, text)
		}
	}
	description := a.Attribute.Description + "\n" + l.examples.describe(typ, a.Name())
	given, _ := l.given.For(typ, a.Path)
	for _, value := range given {
		all = append(all, setting{path: a.Path, text: literal(value)})
	}
	// The sources take turns, so that the first few values are of different kinds.
	sources := [][]string{own, shaped(a, listedIn(description)), shaped(a, byKind(a.Name(), description, a.Attribute.Sensitive)), others}
	var texts []string
	for i := 0; slices.ContainsFunc(sources, func(source []string) bool { return i < len(source) }); i++ {
		for _, source := range sources {
			texts = append(texts, source[min(i, len(source)):min(i+1, len(source))]...)
		}
	}
	return distinct(append(all, settings(a, append(texts, l.plain(typ, a)...))...))
}

// maxExampleBlocks leaves some of an argument's tries for blocks with one setting.
const maxExampleBlocks = 2

// blockValues lists a nested block with only what it requires, then as examples have it, and then with
// one of its optional arguments at a time: many providers refuse an empty block.
func (l *library) blockValues(typ string, a coverage.Argument, examples []setting) []setting {
	if a.Block.NestingMode == tfjson.SchemaNestingModeMap {
		return nil
	}
	bare := setting{path: a.Path, block: newBlock("", a.Name(), "")}
	all := append([]setting{bare}, examples...)
	for _, s := range all {
		l.complete(s.block, typ, a.Path, a.Block.Block)
	}
	all = distinct(all)
	var filled []setting
	for _, member := range coverage.Members(a.Block.Block, a.Path) {
		given, isGiven := l.given.For(typ, member.Path)
		if bare.block.has(member.Name()) || isGiven && len(given) == 0 || len(filled) == maxRepeats ||
			member.Block != nil && strings.Count(a.Path, ".") > 0 {
			continue
		}
		// A block inside is of use only if it has a setting itself.
		values := slices.DeleteFunc(l.values(typ, member), func(s setting) bool { return s.block != nil && s.block.isEmpty() })
		if len(values) > 0 {
			b := bare.block.clone()
			b.set(setting{path: member.Name(), text: values[0].text, block: values[0].block})
			filled = append(filled, setting{path: a.Path, block: b})
		}
	}
	return distinct(slices.Insert(all, min(len(all), 1+maxExampleBlocks), filled...))
}

// settings confines texts that are not the maintainer's own.
func settings(a coverage.Argument, texts []string) (all []setting) {
	for _, text := range texts {
		if text = confine(a.Name(), text); text != "" {
			all = append(all, setting{path: a.Path, text: text})
		}
	}
	return all
}

func distinct(all []setting) []setting {
	return lo.UniqBy(all, setting.String)
}

// typeOf is the dynamic type for an attribute with nested attributes.
func typeOf(attribute *tfjson.SchemaAttribute) cty.Type {
	if attribute.AttributeType == cty.NilType {
		return cty.DynamicPseudoType
	}
	return attribute.AttributeType
}

// shaped gives those of some words that fit an attribute, each alone in its collection if it is one.
func shaped(a coverage.Argument, words []string) (texts []string) {
	if a.Attribute == nil {
		return nil
	}
	t := typeOf(a.Attribute)
	leaf := t
	if t.IsCollectionType() {
		leaf = t.ElementType()
	}
	for _, word := range words {
		value, err := convert.Convert(cty.StringVal(word), leaf)
		switch {
		case err != nil || !leaf.IsPrimitiveType() || t.IsMapType():
		case t.IsCollectionType():
			texts = append(texts, "["+literal(value)+"]")
		default:
			texts = append(texts, literal(value))
		}
	}
	return texts
}

// plain gives values from an attribute's type alone.
func (l *library) plain(typ string, a coverage.Argument) []string {
	nested := a.Attribute.AttributeNestedType
	if nested == nil {
		return ofType(a.Attribute.AttributeType, a.Attribute.Sensitive)
	}
	// The second value sets the optional members too.
	var texts []string
	for _, whole := range []bool{false, true} {
		var members []string
		for _, member := range coverage.Members(&tfjson.SchemaBlock{Attributes: nested.Attributes}, a.Path) {
			if !member.Required && !whole {
				continue
			} else if values := l.values(typ, member); len(values) > 0 {
				members = append(members, member.Name()+" = "+values[0].text+"\n")
			}
		}
		text := "{\n" + strings.Join(members, "") + "}"
		switch nested.NestingMode {
		case tfjson.SchemaNestingModeList, tfjson.SchemaNestingModeSet:
			text = "[" + text + "]"
		case tfjson.SchemaNestingModeMap:
			text = "{ audit = " + text + " }"
		}
		texts = append(texts, text)
	}
	return texts
}

func ofType(t cty.Type, sensitive bool) (texts []string) {
	switch {
	case t == cty.Bool:
		return []string{"true", "false"}
	case t == cty.Number:
		return []string{"1", "10", "3600"}
	case t.IsObjectType():
		text := "{\n"
		for _, name := range slices.Sorted(maps.Keys(t.AttributeTypes())) {
			text += quote(name) + " = " + ofType(t.AttributeType(name), sensitive)[0] + "\n"
		}
		return []string{text + "}"}
	case t.IsMapType():
		return []string{"{ audit = " + ofType(t.ElementType(), sensitive)[0] + " }"}
	case t.IsCollectionType():
		return []string{"[" + ofType(t.ElementType(), sensitive)[0] + "]"}
	case sensitive:
		// Its every spelling is masked in reports, so it is no ordinary word.
		return []string{quote(madeUpSecret)}
	}
	return []string{`"sample"`, `"1"`}
}

// empty gives the empty value of an attribute, if its type has one.
func empty(a coverage.Argument) string {
	if a.Attribute == nil {
		return ""
	}
	switch t := typeOf(a.Attribute); {
	case t == cty.String:
		return `""`
	case t.IsMapType():
		return "{}"
	case t.IsCollectionType():
		return "[]"
	}
	return ""
}
