package runner

import (
	"context"
	"errors"
	"time"

	"github.com/tfroundtrip/tfroundtrip/internal/command/auditcmd"
	"github.com/tfroundtrip/tfroundtrip/internal/search/shrink"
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
	// Budget, if not 0, is when to stop. The same audit continues from there.
	Budget time.Duration
	// Restart forgets the progress of a stopped audit, and searches again for the types in Fixtures.
	Restart bool
	// Seed, if not 0, changes which arguments are set together.
	Seed uint64
	// Shard and Baseline are as in Suite.
	Shard    string
	Baseline *result.Report
	// Out, if set, is a new or empty folder for a bug report on each finding.
	Out string
	// ExcludeTypes are patterns of types to leave out.
	ExcludeTypes []string
	// ChangedSince, if set, is a git reference. Only the types whose source has changed since the
	// branch left it are audited. The checkout is Examples, or else the current folder.
	ChangedSince string
	// From and To, if set, are two releases to compare: each a version, "latest" or the path of a local build.
	From, To string
	// Fixtures, if set, is a folder that keeps the fixtures of a comparison for later ones.
	Fixtures string
}

// Audit writes and runs fixtures for the types and arguments of a provider. Its report
// has a scenario for each type. With From and To, it tells what the second release breaks or fixes.
func Audit(ctx context.Context, what AuditOptions, options Options) (*result.Report, error) {
	if err := what.validate(options); err != nil {
		return nil, err
	}
	c, err := newCommand(options)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	return auditcmd.Run(ctx, c.Shared, auditcmd.Options(what))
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
	case (what.From == "") != (what.To == ""):
		return errors.New("to compare two releases, give both --from and --to")
	case what.To == "" && what.Fixtures != "":
		return errors.New("--fixtures keeps the fixtures of a comparison; give --from and --to as well")
	case what.To != "" && what.Out != "":
		return errors.New("a comparison writes no bug reports; with --fixtures, each finding names the fixture that shows it")
	case what.Out != "":
		return shrink.CheckTarget(what.Out)
	}
	return nil
}
