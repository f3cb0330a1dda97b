// Package scenario finds scenarios, reads their scenario.hcl and suite.hcl files,
// and carries out what those say: variables, hooks, import IDs and rules.
package scenario

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/service"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// Scenario is a folder of Terraform, with the settings of its suites and its own.
// It is not changed after loading, so it can be run many times at once.
type Scenario struct {
	// Name is relative to the outermost suite, with forward slashes.
	Name string
	// Dir is absolute, with links resolved.
	Dir string
	// Recording is set for a folder to replay. Only its name, description and tags are loaded.
	Recording   bool
	Description string
	Tags        []string
	// Engine is the default for --engine, such as "terraform@1.7.5" or an absolute path.
	Engine string
	// Providers are the defaults for --provider: a version or an absolute path by name.
	Providers map[string]string
	// Timeout, DestroyTimeout and Parallelism are 0 when unset.
	Timeout        time.Duration
	DestroyTimeout time.Duration
	Parallelism    int
	// ImportMethod is "id", "command", "identity" or empty.
	ImportMethod string
	Services     []service.Spec
	BeforeApply  []Hook
	AfterApply   []Hook
	Notices      []Notice

	// files are those that it was read from, the outermost first.
	files     []string
	variables []expression
	imports   []importRule
	expects   []expectRule
	ignores   []ignoreRule
	// serviceReferences are by the name of the service that makes them.
	serviceReferences map[string][]serviceReference
	// recordedIDs are by instance address.
	recordedIDs map[string]ID
}

// Run is what differs from one run of a scenario to the next.
type Run struct {
	// Suffix makes names unique.
	Suffix   string
	Services map[string]service.Running
}

// Notice says what the plan must show after the after_apply hooks.
type Notice struct {
	// Resource is an address as it was written; see Covers.
	Resource string
	// Either Paths must all change, or the object must be seen to be Gone.
	Paths    []string
	Gone     bool
	Location result.Location

	pattern address.Parsed
	where   hcl.Range
}

// Covers reports whether the notice concerns the instance.
func (n Notice) Covers(instance string) bool { return n.pattern.Matches(instance) }

// Owned reports whether the scenario has services, and we start them all.
func (s *Scenario) Owned() bool {
	return len(s.Services) > 0 && !slices.ContainsFunc(s.Services, func(spec service.Spec) bool { return !spec.Owned() })
}

// TrialRun stands in for a run before its services have started.
func (s *Scenario) TrialRun() Run {
	trial := Run{Services: map[string]service.Running{}}
	for _, spec := range s.Services {
		trial.Services[spec.Name] = service.Running{Name: spec.Name, Port: 1}
	}
	return trial
}

// Variables evaluates the values of the root module's input variables.
func (s *Scenario) Variables(run Run) (map[string]cty.Value, error) {
	values, diags := s.evalVariables(run.scope())
	return values, tfconfig.Error(diags)
}

func (s *Scenario) evalVariables(scope *hcl.EvalContext) (map[string]cty.Value, hcl.Diagnostics) {
	values := map[string]cty.Value{}
	var e evaluator
	for _, expr := range s.variables {
		value := e.value(expr, scope, cty.DynamicPseudoType)
		switch {
		case !value.IsKnown() || value.IsNull():
		case value.Type().IsObjectType() || value.Type().IsMapType():
			maps.Copy(values, value.AsValueMap())
		default:
			e.fail(expr.Range(), "Invalid value", `Write variables as an object, such as { name = "web" }.`)
		}
	}
	return values, e.diags
}

// layer puts the settings of a nearer file over those of s.
func (s *Scenario) layer(near *Scenario) {
	s.Description = near.Description
	s.Tags = slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.Tags, near.Tags))))
	s.Engine = cmp.Or(near.Engine, s.Engine)
	maps.Copy(s.Providers, near.Providers)
	s.Timeout = cmp.Or(near.Timeout, s.Timeout)
	s.DestroyTimeout = cmp.Or(near.DestroyTimeout, s.DestroyTimeout)
	s.Parallelism = cmp.Or(near.Parallelism, s.Parallelism)
	s.ImportMethod = cmp.Or(near.ImportMethod, s.ImportMethod)
	for _, spec := range near.Services {
		s.Services = append(slices.DeleteFunc(s.Services, func(far service.Spec) bool { return far.Name == spec.Name }), spec)
	}
	if s.serviceReferences == nil {
		s.serviceReferences = map[string][]serviceReference{}
	}
	maps.Copy(s.serviceReferences, near.serviceReferences)
	s.BeforeApply = append(s.BeforeApply, near.BeforeApply...)
	s.AfterApply = append(s.AfterApply, near.AfterApply...)
	s.Notices = append(s.Notices, near.Notices...)
	s.variables = append(s.variables, near.variables...)
	s.imports = append(s.imports, near.imports...)
	s.expects = append(s.expects, near.expects...)
	s.ignores = append(s.ignores, near.ignores...)
}
