// Package cliargs reads the arguments that the user's own plan command would get
// from TF_CLI_ARGS_plan, TF_CLI_ARGS or Terragrunt.
package cliargs

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/mattn/go-shellwords"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// Plan is the arguments of a plan command, sorted by what is done with them.
type Plan struct {
	// Variables are the -var and -var-file arguments. Later ones win.
	Variables []tfconfig.VariableArgument
	// Options are for the engine, such as "-target=aws_vpc.main". They include any
	// that we do not know, since those may change the plan.
	Options []string
	// Dropped names the options that affect only locking, prompts or output.
	Dropped []string
}

var (
	// takesValue lists the options whose value may be the next word.
	takesValue = []string{
		"var", "var-file", "target", "target-file", "exclude", "exclude-file", "replace", "parallelism", "state", "invoke",
		"out", "lock-timeout", "state-out", "backup", "generate-config-out", "json-into", "deprecation",
	}
	dropped = []string{
		"out", "lock-timeout", "state-out", "backup", "generate-config-out", "json-into", "deprecation",
		"lock", "input", "no-color", "json", "detailed-exitcode", "concise", "show-sensitive",
		"compact-warnings", "consolidate-warnings", "consolidate-errors",
	}
)

// Parse reads the arguments in the engine's order: TF_CLI_ARGS_plan, TF_CLI_ARGS,
// and then commandLine. Variable files are relative to dir, the root module. Its
// errors quote no value, as one may be a secret.
func Parse(dir string, env, commandLine []string) (Plan, error) {
	var plan Plan
	for _, name := range []string{"TF_CLI_ARGS_plan", "TF_CLI_ARGS"} {
		words, err := shellwords.Parse(Getenv(env, name))
		if err == nil {
			err = plan.add(words)
		}
		if err != nil {
			return Plan{}, fmt.Errorf("%s: %w", name, err)
		}
	}
	if err := plan.add(commandLine); err != nil {
		return Plan{}, fmt.Errorf("the plan's arguments: %w", err)
	}
	for i, v := range plan.Variables {
		if v.File != "" && !filepath.IsAbs(v.File) {
			plan.Variables[i].File = filepath.Join(dir, v.File)
		}
	}
	return plan, nil
}

// Getenv is os.Getenv for a list of NAME=VALUE, in which the last entry wins.
func Getenv(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		if value, found := strings.CutPrefix(entry, name+"="); found {
			return value
		}
	}
	return ""
}

func (p *Plan) add(words []string) error {
	for i := 0; i < len(words); i++ {
		option, value, hasValue := strings.Cut(words[i], "=")
		if !strings.HasPrefix(option, "-") {
			return fmt.Errorf("word %d is not an option; write each as -NAME=VALUE", i+1)
		}
		name := strings.TrimLeft(option, "-")
		if !hasValue && slices.Contains(takesValue, name) {
			if i++; i == len(words) {
				return fmt.Errorf("-%s needs a value", name)
			}
			value, hasValue = words[i], true
		}
		if err := p.addOption(name, value, hasValue); err != nil {
			return err
		}
	}
	return nil
}

func (p *Plan) addOption(name, value string, hasValue bool) error {
	switch {
	case name == "var":
		variable, text, found := strings.Cut(value, "=")
		if !found {
			return fmt.Errorf("-%s takes NAME=VALUE", name)
		}
		p.Variables = append(p.Variables, tfconfig.VariableArgument{Name: variable, Value: text})
	case name == "var-file":
		p.Variables = append(p.Variables, tfconfig.VariableArgument{File: value})
	case name == "destroy" || name == "refresh-only" || name == "invoke":
		if on, err := strconv.ParseBool(value); on || err != nil {
			return fmt.Errorf("a plan with -%s imports nothing, so there is nothing to verify; take it out", name)
		}
	case name == "state":
		return fmt.Errorf("-%s is not supported; set the path in a local backend instead", name)
	case slices.Contains(dropped, name):
		if !slices.Contains(p.Dropped, "-"+name) {
			p.Dropped = append(p.Dropped, "-"+name)
		}
	case hasValue:
		p.Options = append(p.Options, "-"+name+"="+value)
	default:
		p.Options = append(p.Options, "-"+name)
	}
	return nil
}

// IsTargeted reports whether the options may keep resources out of the plan.
func (p Plan) IsTargeted() bool {
	return slices.ContainsFunc(p.Options, func(option string) bool {
		return strings.HasPrefix(option, "-target") || strings.HasPrefix(option, "-exclude")
	})
}

// SkipsRefresh reports whether the plan takes the state as it is, and reads no object.
func (p Plan) SkipsRefresh() (skips bool) {
	for _, option := range p.Options {
		if name, value, _ := strings.Cut(option, "="); name == "-refresh" {
			on, err := strconv.ParseBool(value)
			skips = err == nil && !on
		}
	}
	return skips
}

// Notes tell the report which of the arguments were used.
func (p Plan) Notes() []string {
	var notes, used []string
	for _, v := range p.Variables {
		if v.File != "" {
			used = append(used, "-var-file="+tfconfig.Display(v.File))
		} else {
			used = append(used, "-var "+v.Name)
		}
	}
	for _, option := range p.Options {
		if name, _, _ := strings.Cut(option[1:], "="); name != "refresh" && !slices.Contains(takesValue, name) {
			option = "-" + name // The value of an unknown option may be a secret.
		}
		used = append(used, option)
	}
	if len(used) > 0 {
		notes = append(notes, "The plan has these arguments of your own plan command: "+strings.Join(used, ", ")+".")
	}
	if len(p.Dropped) > 0 {
		notes = append(notes, "These arguments of your own plan command were left out, as they change no result: "+strings.Join(p.Dropped, ", ")+".")
	}
	return notes
}
