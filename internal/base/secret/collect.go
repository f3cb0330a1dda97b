package secret

import (
	"cmp"
	"encoding/json"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"
)

// AddValue remembers every string and long number in a value.
func (s *Set) AddValue(value cty.Value) { s.Add(texts(decoded(value))...) }

// SchemaOf returns the schema of a resource or data source, or nil if it is unknown.
type SchemaOf func(provider string, mode tfjson.ResourceMode, typeName string) *tfjson.SchemaBlock

// AddPlan remembers all that a plan marks or a schema declares sensitive, and all that
// has a credential's name. The plan's other values are in plain view.
func (s *Set) AddPlan(plan *tfjson.Plan, schemaOf SchemaOf) {
	s.mu.Lock()
	defer s.mu.Unlock()
	planned := map[string]bool{}
	for _, rc := range plan.ResourceChanges {
		planned[rc.Address] = planned[rc.Address] || rc.DeposedKey == "" && rc.Change != nil && rc.Change.Before != nil
	}
	for _, rc := range slices.Concat(plan.ResourceDrift, plan.ResourceChanges) {
		if rc.Change != nil {
			s.learnChange(rc.Change, place{isResource: true, schema: schemaOf(rc.ProviderName, rc.Mode, rc.Type)})
		}
	}
	for name, change := range plan.OutputChanges {
		s.learnChange(change, place{name: name, isArgument: true})
	}
	if plan.PriorState != nil && plan.PriorState.Values != nil {
		s.learnModule(plan.PriorState.Values.RootModule, schemaOf, planned)
	}
	if plan.Config != nil && plan.Config.RootModule != nil {
		for name, declared := range plan.Config.RootModule.Variables {
			if given := plan.Variables[name]; declared.Sensitive && given != nil {
				s.addTo(&s.values, texts(given.Value)...)
			}
		}
	}
}

// learnChange applies the marks of each side to both, because the engine marks a
// configured value and not the imported value at the same path.
func (s *Set) learnChange(c *tfjson.Change, at place) {
	at.marks = [2]any{c.BeforeSensitive, c.AfterSensitive}
	s.learn(c.Before, at)
	s.learn(c.After, at)
}

// learnModule skips the planned resources, whose changes have the same values with more marks.
func (s *Set) learnModule(module *tfjson.StateModule, schemaOf SchemaOf, planned map[string]bool) {
	if module == nil {
		return
	}
	for _, r := range module.Resources {
		at := place{isResource: true, schema: schemaOf(r.ProviderName, r.Mode, r.Type)}
		if !planned[r.Address] || r.DeposedKey != "" {
			_ = json.Unmarshal(r.SensitiveValues, &at.marks[0]) // A resource without marks has none.
			s.learn(r.AttributeValues, at)
		}
	}
	for _, child := range module.ChildModules {
		s.learnModule(child, schemaOf, planned)
	}
}

// place is what is known of a part of a plan's value.
type place struct {
	name string
	// marks are the same part of before_sensitive and after_sensitive.
	marks [2]any
	// schema is that of the object here, or of each element. keyed is set if the elements are those of a map.
	schema *tfjson.SchemaBlock
	keyed  bool
	// isArgument is set if the name is an attribute's, and not a key that a user chose.
	isResource, isArgument, isDeclared, isPair bool
}

func (at place) element(i int) place {
	for side, marks := range at.marks {
		if list, _ := marks.([]any); i < len(list) {
			at.marks[side] = list[i]
		} else {
			at.marks[side] = nil
		}
	}
	return at
}

func (at place) member(object map[string]any, key string) place {
	inner := place{name: memberName(object, key)}
	inner.isPair = inner.name != key
	inner.isArgument = !inner.isPair && (at.isResource || at.schema != nil && !at.keyed)
	for side, marks := range at.marks {
		byKey, _ := marks.(map[string]any)
		inner.marks[side] = byKey[key]
	}
	switch {
	case at.keyed:
		inner.schema = at.schema
	case at.schema == nil:
	case at.schema.NestedBlocks[key] != nil:
		block := at.schema.NestedBlocks[key]
		inner.schema, inner.keyed = block.Block, block.NestingMode == tfjson.SchemaNestingModeMap
	case at.schema.Attributes[key] != nil:
		attribute := at.schema.Attributes[key]
		inner.isDeclared = attribute.Sensitive
		if nested := attribute.AttributeNestedType; nested != nil {
			inner.schema = &tfjson.SchemaBlock{Attributes: nested.Attributes}
			inner.keyed = nested.NestingMode == tfjson.SchemaNestingModeMap
		}
	}
	return inner
}

// learn sorts the texts of a decoded JSON value into secrets and those in plain view.
func (s *Set) learn(value any, at place) {
	if at.isDeclared || at.marks[0] == true || at.marks[1] == true {
		for _, text := range texts(value) {
			if !s.values[text] {
				s.addTo(&s.values, text)
				s.learnNamed(text)
			}
		}
		return
	}
	switch value := value.(type) {
	case []any:
		for i, element := range value {
			inner := at.element(i)
			inner.name = cmp.Or(optionBefore(value, i), inner.name)
			s.learn(element, inner)
		}
	case map[string]any:
		for key, member := range value {
			s.learn(member, at.member(value, key))
		}
	}
	switch text := scalarText(value); {
	case text == "":
	case IsNamedSecret(at.name, text) && (!at.isArgument || !namesASecretStore(at.name)):
		if s.addNamed(at.name, text); at.isPair {
			s.addTo(&s.paired, text)
		}
	case s.show(text):
		s.learnNamed(text)
	}
}

func (s *Set) learnNamed(text string) {
	for value, name := range Named(text) {
		s.addNamed(name, value)
	}
}

// addNamed remembers a value that has a credential's name. DB_SECRET may hold only
// the name of a secret, so unless the name is definite, being in plain view clears it.
func (s *Set) addNamed(name, value string) {
	switch {
	case isShort(value):
	case definiteName.MatchString(name):
		s.addTo(&s.values, value)
	default:
		s.addTo(&s.parts, value)
	}
}
