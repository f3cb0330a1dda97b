package verify

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// Applier creates and destroys the resources of a plan.Root.
type Applier interface {
	Apply(context.Context) (plan.Run, error)
	Destroy(ctx context.Context, refresh bool) (plan.Run, error)
	// Edit puts a text in the place of ranges of the configuration, for good.
	Edit(ranges []hcl.Range, text string) error
	// Started reports whether the engine can be run.
	Started() bool
	State() (*tfstate.State, error)
	// Journal gives the events and errors of all applies and destroys so far.
	Journal() (plan.Run, error)
}

// maxRemovals bounds the attempts to continue without blocks that crash the provider.
const maxRemovals = 3

// Apply validates and creates the configuration. After a fault of the provider
// it returns the instances that were created all the same; nil means all.
func Apply(ctx context.Context, root *plan.Root, c Applier, t *Tally) (created []string, err error) {
	for removals := 0; ; removals++ {
		run, err := c.Apply(ctx)
		if err != nil {
			return nil, err
		}
		stage := result.StageValidate
		if slices.ContainsFunc(run.Events, func(e plan.Event) bool { return e.Type == "apply_start" && e.Action == "create" }) {
			stage = result.StageApply
		}
		if !run.Failed {
			t.MarkJudged(result.StageValidate)
			t.MarkJudged(result.StageApply)
			t.AddCrashes(stage, run.Crashes)
			return nil, nil
		}
		for _, i := range t.AddCrashes(stage, run.Crashes) {
			t.Findings[i].Location = root.Locate(t.Findings[i].Resource)
			if f := &t.Findings[i]; stage == result.StageApply && f.Resource != "" && !root.IsOffline(f.Resource) {
				f.Help += " The provider died while creating " + f.Resource + ", so the object may exist although no state records it; look for it."
			}
		}
		problems := t.reportProtocolFaults(stage, run.Problems)
		if len(run.Problems) > 0 {
			root.LearnSecrets(ctx)
		}
		switch {
		case len(problems) > 0 && stage == result.StageValidate && removals > 0:
			// Others refer to the block that was removed.
			return nil, ErrStoppedByFinding
		case len(problems) > 0:
			return nil, errors.New(string(stage) + " failed:\n" + plan.Explain(problems))
		case stage == result.StageApply:
			return createdDespiteFault(t, run)
		}
		blocks := culpritBlocks(root, run)
		if len(blocks) == 0 || removals == maxRemovals {
			return nil, ErrStoppedByFinding
		}
		if err := c.Edit(blocks, ""); err != nil {
			return nil, err
		}
	}
}

func culpritBlocks(root *plan.Root, run plan.Run) []hcl.Range {
	var blocks []hcl.Range
	for _, c := range run.Crashes {
		for _, addr := range c.Culprits {
			if r := root.Config.Resource(addr); r != nil && !strings.HasSuffix(r.Range.Filename, ".json") {
				blocks = append(blocks, r.Range)
			}
		}
	}
	return blocks
}

// DropUnfinished takes back the findings on each resource that an uncreated one
// refers to. A bucket whose policy was never created is not yet as the scenario means it.
func DropUnfinished(t *Tally, baseline *plan.Snapshot) {
	unfinished := map[string]bool{}
	var walk func(prefix string, module *tfjson.ConfigModule)
	walk = func(prefix string, module *tfjson.ConfigModule) {
		for _, r := range module.Resources {
			if !slices.ContainsFunc(t.uncreated, func(addr string) bool { return address.Config(addr) == prefix+r.Address }) {
				continue
			}
			references := slices.Clone(r.DependsOn)
			for _, expression := range r.Expressions {
				if expression != nil && expression.ExpressionData != nil {
					references = append(references, expression.References...)
				}
			}
			for _, reference := range references {
				unfinished[prefix+address.Config(reference)] = true
			}
		}
		for name, call := range module.ModuleCalls {
			walk(prefix+"module."+name+".", call.Module)
		}
	}
	if config := baseline.Plan.Config; len(t.uncreated) > 0 && config != nil {
		walk("", config.RootModule)
	}
	t.Findings = slices.DeleteFunc(t.Findings, func(f result.Finding) bool {
		doubtful := unfinished[address.Config(f.Resource)] && f.Kind != result.KindCrash && f.Stage != result.StageApply
		if doubtful && f.Severity == result.Error {
			t.Block(f.Resource, "its plan is not empty, but what builds on it was never created; run again once the fault is gone")
			delete(t.judged[f.Stage], f.Resource)
		}
		return doubtful
	})
}

func createdDespiteFault(t *Tally, run plan.Run) ([]string, error) {
	var created []string
	for _, e := range run.Events {
		if e.Type == "apply_complete" && e.Action == "create" && t.Status(e.Address) == "" {
			created = append(created, e.Address)
		}
	}
	for _, e := range run.Events {
		if e.Type != "planned_change" || e.Action != "create" || slices.Contains(created, e.Address) {
			continue
		}
		t.uncreated = append(t.uncreated, e.Address)
		if t.Status(e.Address) == "" {
			t.Block(e.Address, "a fault of the provider kept it from being created")
		}
	}
	if len(created) == 0 {
		return nil, ErrStoppedByFinding
	}
	return created, nil
}
