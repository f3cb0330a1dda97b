package scenario

import (
	"path"
	"path/filepath"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// ReadValues reads an audit's file of values: a list for each pattern of TYPE.ARGUMENT.
// matches reports whether a pattern names any argument.
func ReadValues(file string, matches func(pattern string) bool) (map[string][]cty.Value, error) {
	body, diags := parseFile(file)
	if body == nil {
		return nil, tfconfig.Error(diags)
	}
	d := &decoder{dir: filepath.Dir(file)}
	args, _ := d.content(body, "format values!")
	if !args["values"].set() {
		return nil, tfconfig.Error(d.diags)
	}
	pairs, diags := hcl.ExprMap(args["values"].Expression)
	d.diags = append(d.diags, diags...)
	values := map[string][]cty.Value{}
	for _, pair := range pairs {
		pattern, ok := d.setting(expression{pair.Key, d.dir})
		list, known := d.known(expression{pair.Value, d.dir}, constants, cty.DynamicPseudoType)
		_, badPattern := path.Match(pattern, "")
		_, repeated := values[pattern]
		switch {
		case !ok || !known:
		case badPattern != nil || !matches(pattern):
			d.fail(pair.Key.Range(), "Unknown argument", `%q matches no argument of the provider. Write it as "TYPE.ARGUMENT", in which * stands for any text.`, pattern)
		case repeated:
			d.fail(pair.Key.Range(), "Duplicate pattern", "%q has values already.", pattern)
		case !list.Type().IsTupleType() && !list.Type().IsListType():
			d.fail(pair.Value.Range(), "Invalid value", `Expected a list of the values to try, such as ["1h", "90m"].`)
		default:
			values[pattern] = list.AsValueSlice()
		}
	}
	return values, tfconfig.Error(d.diags)
}
