// Package plan says how a plan is asked for, and holds what comes back. It starts
// no program, so the code that judges and searches can be tested on stored plans.
package plan

import (
	"context"
	"slices"

	"github.com/hashicorp/hcl/v2"
	tfjson "github.com/hashicorp/terraform-json"
	tfaddr "github.com/hashicorp/terraform-registry-address"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/base/secret"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// Planner plans a private copy of a root module. It cannot apply.
type Planner interface {
	// Plan fails only when the engine gave no answer. The engine's errors are in the Run.
	Plan(context.Context, Request) (Run, error)
	// Show decodes the latest run's plan. It is apart from Plan because it costs an
	// engine command, which searches can often save.
	Show(context.Context, Run) (*Snapshot, error)
	// Schema is the schema of a type in a plan that has been shown, or nil.
	Schema(provider string, mode tfjson.ResourceMode, typeName string) *tfjson.SchemaBlock
	// Unchanged reports whether the provider accepts some arguments for an object that it has
	// just read, and plans no change. It runs no engine command, and false means only that a
	// plan must tell. Several calls of it may run at once.
	Unchanged(ctx context.Context, object tfstate.Object, arguments cty.Value) (bool, *result.Crash)
	// LocalName gives a module's name for a provider, and declares one if it has none.
	LocalName(context.Context, *tfconfig.Module, tfaddr.Provider) (string, error)
	// LearnSecrets looks for the secrets that the errors of a failed run may quote.
	LearnSecrets(context.Context)
}

// Request says what to plan.
type Request struct {
	// State, if set, takes the place of the copy's own state.
	State     *tfstate.State
	Targets   []string
	NoRefresh bool
	// AsWritten asks for the user's own plan: with prevent_destroy in force, and with
	// the arguments from TF_CLI_ARGS.
	AsWritten bool
	// AllowDestroy switches prevent_destroy off in such a plan too.
	AllowDestroy bool
	// GenerateConfig lets import blocks go without resource blocks. What the engine
	// generates for them is thrown away; its errors are in GeneratedFile.
	GenerateConfig bool
	// ExpectEmpty lets Show do without the engine, and so without Plan.Config, if nothing changes.
	ExpectEmpty bool `json:",omitempty"`
	Overlay
}

// GeneratedFile is the file of Request.GenerateConfig.
const GeneratedFile = "zz_tfroundtrip_unused.tf"

// Root is the private copy of a root module, with the means to plan it.
type Root struct {
	Planner
	// Config is read from the copy, so its ranges name the copy's files.
	Config  *tfconfig.Config
	Secrets *secret.Set
	// Original gives the user's path for a path in the copy.
	Original func(path string) string
	// Release gives the version of a resource's provider; it is empty for a local build.
	Release func(addr string) string
	// ImportsByIdentity says that the engine's import blocks take an identity.
	ImportsByIdentity bool
	// RegistryHost is the host that the engine gives a provider source without one.
	RegistryHost string
	// Notes are remarks for the report.
	Notes []string
}

// Note adds a remark for the report, once.
func (r *Root) Note(text string) {
	if !slices.Contains(r.Notes, text) {
		r.Notes = append(r.Notes, text)
	}
}

// Location is the user's line for a range in the copy.
func (r *Root) Location(at hcl.Range) *result.Location {
	return &result.Location{File: tfconfig.Display(r.Original(at.Filename)), Line: at.Start.Line}
}

// Locate finds the block of a resource or of "output.NAME", or returns nil.
func (r *Root) Locate(addr string) *result.Location {
	if block := r.Config.Resource(addr); block != nil {
		return r.Location(block.Range)
	}
	for name, at := range r.Config.Root.Outputs {
		if addr == "output."+name {
			return r.Location(at)
		}
	}
	return nil
}

// IsOffline reports whether a resource exists only in state.
func (r *Root) IsOffline(addr string) bool {
	source, _ := r.Config.ResourceProvider(addr, r.RegistryHost)
	return tfconfig.IsOffline(source)
}

// PlanAndShow is Plan, then Show. The snapshot is nil if the engine saved no plan.
func (r *Root) PlanAndShow(ctx context.Context, request Request) (*Snapshot, Run, error) {
	run, err := r.Plan(ctx, request)
	if err != nil || run.File == "" {
		return nil, run, err
	}
	snapshot, err := r.Show(ctx, run)
	return snapshot, run, err
}
