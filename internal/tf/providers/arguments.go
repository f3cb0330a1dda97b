package providers

import (
	_ "embed"
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsimple"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

//go:embed arguments.hcl
var argumentSource []byte

// Argument is what is known about one argument of a resource type. arguments.hcl explains the fields.
type Argument struct {
	Type           string         `hcl:"type,label"`
	Name           string         `hcl:"name,label"`
	Defaults       *hcl.Attribute `hcl:"defaults"`
	Supplied       *hcl.Attribute `hcl:"supplied"`
	DestroyIfUnset string         `hcl:"destroy_if_unset,optional"`
}

type argumentsFile struct {
	Labels    []string   `hcl:"labels"`
	Arguments []Argument `hcl:"argument,block"`
}

var knownArguments = sync.OnceValue(func() (file argumentsFile) {
	if err := hclsimple.Decode("arguments.hcl", argumentSource, nil, &file); err != nil {
		panic(err)
	}
	return file
})

// ArgumentOf gives the zero Argument for one of which nothing is known.
func ArgumentOf(resourceType, name string) Argument {
	for _, a := range knownArguments().Arguments {
		if a.Type == resourceType && a.Name == name {
			return a
		}
	}
	return Argument{}
}

// IsSupplied reports whether an object's value for the argument is one that the cloud supplies by itself.
func (a Argument) IsSupplied(attributes map[string]any) bool {
	if a.Defaults == nil && a.Supplied == nil {
		return false
	}
	text, err := json.Marshal(attributes)
	if err != nil {
		return false
	}
	self, err := stdlib.JSONDecode(cty.StringVal(string(text)))
	if err != nil || !self.Type().HasAttribute(a.Name) {
		return false
	}
	scope := &hcl.EvalContext{
		Variables: map[string]cty.Value{"self": self},
		Functions: map[string]function.Function{"split": stdlib.SplitFunc, "flatten": stdlib.FlattenFunc, "length": stdlib.LengthFunc},
	}
	if a.Supplied != nil {
		supplied, diags := a.Supplied.Expr.Value(scope)
		return !diags.HasErrors() && supplied.True()
	}
	value := self.GetAttr(a.Name)
	if value.Type() == cty.String {
		if document, err := stdlib.JSONDecode(value); err == nil {
			value = document
		}
	}
	defaults, diags := a.Defaults.Expr.Value(scope)
	return !diags.HasErrors() && slices.ContainsFunc(defaults.AsValueSlice(), func(d cty.Value) bool { return meaning(d) == meaning(value) })
}

// meaning is equal for documents that differ only in the ways that arguments.hcl names.
func meaning(document cty.Value) string {
	if document.IsNull() || !document.CanIterateElements() {
		return document.GoString()
	}
	var parts []string
	for key, element := range document.Elements() {
		if !document.Type().IsObjectType() {
			parts = append(parts, meaning(element))
		} else if !slices.Contains(knownArguments().Labels, key.AsString()) {
			parts = append(parts, "{"+key.GoString()+meaning(element)+"}")
		}
	}
	if slices.Sort(parts); len(parts) == 1 {
		return parts[0]
	}
	return "[" + strings.Join(parts, ",") + "]"
}
