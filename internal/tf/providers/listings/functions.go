package listings

import (
	"maps"
	"regexp"
	"sync"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
	"go.yaml.in/yaml/v3"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/functions"
)

func builtInFunctions() map[string]function.Function {
	all := maps.Clone(functions.Common)
	all["regexall"], all["matches"], all["yamldecode"] = stdlib.RegexAllFunc, matchesFunc, yamlDecodeFunc
	return all
}

// patterns keeps the compiled expressions, since a rule is asked of every object.
var patterns sync.Map

// matchesFunc reports whether a text, which may be null, matches a regular expression.
var matchesFunc = function.New(&function.Spec{
	Params: []function.Parameter{{Name: "pattern", Type: cty.String},
		{Name: "text", Type: cty.String, AllowNull: true}},
	Type: function.StaticReturnType(cty.Bool),
	Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
		source := args[0].AsString()
		pattern, found := patterns.Load(source)
		if !found {
			compiled, err := regexp.Compile(source)
			if err != nil {
				return cty.NilVal, err
			}
			pattern, _ = patterns.LoadOrStore(source, compiled)
		}
		return cty.BoolVal(!args[1].IsNull() && pattern.(*regexp.Regexp).MatchString(args[1].AsString())), nil
	},
})

// yamlDecodeFunc reads YAML or JSON. It ignores tags and aliases, and gives every scalar as a string.
var yamlDecodeFunc = function.New(&function.Spec{
	Params: []function.Parameter{{Name: "text", Type: cty.String}},
	Type:   function.StaticReturnType(cty.DynamicPseudoType),
	Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
		var document yaml.Node
		err := yaml.Unmarshal([]byte(args[0].AsString()), &document)
		return valueOf(&document), err
	},
})

func valueOf(node *yaml.Node) cty.Value {
	var inner []cty.Value
	for _, child := range node.Content {
		inner = append(inner, valueOf(child))
	}
	switch node.Kind {
	case yaml.DocumentNode:
		return inner[0]
	case yaml.SequenceNode:
		return cty.TupleVal(inner)
	case yaml.MappingNode:
		attributes := map[string]cty.Value{}
		for i := 1; i < len(inner); i += 2 {
			attributes[node.Content[i-1].Value] = inner[i]
		}
		return cty.ObjectVal(attributes)
	default:
		return cty.StringVal(node.Value)
	}
}
