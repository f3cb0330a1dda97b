package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// CheckOptions say what Check verifies. By default that is the pending import blocks.
type CheckOptions struct {
	// Dir is the root module; it defaults to the current folder.
	Dir string
	// All also imports again, in a private copy, all that is in state.
	All bool
	// Resources, if set, limits the check to these resources or modules, whether
	// they are pending or in state.
	Resources []string
	// Upgrade, if set, names a provider and the release to go To. Only what that
	// release makes new fails.
	Upgrade *result.Upgrade
	Record  Record
}

// Check verifies the imports of an existing root module. It changes nothing in
// the folder, the backend or the cloud.
func Check(ctx context.Context, check CheckOptions, options Options) (*result.Report, error) {
	if options.ImportMethod == verify.ByCommand {
		return nil, errors.New("check cannot use the import command, which writes state")
	}
	tape, err := newCheckTape(check, options)
	if err != nil {
		return nil, err
	}
	w, err := openShared(options)
	if err != nil {
		return nil, err
	}
	defer w.close()
	report, err := w.inspectRoot(ctx, "check", check.Dir, func(ctx context.Context, r *realRoot) error {
		return (&checker{realRoot: r, CheckOptions: check, provenIDs: map[string]string{}}).record(ctx, tape)
	})
	if err == nil {
		report.Upgrade = check.Upgrade
		w.reportTape(ctx, tape, report.Scenarios[0].Name, &report.Scenarios[0])
	}
	return report, err
}

type checker struct {
	*realRoot
	CheckOptions
	// rules gives import IDs, and expect and ignore blocks.
	rules *scenario.Scenario
	// provenIDs are import IDs that the configuration gave or a provider took.
	provenIDs map[string]string
	// baseline is the first plan, once there is one.
	baseline *verify.Snapshot
}

func (c *checker) run(ctx context.Context) (err error) {
	if c.rules == nil {
		if c.rules, err = scenario.Load(c.session.Workspace.Source); err != nil {
			return err
		}
	}
	var to string
	if c.Upgrade != nil {
		if _, to, err = resolveUpgrade(ctx, c.session, *c.Upgrade); err != nil {
			return err
		}
	} else if !c.reimports() && len(c.session.Config.Root.Imports) == 0 {
		c.result.Reason = "it has no import blocks; --all checks what is in state"
		return nil
	}
	if err := c.start(ctx); err != nil {
		return err
	}

	c.session.Clock.Stage("import")
	snapshot, planErr := verify.LookPending(ctx, c.session, &c.tally, c.state)
	if snapshot == nil {
		return planErr
	}
	c.baseline = snapshot
	pending, inState, err := c.choose(snapshot)
	if err != nil {
		return errors.Join(planErr, err)
	}
	c.result.UnrelatedChanges = snapshot.Unrelated(pending)
	imported, err := verify.Pending(ctx, c.session, &c.tally, snapshot, pending)
	if err == nil {
		err = c.reimport(ctx, &c.tally, snapshot, inState, imported)
	}
	c.applyRules()
	if err = errors.Join(planErr, err); err != nil || c.Upgrade == nil {
		return err
	}
	return c.upgrade(ctx, to, snapshot, pending, inState)
}

func (c *checker) reimports() bool { return c.All || len(c.Resources) > 0 }

// choose picks the imports that are pending, and the resources in state to import again.
func (c *checker) choose(snapshot *verify.Snapshot) (pending, inState []string, err error) {
	for _, addr := range snapshot.Addresses() {
		change := snapshot.Changes[addr].Change
		switch {
		case len(c.Resources) > 0 && !slices.ContainsFunc(c.Resources, func(target string) bool { return address.Covers(target, addr) }):
		case change.Importing != nil:
			pending = append(pending, addr)
		case c.reimports() && snapshot.Resources[addr] != nil && !change.Actions.Delete() && !change.Actions.Forget():
			inState = append(inState, addr)
		}
	}
	for _, target := range c.Resources {
		if !slices.ContainsFunc(slices.Concat(pending, inState, c.tally.Addresses()), func(addr string) bool { return address.Covers(target, addr) }) {
			return nil, nil, fmt.Errorf("%s is neither in state nor the target of an import block", target)
		}
	}
	if len(pending)+len(inState) == 0 && c.Upgrade == nil {
		c.result.Reason = "the targets of all its import blocks are in state already; --all checks those"
		if c.All {
			c.result.Reason = "it has no state and no import blocks"
		}
	}
	return pending, inState, nil
}

// reimport imports addresses that are in the snapshot's state, then examines
// them together with those imported earlier.
func (c *checker) reimport(ctx context.Context, t *verify.Tally, snapshot *verify.Snapshot, addresses []string, imported []verify.Imported) error {
	for _, im := range imported {
		c.provenIDs[address.Key(im.Target.Address)] = im.Target.ID
	}
	if len(addresses) > 0 {
		written, err := verify.DropImportBlocks(c.session)
		if err != nil {
			return err
		}
		c.provenIDs = merged(written, c.provenIDs)
		targets, err := verify.Targets(c.session, t, snapshot, addresses, c.rules, scenario.Run{}, c.ImportMethod)
		if err != nil {
			return err
		}
		for i := range targets {
			if target := &targets[i]; target.Method == verify.ByCommand {
				target.Method = verify.ByID
			} else if id := c.provenIDs[address.Key(target.Address)]; id != "" && !target.Known {
				target.ID, target.Known = id, true
			}
		}
		importer := &verify.Importer{Session: c.session, Baseline: snapshot, Tally: t, GuessHelp: verify.RootBlockHelp}
		again, err := importer.Run(ctx, targets)
		if err != nil {
			return err
		}
		for _, im := range again {
			c.provenIDs[address.Key(im.Target.Address)] = im.Target.ID
		}
		imported = append(imported, again...)
	}
	return c.probeAndAdvise(ctx, c.session, t, c.rules, snapshot, imported)
}

// upgrade plans the same state with the new release, and repeats the imports.
func (c *checker) upgrade(ctx context.Context, to string, before *verify.Snapshot, pending, inState []string) (err error) {
	old, state := c.tally, c.state
	c.tally = verify.Tally{}
	c.result.Upgrade, err = switchProvider(ctx, c.session, c.Upgrade.Provider, to, &old, &c.tally, before, func(after *verify.Snapshot) error {
		if len(pending) == 0 || len(inState) > 0 {
			return c.reimport(ctx, &c.tally, after, append(inState, pending...), nil)
		}
		snapshot, planErr := verify.LookPending(ctx, c.session, &c.tally, state)
		if snapshot == nil {
			return planErr
		}
		imported, err := verify.Pending(ctx, c.session, &c.tally, snapshot, pending)
		if err == nil {
			err = c.reimport(ctx, &c.tally, snapshot, nil, imported)
		}
		return errors.Join(planErr, err)
	})
	for _, addr := range before.Addresses() {
		if c.tally.Status(addr) == "" && before.Resources[addr] != nil && c.tally.Judged(addr, result.StageUpgrade) {
			c.tally.Set(result.Resource{Address: addr, Status: result.Passed})
		}
	}
	c.applyRules()
	markChanges(&old, &c.tally)
	return err
}

// applyRules applies expect and ignore blocks. A check covers what it is asked
// to, so a rule about anything else is not stale.
func (c *checker) applyRules() {
	c.tally.Findings = c.rules.ApplyRules(c.tally.Findings, scenario.RuleContext{
		Resources:       c.tally.Addresses(),
		ProviderVersion: func(addr string) string { return c.session.ProviderOf(addr).Version },
		Verified: func(addr string, stage result.Stage) bool {
			return c.tally.Status(addr) == result.Passed && c.tally.Judged(addr, stage)
		},
	})
}
