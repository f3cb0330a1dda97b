package probe

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/engine"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/session"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclgen"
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
}

// Verdict is the provider's answer to a variant.
type Verdict struct {
	// Errors is empty when the variant was accepted.
	Errors []engine.Diagnostic
	// arguments holds, for each error, the argument on whose line it is.
	arguments []string
	// Invalid is set when validation refused it, which hides errors of the plan.
	Invalid bool
	// Delta is what the plan of an accepted variant does, if that was asked for.
	Delta verify.Delta
}

// Accepted reports whether the variant was planned without an error.
func (v Verdict) Accepted() bool { return len(v.Errors) == 0 }

// Lab plans many variants at once, as extra resources with a written state and
// no refresh, so that nothing is asked of the cloud about them.
type Lab struct {
	Session *session.Session
	// State is the rest of the state, which provider blocks may depend on.
	State *tfstate.State
	// Tally takes the crashes.
	Tally *verify.Tally
	// Budget is the number of plans that may still be run.
	Budget int
}

const (
	variantPrefix = "tfroundtrip_variant_"
	// maxVariants bounds one plan, and its command line.
	maxVariants = 1000
)

var variantName = regexp.MustCompile(variantPrefix + `(\d+)`)

// Try gives a verdict for each variant. With deltas set, it also reads the
// plans of the accepted ones, which takes one more engine command.
func (l *Lab) Try(ctx context.Context, variants []Variant, deltas bool) ([]Verdict, error) {
	var verdicts []Verdict
	for chunk := range slices.Chunk(variants, maxVariants) {
		some, err := l.tryChunk(ctx, chunk, deltas)
		if err != nil {
			return nil, err
		}
		verdicts = append(verdicts, some...)
	}
	return verdicts, nil
}

// staged is a variant that has been written into the workspace.
type staged struct {
	file, address string
	object        tfstate.Object
	text          string
}

func (s staged) argumentAt(line int) string {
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
	open := map[int]staged{}
	defer func() {
		for _, s := range open {
			os.Remove(s.file)
		}
	}()
	for i, v := range variants {
		s, err := l.stage(ctx, i, v)
		if err != nil {
			return nil, err
		}
		open[i] = s
	}
	verdicts := make([]Verdict, len(variants))
	for len(open) > 0 {
		run, err := l.plan(ctx, open)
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
				verdicts[i].arguments = append(verdicts[i].arguments, open[i].argumentAt(d.Line))
			}
			os.Remove(open[i].file)
			delete(open, i)
		}
		// One invalid variant leaves no verdict for the others: plan them again.
		if run.File != "" {
			return verdicts, l.readDeltas(ctx, run, open, verdicts, deltas)
		}
	}
	return verdicts, nil
}

func (l *Lab) plan(ctx context.Context, open map[int]staged) (session.Run, error) {
	if l.Budget <= 0 {
		return session.Run{}, ErrBudget
	}
	l.Budget--
	request := engine.PlanRequest{NoRefresh: true}
	var objects []tfstate.Object
	for _, s := range open {
		request.Targets, objects = append(request.Targets, s.address), append(objects, s.object)
	}
	request.State = l.State.With(objects...)
	return l.Session.Plan(ctx, request)
}

// refusals sorts the errors of a run by variant. Any other error means that
// the provider did not get to answer.
func (l *Lab) refusals(run session.Run, variants []Variant) (map[int][]engine.Diagnostic, error) {
	refused := map[int][]engine.Diagnostic{}
	indexOf := func(d engine.Diagnostic) (int, bool) {
		m := variantName.FindStringSubmatch(d.Address + " " + d.File + " " + d.Detail)
		if m == nil {
			return 0, false
		}
		i, err := strconv.Atoi(m[1])
		return i, err == nil && i < len(variants)
	}
	for _, p := range run.Problems {
		i, ours := indexOf(p.Diagnostic)
		if !ours || verify.IsEnvironmentError(variantName.ReplaceAllString(p.Text(), "")) {
			return nil, errors.New(p.Text())
		}
		refused[i] = append(refused[i], p.Diagnostic)
	}
	for _, c := range run.Crashes {
		c.Culprits, c.Report.Candidates, c.Report.Bystanders = nil, nil, nil
		for _, d := range c.Lines {
			if i, ours := indexOf(d); ours {
				c.Culprits = append(c.Culprits, variants[i].Address)
			}
		}
		l.Tally.AddCrashes(result.StageImport, []session.Crash{c})
	}
	if len(run.Crashes) > 0 {
		return nil, errors.New("the provider crashed on the imported state written as configuration")
	}
	return refused, nil
}

func (l *Lab) readDeltas(ctx context.Context, run session.Run, open map[int]staged, verdicts []Verdict, wanted bool) error {
	changing := slices.ContainsFunc(run.Events, func(e engine.Event) bool {
		return e.Type == "planned_change" && variantName.MatchString(e.Address)
	})
	if !wanted || !changing {
		return nil
	}
	plan, err := l.Session.Show(ctx, run)
	if err != nil {
		return err
	}
	snapshot := verify.NewSnapshot(plan, l.Session.Schema)
	for i, s := range open {
		if snapshot.Changes[s.address] == nil {
			return errors.New("the plan left a configuration out")
		}
		verdicts[i].Delta = snapshot.Deltas[s.address]
	}
	return nil
}

// stage writes a variant into a file of its own, as the engine's own errors have
// a range and no address. It goes beside the provider block of its object.
func (l *Lab) stage(ctx context.Context, i int, v Variant) (staged, error) {
	provider, err := v.Object.Provider()
	if err != nil {
		return staged{}, err
	}
	moduleKey, _ := address.Split(provider.Module)
	module := l.Session.Config.Modules[moduleKey]
	if module == nil {
		return staged{}, fmt.Errorf("the provider block in %s is gone", provider.Module)
	}
	local, err := l.Session.LocalName(ctx, module, provider.Source)
	if err != nil {
		return staged{}, err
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

	s := staged{file: filepath.Join(module.Dir, name+".tf"), object: v.Object.As(provider.Module, name)}
	s.address, s.text = s.object.Address(), string(file.Bytes())
	return s, os.WriteFile(s.file, file.Bytes(), 0o600)
}
