package checkcmd

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/hashicorp/go-version"
	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/attempt"
	"github.com/tfroundtrip/tfroundtrip/internal/base/files"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/install"
	"github.com/tfroundtrip/tfroundtrip/internal/search/moves"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// maxOpenCopies bounds the memory that the providers of many roots take.
const maxOpenCopies = 3

// Movable is a checked root whose plan destroys or creates something. Objects may move between
// roots, so the search starts once all are checked, and opens new copies if it has anything to plan.
type Movable struct {
	root  *moves.Root
	spec  attempt.Spec
	state *tfstate.State
	// outcome is the root's result, which gets the advice.
	outcome *result.Scenario

	// ctx, attempt and stop are set while a copy is open.
	ctx     context.Context
	attempt *attempt.Attempt
	stop    func()
}

// NewMovable returns nil if the attempt has nothing to look for. planned may be nil.
func NewMovable(a *attempt.Attempt, planned *plan.Snapshot) *Movable {
	if planned == nil || !a.NoChanges || a.NoAdvice || a.State == nil {
		return nil
	}
	root := moves.NewRoot(a.Root(), planned, a.State, a.Rules)
	if root == nil {
		return nil
	}
	dir := files.Resolved(a.Spec.Scenario.Dir)
	root.Name, root.Removed = a.Result.Name, removedSyntax(a.Session.Engine)
	root.File = filepath.Join(dir, tfconfig.FreeFileName("moves", dir))
	return &Movable{root: root, spec: a.Spec, state: a.State}
}

// For names the result that is to get the advice.
func (m *Movable) For(outcome *result.Scenario) *Movable {
	m.outcome, m.root.Findings = outcome, outcome.Findings
	return m
}

func removedSyntax(e install.Engine) moves.RemovedSyntax {
	isBefore := func(release string) bool { return e.Version.Core().LessThan(version.Must(version.NewVersion(release))) }
	switch {
	case isBefore("1.7.0"):
		return moves.NoRemovedBlock
	case e.Kind == install.Tofu && isBefore("1.10.0"):
		return moves.BareRemovedBlock
	}
	return moves.RemovedWithLifecycle
}

// FindMoves gives advice to the results of some roots on one engine, and their new files to fixes, which may be nil.
func FindMoves(ctx context.Context, shared *attempt.Shared, movables []*Movable, fixes *FixCollector) {
	movables = slices.DeleteFunc(movables, func(m *Movable) bool {
		isRefused := slices.ContainsFunc(m.outcome.Findings, func(f result.Finding) bool {
			return f.Kind == result.KindInvalidConfig
		})
		if isRefused {
			m.outcome.Notes = append(m.outcome.Notes, "Moved blocks are looked for once the configuration is no longer refused.")
		}
		return isRefused
	})
	copies := &openCopies{shared: shared.With(func(s *attempt.Settings) {
		s.Rehearse, s.AllowStateOnly, s.Keep = false, false, false
	})}
	defer copies.keep(0)
	for _, m := range movables {
		m.root.Use = func(ctx context.Context, use func(context.Context, *plan.Root) error) error {
			if err := copies.open(ctx, m); err != nil {
				return err
			} else if err := use(m.ctx, m.attempt.Root()); err != nil {
				return errors.New(m.attempt.Session.Secrets.Scrub(err.Error()))
			}
			return nil
		}
		m.root.Others = copies.othersOf(ctx, m)
	}
	written := moves.Search(ctx, lo.Map(movables, func(m *Movable, _ int) *moves.Root { return m.root }), fixes != nil)
	for _, file := range written {
		m, _ := lo.Find(movables, func(m *Movable) bool { return m.root == file.Root })
		fixes.addBlocks(m.spec.Scenario.Dir, file)
	}
}

// openCopies keeps the copies that were used last, so that most plans need no new providers.
type openCopies struct {
	shared *attempt.Shared
	// recent ends with the latest.
	recent []*Movable
}

// open runs an attempt as far as its providers' start, and holds it there until it is closed.
func (o *openCopies) open(ctx context.Context, m *Movable) error {
	if o.recent = lo.Without(o.recent, m); m.attempt == nil {
		o.keep(maxOpenCopies - 1)
		spec := m.spec
		spec.Label += " (looking for moves)"
		var outcome result.Scenario
		source := attempt.RootSource{OneOfMany: true, State: m.state}
		next, stop := iter.Pull2(func(yield func(context.Context, *attempt.Attempt) bool) {
			outcome = o.shared.Run(ctx, spec, source, func(ctx context.Context, a *attempt.Attempt) error {
				err := a.StartProviders(ctx)
				if err == nil {
					a.Clock.Stage("moves")
					yield(ctx, a)
				}
				return err
			})
			m.addTime(outcome)
			status := lo.Ternary(outcome.Status == result.Errored, result.Errored, result.Passed)
			o.shared.Progress.Done(&result.Scenario{Name: spec.Label, Status: status, DurationMS: outcome.DurationMS})
		})
		if m.ctx, m.attempt, _ = next(); m.attempt == nil {
			return errors.New(cmp.Or(outcome.Reason, "a provider did not start"))
		}
		m.stop = stop
	}
	o.recent = append(o.recent, m)
	return nil
}

// keep closes all but the latest copies.
func (o *openCopies) keep(most int) {
	for ; len(o.recent) > most; o.recent = o.recent[1:] {
		o.recent[0].stop()
		o.recent[0].attempt = nil
	}
}

// addTime counts a copy's commands for the root.
func (m *Movable) addTime(copied result.Scenario) {
	later := func(span result.Span, _ int) result.Span {
		span.StartMS += m.outcome.DurationMS
		return span
	}
	if own := m.outcome.Timings; own != nil && copied.Timings != nil {
		own.Stages = append(own.Stages, lo.Map(copied.Timings.Stages, later)...)
		own.Commands = append(own.Commands, lo.Map(copied.Timings.Commands, later)...)
	}
	m.outcome.DurationMS += copied.DurationMS
}

// othersOf gives moves.Root.Others.
func (o *openCopies) othersOf(ctx context.Context, m *Movable) func() []plan.Environment {
	var foundIn *attempt.Attempt
	var others []plan.Environment
	ownFiles := sync.OnceValue(func() []string {
		entries, _ := os.ReadDir(filepath.Dir(m.root.File)) // The folder has just been read.
		return lo.FilterMap(entries, func(entry os.DirEntry, _ int) (string, bool) {
			isOwn := filepath.Ext(entry.Name()) == ".tf" && entry.Type().IsRegular()
			return filepath.Join(filepath.Dir(m.root.File), entry.Name()), isOwn
		})
	})
	return func() []plan.Environment {
		if err := o.open(ctx, m); err != nil {
			return []plan.Environment{{Name: "any other environment", Err: err}}
		} else if foundIn != m.attempt {
			// A folder that links to some of the files does not read a new one. One that calls the root as a module does.
			foundIn, others = m.attempt, slices.DeleteFunc(m.attempt.OtherEnvironments(m.ctx), func(e plan.Environment) bool {
				return e.Files != nil && (len(ownFiles()) == 0 || !lo.Every(e.Files, ownFiles()))
			})
		}
		return others
	}
}
