package secret

import (
	"encoding/json"
	"maps"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"
)

// minDigits is the length from which a sensitive number is looked for in text.
const minDigits = 4

// AddValue remembers every string and long number in a value.
func (s *Set) AddValue(value cty.Value) {
	if value == cty.NilVal {
		return
	}
	for _, v := range cty.DeepValues(value) {
		switch {
		case v.IsNull() || !v.IsKnown():
		case v.Type() == cty.String:
			s.Add(v.AsString())
		case v.Type() == cty.Number:
			s.addAll(json.Number(v.AsBigFloat().Text('f', -1)))
		}
	}
}

// SchemaOf returns the schema of a resource or data source, or nil if it is unknown.
type SchemaOf func(provider string, mode tfjson.ResourceMode, typeName string) *tfjson.SchemaBlock

// AddPlan remembers all that a plan marks, or a schema declares, sensitive.
func (s *Set) AddPlan(plan *tfjson.Plan, schemaOf SchemaOf) {
	for _, rc := range slices.Concat(plan.ResourceDrift, plan.ResourceChanges) {
		if rc.Change != nil {
			s.addChange(rc.Change)
			schema := schemaOf(rc.ProviderName, rc.Mode, rc.Type)
			s.addDeclared(rc.Change.Before, schema)
			s.addDeclared(rc.Change.After, schema)
			s.AddPublic(texts(rc.Change.After)...)
		}
	}
	for _, change := range plan.OutputChanges {
		s.addChange(change)
	}
	if plan.PriorState != nil && plan.PriorState.Values != nil {
		s.addModule(plan.PriorState.Values.RootModule, schemaOf)
	}
	if plan.Config != nil && plan.Config.RootModule != nil {
		for name, declared := range plan.Config.RootModule.Variables {
			if given := plan.Variables[name]; declared.Sensitive && given != nil {
				s.addAll(given.Value)
			}
		}
	}
}

// addChange applies the marks of each side to both, because the engine marks a
// configured value and not the imported value at the same path.
func (s *Set) addChange(c *tfjson.Change) {
	for _, value := range []any{c.Before, c.After} {
		s.addMarked(value, c.BeforeSensitive)
		s.addMarked(value, c.AfterSensitive)
	}
}

func (s *Set) addModule(module *tfjson.StateModule, schemaOf SchemaOf) {
	if module == nil {
		return
	}
	for _, r := range module.Resources {
		var marks any
		if json.Unmarshal(r.SensitiveValues, &marks) == nil {
			s.addMarked(r.AttributeValues, marks)
		}
		s.addDeclared(r.AttributeValues, schemaOf(r.ProviderName, r.Mode, r.Type))
		s.AddPublic(texts(r.AttributeValues)...)
	}
	for _, child := range module.ChildModules {
		s.addModule(child, schemaOf)
	}
}

func (s *Set) addMarked(value, marks any) {
	switch marks := marks.(type) {
	case bool:
		if marks {
			s.addAll(value)
		}
	case map[string]any:
		object, _ := value.(map[string]any)
		for name, mark := range marks {
			s.addMarked(object[name], mark)
		}
	case []any:
		list, _ := value.([]any)
		for i := range min(len(list), len(marks)) {
			s.addMarked(list[i], marks[i])
		}
	}
}

// addDeclared remembers the parts of a decoded JSON object that its schema
// declares sensitive.
func (s *Set) addDeclared(value any, schema *tfjson.SchemaBlock) {
	object, _ := value.(map[string]any)
	if schema == nil || object == nil {
		return
	}
	for name, attribute := range schema.Attributes {
		if nested := attribute.AttributeNestedType; attribute.Sensitive {
			s.addAll(object[name])
		} else if nested != nil {
			s.addNested(object[name], nested.NestingMode, &tfjson.SchemaBlock{Attributes: nested.Attributes})
		}
	}
	for name, block := range schema.NestedBlocks {
		s.addNested(object[name], block.NestingMode, block.Block)
	}
}

func (s *Set) addNested(value any, mode tfjson.SchemaNestingMode, schema *tfjson.SchemaBlock) {
	if mode == tfjson.SchemaNestingModeSingle || mode == tfjson.SchemaNestingModeGroup {
		s.addDeclared(value, schema)
		return
	}
	for _, element := range elements(value) {
		s.addDeclared(element, schema)
	}
}

func (s *Set) addAll(value any) { s.Add(texts(value)...) }

// texts lists the strings and long numbers in a decoded JSON value.
func texts(value any) (found []string) {
	switch v := value.(type) {
	case string:
		return []string{v}
	case json.Number:
		if len(v) >= minDigits {
			return []string{v.String()}
		}
	}
	for _, element := range elements(value) {
		found = append(found, texts(element)...)
	}
	return found
}

// elements returns the members of a decoded JSON array or object.
func elements(value any) []any {
	if object, ok := value.(map[string]any); ok {
		return slices.Collect(maps.Values(object))
	}
	list, _ := value.([]any)
	return list
}
