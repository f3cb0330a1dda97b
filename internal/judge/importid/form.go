// Package importid suggests how the import ID of a resource is made of its attributes. It reads
// documentation, error messages and identities, which may all mislead: only an import proves a form.
package importid

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"
)

// Form is the text of an HCL template over top-level attributes, as in "${self.kind}/${self.name}".
type Form string

const (
	// OwnID is the form that is tried first.
	OwnID Form = "${self.id}"
	// Identity stands for an import by the resource's identity, with no ID.
	Identity Form = "identity"
)

var interpolation = regexp.MustCompile(`\$\{self\.(\w+)\}`)

func formOf(separator string, attributes ...string) Form {
	return Form("${self." + strings.Join(attributes, "}"+separator+"${self.") + "}")
}

// Attributes lists the attributes that a form uses.
func (f Form) Attributes() (names []string) {
	for _, match := range interpolation.FindAllStringSubmatch(string(f), -1) {
		names = append(names, match[1])
	}
	return names
}

// Fill gives the ID of a resource, or "" if it lacks a value that the form uses.
func (f Form) Fill(r *tfjson.StateResource) string {
	names := f.Attributes()
	if f == Identity || slices.ContainsFunc(names, func(name string) bool { return Text(r, name) == "" }) {
		return ""
	}
	return interpolation.ReplaceAllStringFunc(string(f), func(part string) string {
		return Text(r, Form(part).Attributes()[0])
	})
}

// Block gives the import block of a suite or a scenario that imports a type in this way.
func (f Form) Block(typeName string) string {
	argument := fmt.Sprintf("id = %q", f)
	if names := f.Attributes(); f == Identity {
		argument = `method = "identity"`
	} else if len(names) == 1 && f == formOf("", names...) {
		argument = "id = self." + names[0]
	}
	return fmt.Sprintf("import %q {\n  %s\n}", typeName, argument)
}

// Text gives a string or a number of a resource as text, and "" for any other attribute.
func Text(r *tfjson.StateResource, attribute string) string {
	switch value := r.AttributeValues[attribute].(type) {
	case string:
		return value
	case json.Number:
		return value.String()
	}
	return ""
}

// Type is a resource type whose import ID is looked for.
type Type struct {
	Name   string
	Schema *tfjson.SchemaBlock
}

// usable reports whether an attribute may be part of an ID. A secret is never sent as one on a guess.
func (t Type) usable(name string) bool {
	a := t.Schema.Attributes[name]
	return a != nil && !a.Sensitive && (a.AttributeType == cty.String || a.AttributeType == cty.Number)
}

func (t Type) hasRequired() bool {
	return lo.SomeBy(lo.Values(t.Schema.Attributes), func(a *tfjson.SchemaAttribute) bool { return a.Required })
}

func (t Type) attributes() []string {
	return lo.Filter(slices.Sorted(maps.Keys(t.Schema.Attributes)), func(name string, _ int) bool { return t.usable(name) })
}

// FromIdentity joins the attributes that hold the values of a resource's identity, a JSON object.
// scope names the parts of an identity that the provider's configuration gives.
func (t Type) FromIdentity(r *tfjson.StateResource, identity []byte, scope []string) []Form {
	var values map[string]json.RawMessage
	_ = json.Unmarshal(identity, &values) // A resource need not have an identity.
	var parts []string
	for _, key := range lo.Without(slices.Sorted(maps.Keys(values)), scope...) {
		holds := func(name string) bool {
			return t.usable(name) && Text(r, name) == strings.Trim(string(values[key]), `"`)
		}
		if name, found := lo.Find(append([]string{key}, t.attributes()...), holds); found {
			parts = append(parts, name)
		}
	}
	return joined(parts)
}

// FromSchema gives the forms that are common: a name alone, or after the other required arguments.
func (t Type) FromSchema() (forms []Form) {
	names := lo.Filter([]string{"name", "path", "arn"}, func(name string, _ int) bool { return t.usable(name) })
	required := lo.Filter(t.attributes(), func(name string, _ int) bool { return t.Schema.Attributes[name].Required })
	for _, name := range names {
		forms = append(forms, formOf("", name))
	}
	return append(forms, joined(required)...)
}

// joined puts up to three attributes together with the usual separators. An object's own name comes last most often.
func joined(parts []string) (forms []Form) {
	if len(parts) == 0 || len(parts) > 3 {
		return nil
	}
	own, others := lo.FilterReject(parts, func(name string, _ int) bool { return name == "name" || name == "id" })
	forward := slices.Concat(others, own)
	backward := slices.Clone(forward)
	slices.Reverse(backward)
	for _, order := range [][]string{forward, backward} {
		for _, separator := range []string{"/", ":", ","} {
			forms = append(forms, formOf(separator, order...))
		}
	}
	return lo.Uniq(forms)
}
