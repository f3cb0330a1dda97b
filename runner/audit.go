package runner

import (
	"context"
	"errors"
	"time"

	"github.com/tfroundtrip/tfroundtrip/internal/attempt"
	"github.com/tfroundtrip/tfroundtrip/internal/search/shrink"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// AuditOptions say what Audit tries.
type AuditOptions struct {
	// Provider is a local name or a source.
	Provider string
	// Paths hold the suite whose services and provider settings are used, and scenarios
	// to start from. They default to the current folder.
	Paths []string
	// Examples is a checkout of the provider, and Values a file of values to try. Either may be empty.
	Examples, Values string
	// Types are patterns, in which * is any text. With none, all types are audited.
	Types []string
	// Budget, if not 0, is when to stop. The same audit goes on from there.
	Budget time.Duration
	// Restart forgets the progress of a stopped audit.
	Restart bool
	// Seed, if not 0, changes which arguments are set together.
	Seed uint64
	// Shard and Baseline are as in Suite.
	Shard    string
	Baseline *result.Report
	// Out, if set, is a new or empty folder for a bug report on each finding.
	Out string
}

// Audit writes and runs fixtures for the types and arguments of a provider. Its report
// has a scenario for each type.
func Audit(ctx context.Context, what AuditOptions, options Options) (*result.Report, error) {
	if err := what.validate(options); err != nil {
		return nil, err
	}
	options.NoProbe, options.NoAdvice = true, true
	c, err := newCommand(options)
	if err != nil {
		return nil, err
	}
	defer c.close()
	var jobs []*job
	au := &attempt.Audit{Shared: c.Shared, What: attempt.AuditOptions(what), Parallel: c.parallel()}
	au.Inspect = func(s *scenario.Scenario) attempt.Job {
		one, _ := c.jobsOf(s) // There is one engine at most.
		one[0].Err = one[0].inspect(c.Inputs())
		jobs = append(jobs, one[0])
		return one[0].read()
	}
	defer au.Close()
	base, err := au.Open(ctx)
	if err != nil {
		return nil, err
	}
	if err := c.checkNames(jobs); err != nil {
		return nil, err
	}
	if base.Risk != "" {
		base.Risk += ", and would create, change and destroy every type that is audited, settings of the whole account too"
	}
	if err := c.approve(ctx, []*job{{Spec: base.Spec, risk: base.Risk}}); err != nil {
		return nil, err
	}
	return au.Search(ctx, func(types []result.Scenario) *result.Report { return c.report(ctx, "audit", types) })
}

func (what AuditOptions) validate(options Options) error {
	switch {
	case what.Provider == "":
		return errors.New("name the provider to audit")
	case len(options.Engines) > 1:
		return errors.New("an audit runs on one engine")
	case options.rehearses():
		return errors.New("an audit does not rehearse; run the scenario of a finding for that")
	case options.Keep:
		return errors.New("an audit has thousands of work folders and keeps none; --out writes the fixtures of its findings")
	case what.Budget < 0:
		return errors.New("a budget cannot be negative")
	case what.Out != "":
		return shrink.CheckTarget(what.Out)
	}
	return nil
}
