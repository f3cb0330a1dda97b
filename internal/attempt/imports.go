package attempt

import (
	"cmp"
	"context"
	"slices"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/search/probe"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// VerifyImports imports addresses of the baseline's state again, then probes and
// advises on them together with those that were imported earlier.
func (a *Attempt) VerifyImports(ctx context.Context, baseline *plan.Snapshot, addresses []string, earlier ...verify.Imported) error {
	a.Clock.Stage("import")
	imported := earlier
	if len(addresses) > 0 {
		targets, err := a.importTargets(baseline, addresses)
		if err != nil {
			return err
		}
		importer := &verify.Importer{Root: a.Root(), Baseline: baseline, Tally: &a.Tally, GuessHelp: verify.RootBlockHelp}
		if a.live != nil {
			importer.Command, importer.GuessHelp, importer.IDs = a.live.Creator.Import, verify.ScenarioBlockHelp, &a.live.IDs
		}
		again, err := importer.Run(ctx, targets)
		if err != nil {
			return err
		}
		imported = slices.Concat(earlier, again)
		a.requireImporters()
	}
	for _, im := range onlyImports(imported) {
		a.provenIDs[address.Key(im.Target.Address)] = im.Target.ID
	}
	if a.Spec.SkipSearches {
		return nil
	}
	if err := a.rehearseImports(ctx, imported); err != nil {
		return err
	}
	return a.probeAndAdvise(ctx, baseline, imported)
}

func onlyImports(imported []verify.Imported) []verify.Imported {
	return slices.DeleteFunc(slices.Clone(imported), func(im verify.Imported) bool { return im.Origin != "" })
}

// importTargets says how to import each address. An ID that an import block gives,
// or that another release of the provider accepted, is no guess.
func (a *Attempt) importTargets(baseline *plan.Snapshot, addresses []string) ([]verify.Target, error) {
	written := map[string]string{}
	for _, block := range a.Session.Config.Root.Imports {
		written[address.Key(block.Instance)] = block.ID
	}
	targets, err := a.targetsByRules(&a.Tally, baseline, addresses)
	for i := range targets {
		target, key := &targets[i], address.Key(targets[i].Address)
		if id := cmp.Or(a.provenIDs[key], written[key]); id != "" && !target.Known {
			target.ID, target.Known = id, true
		}
		if target.Method == verify.ByCommand && a.live == nil {
			// The import command writes state.
			target.Method = verify.ByID
		}
	}
	return targets, err
}

func (a *Attempt) targetsByRules(t *verify.Tally, baseline *plan.Snapshot, addresses []string) ([]verify.Target, error) {
	if a.live == nil {
		return verify.Targets(a.Root(), t, baseline, addresses, a.Rules, scenario.Run{}, a.ImportMethod)
	}
	targets, err := verify.Targets(a.Root(), t, baseline, addresses, a.Rules, a.live.run, cmp.Or(a.ImportMethod, a.Rules.ImportMethod))
	for i, target := range targets {
		targets[i] = a.live.IDs.Improve(a.Root(), baseline, target)
	}
	return targets, err
}

// probeAndAdvise runs the searches that follow an import. baseline is a plan whose
// state holds all the imported addresses.
func (a *Attempt) probeAndAdvise(ctx context.Context, baseline *plan.Snapshot, imported []verify.Imported) error {
	if a.NoProbe {
		a.Session.Note("Exclusive attributes were not looked for.")
	} else {
		a.Clock.Stage("probe")
		if err := probe.Run(ctx, a.Root(), &a.Tally, baseline.State, onlyImports(imported)); err != nil {
			return err
		}
	}
	return a.advise(ctx, baseline, imported)
}

// ApplyRules applies the expect and ignore blocks to the findings.
func (a *Attempt) ApplyRules() {
	t := &a.Tally
	t.Findings = a.Rules.ApplyRules(t.Findings, scenario.RuleContext{
		Resources: t.Addresses(), ProviderVersion: a.providerVersion,
		Verified: func(addr string, stage result.Stage) bool {
			if a.live == nil {
				// A check covers what it is asked to, so a rule about anything else is not stale.
				return t.Status(addr) == result.Passed && t.Judged(addr, stage)
			}
			return a.Result.Status != result.Errored && t.Status(addr) != result.Errored && t.Judged(addr, stage)
		},
	})
}

func (a *Attempt) providerVersion(addr string) string { return a.Session.ProviderOf(addr).Version }
