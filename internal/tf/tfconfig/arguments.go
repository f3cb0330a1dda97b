package tfconfig

import "github.com/zclconf/go-cty/cty"

// ReadArguments reads a file that holds only constant arguments, as a .tfvars file and a
// file for -backend-config do.
func ReadArguments(path string) (map[string]cty.Value, error) {
	values := map[string]cty.Value{}
	return values, Error(readValues(values, []string{path}))
}
