// Package lab plans many configurations of imported objects at once, within a budget.
package lab

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclgen"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// ErrBudget is the error of a Lab that may run no more plans.
var ErrBudget = errors.New("the search used up its budget")

// Variant is a configuration to plan against an imported object.
type Variant struct {
	// Address is that of the resource that the variant stands for.
	Address string
	Object  tfstate.Object
	Body    hclgen.Body
	// Ignored holds the paths for ignore_changes.
	Ignored []string
}

// Verdict is the provider's answer to a variant.
type Verdict struct {
	// Errors is empty when the variant was accepted.
	Errors []plan.Diagnostic
	// Arguments holds, for each error, the argument on whose line it is.
	Arguments []string
	// Invalid is set when validation refused it, which hides errors of the plan.
	Invalid bool
	// Delta is what the plan of an accepted variant does, if that was asked for.
	Delta plan.Delta
}

// Accepted reports whether the variant was planned without an error.
func (v Verdict) Accepted() bool { return len(v.Errors) == 0 }

// Lab plans many variants at once, as extra resources with a written state and
// no refresh, so that nothing is asked of the cloud about them.
type Lab struct {
	Root *plan.Root
	// State is the rest of the state, which provider blocks may depend on.
	State *tfstate.State
	// Edits are made to the configuration for every plan.
	Edits []plan.Edit
	// Tally takes the crashes.
	Tally *verify.Tally
	// Budget is the number of plans that may still be run.
	Budget int
}

const (
	variantPrefix = "tfroundtrip_variant_"
	// MaxVariants bounds one plan, and its command line.
	MaxVariants = 1000
)

var variantName = regexp.MustCompile(variantPrefix + `(\d+)`)

// Rename replaces the names under which variants are planned, in an engine's error.
func Rename(text, name string) string { return variantName.ReplaceAllString(text, name) }

// Try gives a verdict for each variant. With deltas set, it also reads the
// plans of the accepted ones, which takes one more engine command.
func (l *Lab) Try(ctx context.Context, variants []Variant, deltas bool) ([]Verdict, error) {
	var verdicts []Verdict
	for chunk := range slices.Chunk(variants, MaxVariants) {
		some, err := l.tryChunk(ctx, chunk, deltas)
		if err != nil {
			return nil, err
		}
		verdicts = append(verdicts, some...)
	}
	return verdicts, nil
}

// written is a variant as a file for an overlay.
type written struct {
	file, address string
	object        tfstate.Object
	text          string
}

func (s written) argumentAt(line int) string {
	lines := strings.Split(s.text, "\n")
	if line < 1 || line > len(lines) {
		return ""
	}
	name, _, isArgument := strings.Cut(lines[line-1], " = ")
	if !isArgument {
		return ""
	}
	return strings.TrimSpace(name)
}

func (l *Lab) tryChunk(ctx context.Context, variants []Variant, deltas bool) ([]Verdict, error) {
	open := map[int]written{}
	for i, v := range variants {
		s, err := l.write(ctx, i, v)
		if err != nil {
			return nil, err
		}
		open[i] = s
	}
	verdicts := make([]Verdict, len(variants))
	for len(open) > 0 {
		run, err := l.plan(ctx, slices.Collect(maps.Values(open)), true)
		if err != nil {
			return nil, err
		}
		refused, err := l.refusals(run, variants)
		if err != nil {
			return nil, err
		}
		for i, diagnostics := range refused {
			verdicts[i] = Verdict{Errors: diagnostics, Invalid: run.File == ""}
			for _, d := range diagnostics {
				verdicts[i].Arguments = append(verdicts[i].Arguments, open[i].argumentAt(d.Line))
			}
			delete(open, i)
		}
		// One invalid variant leaves no verdict for the others: plan them again.
		if run.File != "" {
			return verdicts, l.readDeltas(ctx, run, open, verdicts, deltas)
		}
	}
	return verdicts, nil
}

// plan plans variants against their imported objects, or else as still to be created.
func (l *Lab) plan(ctx context.Context, variants []written, imported bool) (plan.Run, error) {
	if l.Budget <= 0 {
		return plan.Run{}, ErrBudget
	}
	l.Budget--
	request := plan.Request{NoRefresh: true, Overlay: plan.Overlay{Files: map[string][]byte{}, Edits: l.Edits}}
	var objects []tfstate.Object
	for _, v := range variants {
		request.Targets, request.Files[v.file] = append(request.Targets, v.address), []byte(v.text)
		if imported {
			objects = append(objects, v.object)
		}
	}
	request.State = l.State.With(objects...)
	return l.Root.Plan(ctx, request)
}

// PlanAsNew plans valid variants as objects still to be created, which shows the
// values that the provider fills in by itself. It gives the planned values of
// each, or nil where the provider refused or crashed.
func (l *Lab) PlanAsNew(ctx context.Context, variants []Variant) (planned []map[string]any, err error) {
	for chunk := range slices.Chunk(variants, MaxVariants) {
		files := make([]written, len(chunk))
		for i, v := range chunk {
			if files[i], err = l.write(ctx, i, v); err != nil {
				return nil, err
			}
		}
		snapshot := &plan.Snapshot{}
		run, err := l.plan(ctx, files, false)
		if err == nil && run.File != "" {
			snapshot, err = l.Root.Show(ctx, run)
		}
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			var values map[string]any
			if rc := snapshot.Changes[file.address]; rc != nil {
				values, _ = rc.Change.After.(map[string]any)
			}
			planned = append(planned, values)
		}
	}
	return planned, nil
}

// refusals sorts the errors of a run by variant. Any other error means that
// the provider did not get to answer.
func (l *Lab) refusals(run plan.Run, variants []Variant) (map[int][]plan.Diagnostic, error) {
	refused := map[int][]plan.Diagnostic{}
	indexOf := func(d plan.Diagnostic) (int, bool) {
		m := variantName.FindStringSubmatch(d.Address + " " + d.File + " " + d.Detail)
		if m == nil {
			return 0, false
		}
		i, err := strconv.Atoi(m[1])
		return i, err == nil && i < len(variants)
	}
	for _, p := range run.Problems {
		i, ours := indexOf(p.Diagnostic)
		if !ours || p.Environment {
			return nil, errors.New(p.Text())
		}
		refused[i] = append(refused[i], p.Diagnostic)
	}
	for _, c := range run.Crashes {
		c.Culprits, c.Report.Candidates, c.Report.Bystanders = nil, nil, nil
		for _, d := range c.Errors {
			if i, ours := indexOf(d); ours {
				c.Culprits = append(c.Culprits, variants[i].Address)
			}
		}
		l.Tally.AddCrashes(result.StageImport, []plan.Crash{c})
	}
	if len(run.Crashes) > 0 {
		return nil, errors.New("the provider crashed on the imported state written as configuration")
	}
	return refused, nil
}

func (l *Lab) readDeltas(ctx context.Context, run plan.Run, open map[int]written, verdicts []Verdict, wanted bool) error {
	changing := slices.ContainsFunc(run.Events, func(e plan.Event) bool {
		return e.Type == "planned_change" && variantName.MatchString(e.Address)
	})
	if !wanted || !changing {
		return nil
	}
	snapshot, err := l.Root.Show(ctx, run)
	if err != nil {
		return err
	}
	for i, s := range open {
		if snapshot.Changes[s.address] == nil {
			return errors.New("the plan left a configuration out")
		}
		verdicts[i].Delta = snapshot.Deltas[s.address]
	}
	return nil
}

// write puts a variant into a file of its own, as the engine's own errors have
// a range and no address. It goes beside the provider block of its object.
func (l *Lab) write(ctx context.Context, i int, v Variant) (written, error) {
	provider, err := v.Object.Provider()
	if err != nil {
		return written{}, err
	}
	moduleKey, _ := address.Split(provider.Module)
	module := l.Root.Config.Modules[moduleKey]
	if module == nil {
		return written{}, fmt.Errorf("the provider block in %s is gone", provider.Module)
	}
	local, err := l.Root.LocalName(ctx, module, provider.Source)
	if err != nil {
		return written{}, err
	}
	name := variantPrefix + strconv.Itoa(i)
	file := hclwrite.NewEmptyFile()
	body := file.Body().AppendNewBlock("resource", []string{v.Object.Type(), name}).Body()
	reference := hcl.Traversal{hcl.TraverseRoot{Name: local}}
	if provider.Alias != "" {
		reference = append(reference, hcl.TraverseAttr{Name: provider.Alias})
	}
	body.SetAttributeTraversal("provider", reference)
	v.Body.Write(body, hclgen.Style{})
	if len(v.Ignored) > 0 {
		paths := hclgen.Source("[" + strings.Join(v.Ignored, ", ") + "]")
		body.AppendNewBlock("lifecycle", nil).Body().SetAttributeRaw("ignore_changes", paths)
	}

	s := written{file: filepath.Join(module.Dir, name+".tf"), object: v.Object.As(provider.Module, name)}
	s.address, s.text = s.object.Address(), string(file.Bytes())
	return s, nil
}
