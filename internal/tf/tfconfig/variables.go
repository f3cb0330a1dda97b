package tfconfig

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/limited"
)

// Variable is a variable block.
type Variable struct {
	Range hcl.Range
	// Sensitive is also set for an ephemeral variable.
	Sensitive bool
	// Default is cty.NilVal for a required variable.
	Default cty.Value
	// Type is cty.DynamicPseudoType if the block gives none, or one that is not valid.
	Type cty.Type
	// structured is set when a value on the command line is an expression
	// rather than a string.
	structured bool
}

func (m *Module) addVariable(block *hcl.Block) {
	v := m.Variables[block.Labels[0]]
	if v == nil {
		v = &Variable{Range: block.DefRange, Type: cty.DynamicPseudoType}
		m.Variables[block.Labels[0]] = v
	}
	for name, attr := range content(block.Body, []string{"type", "default", "sensitive", "ephemeral"}).Attributes {
		value, _ := limited.Value(attr.Expr, nil)
		switch name {
		case "type":
			v.Type, _ = typeexpr.TypeConstraint(attr.Expr) // The engine reports what is wrong.
			v.structured = !slices.Contains([]string{"string", "number", "bool"}, hcl.ExprAsKeyword(attr.Expr))
		case "default":
			v.Default = value
		default:
			v.Sensitive = v.Sensitive || !value.RawEquals(cty.False)
		}
	}
}

// Inputs are the sources of variable values besides the module's own .tfvars
// files. Later fields win.
type Inputs struct {
	// Env is searched for TF_VAR_NAME, which the module's own files override.
	Env    []string
	Values map[string]cty.Value
	// Arguments are the engine's -var and -var-file arguments, in order.
	Arguments []VariableArgument
	Files     []string
	Flags     map[string]string
}

// VariableArgument is a -var-file if File is set, and else a -var.
type VariableArgument struct {
	Name, Value string
	File        string
}

// Values resolves the variables that the module declares, in the engine's order
// of precedence. Defaults are left to the engine. A required variable with no
// value is an error, which comes with the values of the others.
func (m *Module) Values(in Inputs) (map[string]cty.Value, error) {
	values := map[string]cty.Value{}
	fromEnv := map[string]string{}
	for _, entry := range in.Env {
		if assignment, ok := strings.CutPrefix(entry, "TF_VAR_"); ok {
			name, text, _ := strings.Cut(assignment, "=")
			fromEnv[name] = text
		}
	}
	diags := m.parseValues(values, fromEnv)
	diags = append(diags, readValues(values, m.automaticFiles())...)
	maps.Copy(values, in.Values)
	for _, argument := range in.Arguments {
		diags = append(diags, m.applyArgument(values, argument)...)
	}
	diags = append(diags, readValues(values, in.Files)...)
	diags = append(diags, m.parseValues(values, in.Flags)...)

	maps.DeleteFunc(values, func(name string, _ cty.Value) bool { return m.Variables[name] == nil })
	if diags.HasErrors() {
		return nil, Error(diags)
	}
	for _, name := range slices.Sorted(maps.Keys(m.Variables)) {
		if _, set := values[name]; !set && m.Variables[name].Default == cty.NilVal {
			detail := fmt.Sprintf("Give one with --var %s=VALUE, --var-file or TF_VAR_%[1]s.", name)
			diags = append(diags, errorAt(&m.Variables[name].Range, fmt.Sprintf("No value for the variable %q", name), detail)...)
		}
	}
	return values, Error(diags)
}

func (m *Module) applyArgument(values map[string]cty.Value, argument VariableArgument) hcl.Diagnostics {
	switch {
	case argument.File != "":
		return readValues(values, []string{argument.File})
	case m.Variables[argument.Name] == nil:
		return errorAt(nil, fmt.Sprintf("A -var argument sets %q", argument.Name), "The root module declares no such variable.")
	}
	return m.parseValues(values, map[string]string{argument.Name: argument.Value})
}

// VariableFiles lists the .tfvars files in use as absolute paths, those that win last.
// It also gives the variables whose winning value is in none of them, or in JSON syntax.
// original gives the user's path for a file, as a private copy has .tfvars files of ours too.
func (m *Module) VariableFiles(in Inputs, original func(path string) string) (files []string, elsewhere map[string]bool) {
	elsewhere = map[string]bool{}
	read := func(paths ...string) {
		for _, path := range paths {
			path, _ = filepath.Abs(path) // Values has read it.
			path = original(path)
			files = append(files, path)
			inFile := map[string]cty.Value{}
			_ = readValues(inFile, []string{path}) // Values has reported any error.
			for name := range inFile {
				elsewhere[name] = strings.HasSuffix(path, ".json")
			}
		}
	}
	read(m.automaticFiles()...)
	for name := range in.Values {
		elsewhere[name] = true
	}
	for _, argument := range in.Arguments {
		if argument.File != "" {
			read(argument.File)
		} else {
			elsewhere[argument.Name] = true
		}
	}
	read(in.Files...)
	for name := range in.Flags {
		elsewhere[name] = true
	}
	return files, elsewhere
}

func (m *Module) automaticFiles() []string {
	var fixed, auto []string
	entries, _ := os.ReadDir(m.Dir) // Load has just read it.
	for _, e := range entries {
		switch name := strings.TrimSuffix(e.Name(), ".json"); {
		case name == "terraform.tfvars":
			fixed = append(fixed, filepath.Join(m.Dir, e.Name()))
		case strings.HasSuffix(name, ".auto.tfvars"):
			auto = append(auto, filepath.Join(m.Dir, e.Name()))
		}
	}
	return append(fixed, auto...)
}

func (m *Module) parseValues(into map[string]cty.Value, texts map[string]string) hcl.Diagnostics {
	var all hcl.Diagnostics
	for name, text := range texts {
		v := m.Variables[name]
		if v == nil || !v.structured {
			into[name] = cty.StringVal(text)
			continue
		}
		expr, diags := limited.ParseExpression([]byte(text), name, hcl.InitialPos)
		if !diags.HasErrors() {
			into[name], diags = limited.Value(expr, nil)
		}
		if limited.Exceeded(diags) {
			all = append(all, errorAt(&v.Range, fmt.Sprintf("The value given for %q exceeds a limit", name), diags[0].Summary+". "+diags[0].Detail)...)
		} else if diags.HasErrors() {
			// The detail could quote a secret.
			all = append(all, errorAt(&v.Range, fmt.Sprintf("The value given for %q is not a constant expression", name), diags[0].Summary)...)
		}
	}
	return all
}

func readValues(into map[string]cty.Value, paths []string) hcl.Diagnostics {
	var all hcl.Diagnostics
	for _, path := range paths {
		file, diags := parseFile(path)
		all = append(all, diags...)
		if diags.HasErrors() {
			continue
		}
		attrs, diags := file.Body.JustAttributes()
		all = append(all, diags...)
		for name, attr := range attrs {
			into[name], diags = limited.Value(attr.Expr, nil)
			all = append(all, diags...)
		}
	}
	return all
}
