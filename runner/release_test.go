package runner_test

import (
	"context"

	"github.com/tfroundtrip/tfroundtrip/result"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

// workflow is the shape of most commands' functions.
type workflow[Request any] = func(context.Context, Request, runner.Options) (*result.Report, error)

// The released docs promise a function for each command, and show the other names below.
// If this file stops compiling, programs that follow those docs have broken too.
var (
	_ workflow[runner.Suite]           = runner.Run
	_ workflow[runner.CheckOptions]    = runner.Check
	_ workflow[runner.DiscoverOptions] = runner.Discover
	_ workflow[runner.GenerateOptions] = runner.Generate
	_ workflow[runner.AuditOptions]    = runner.Audit
	_ workflow[runner.ShrinkOptions]   = runner.Shrink
	_ workflow[runner.Range]           = runner.Bisect
	_ workflow[runner.CleanupOptions]  = runner.Cleanup

	_ func(context.Context, runner.CheckOptions, runner.FixOptions, runner.Options) (*runner.Fixed, error) = runner.Fix
	_ func(context.Context, result.Upgrade, runner.Suite, runner.Options) (*result.Report, error)          = runner.Upgrade
	_ func(context.Context, runner.Suite, runner.MutateOptions, runner.Options) (*result.Report, error)    = runner.Mutate
	_ func(context.Context, runner.Suite, runner.Options) ([]string, error)                                = runner.Install
	_ func(context.Context, runner.Options) (*result.Report, bool, error)                                  = runner.Demo

	_ = runner.Suite{Paths: []string{"testdata/queue"}}
	_ = runner.Options{
		Engines: []string{"terraform@1.15.5"}, Source: "conda-forge", Approve: func(context.Context, []string) bool { return true },
	}
	_ = result.Report{Scenarios: []result.Scenario{{Findings: []result.Finding{{Kind: "drift", Resource: "a.b", Paths: []string{"c"}}}}}}
	_ = func(r *result.Report) bool { return r.ExitCode() == result.ExitClean }
)
