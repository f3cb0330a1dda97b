package attempt

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/go-version"

	"github.com/tfroundtrip/tfroundtrip/internal/base/secret"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/install"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/session"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/terragrunt"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/ledger"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// terragruntTurn lets one unit at a time be prepared and copied.
var terragruntTurn sync.Mutex

// startTerragrunt has Terragrunt prepare the unit in options.Dir. It points options
// and the attempt's environment at the result, and returns the plan's arguments.
func (a *Attempt) startTerragrunt(ctx context.Context, options *session.Options) ([]string, error) {
	options.Engine = cmp.Or(options.Engine, terragrunt.Engine(options.Dir))
	anyRelease := func(install.Engine) version.Constraints { return nil }
	engine, err := a.Cache.Engine(ctx, options.Engine, &install.Root{Dir: options.Dir, Required: anyRelease})
	if err != nil {
		return nil, err
	}
	program, err := terragrunt.Program(ctx, a.Cache)
	if err != nil {
		return nil, err
	}
	// The plan's environment is written to disk, so cleanup must find it if we are killed.
	entry, err := ledger.Begin(a.StateDir)
	if err != nil {
		return nil, err
	}
	a.onClose(entry.Remove)

	// The limit is for preparing only, since Terragrunt then waits for the whole check.
	running, stop := context.WithCancelCause(ctx)
	a.onClose(func() error { stop(nil); return nil })
	limit := time.AfterFunc(a.TimeLimit, func() { stop(fmt.Errorf("terragrunt did not start the plan within %s (timeout)", a.TimeLimit)) })
	paused, err := terragrunt.Start(running, program, options.Dir, engine.Path, entry.Dir)
	limit.Stop()
	if errors.Is(err, terragrunt.ErrExcluded) {
		a.Result.Reason = err.Error()
		return nil, verify.ErrStoppedByFinding // It ends the attempt as skipped, not errored.
	} else if err != nil {
		var secrets secret.Set
		secrets.AddEnv(a.env)
		return nil, errors.New(secrets.Scrub(err.Error()))
	}
	a.onClose(func() error {
		limit.Reset(a.TimeLimit)
		defer limit.Stop()
		if err := paused.Resume(); err != nil && ctx.Err() == nil {
			a.Result.Notes = append(a.Result.Notes, "An after hook failed, perhaps because it needs a plan file: "+err.Error())
		}
		return nil
	})
	options.Dir, a.env = paused.Dir, paused.Env
	return paused.Args, nil
}

// reportOnUnit makes findings and advice point at the unit's files, and never at
// its cache.
func (a *Attempt) reportOnUnit() {
	s, unit := a.Session, a.Spec.Scenario.Dir
	s.Original = func(path string) string {
		cached := s.Workspace.Original(path)
		if rel, err := filepath.Rel(s.Workspace.Source, cached); err == nil && (rel == "." || sameText(cached, filepath.Join(unit, rel))) {
			return filepath.Join(unit, rel)
		}
		return cached
	}
	a.unitInputs = result.Location{File: tfconfig.Display(filepath.Join(unit, terragrunt.ConfigFile)), Line: terragrunt.InputsLine(unit)}
	a.onClose(func() error {
		for i := range a.Tally.Findings {
			f := &a.Tally.Findings[i]
			f.Location = a.outsideCache(cmp.Or(f.Location, s.Locate(f.Resource)))
			if f.Advice != nil {
				adviseOnUnit(f.Advice, a.unitInputs.File)
			}
		}
		return nil
	})
}

// outsideCache gives a unit's inputs in the place of a line in its cache.
func (a *Attempt) outsideCache(at *result.Location) *result.Location {
	if at != nil && a.unitInputs.File != "" && terragrunt.InCache(at.File) {
		return new(a.unitInputs)
	}
	return at
}

func sameText(path, other string) bool {
	text, err := os.ReadFile(path)
	otherText, otherErr := os.ReadFile(other)
	return err == nil && otherErr == nil && bytes.Equal(text, otherText)
}

func adviseOnUnit(advice *result.Advice, configFile string) {
	if slices.ContainsFunc(advice.Edits.Items(), func(edit result.Edit) bool { return terragrunt.InCache(edit.File) }) {
		advice.Edits, advice.Diff, advice.DiffRoot = result.List[result.Edit]{}, "", ""
		advice.Summary += "; make that edit in the source that " + configFile + " names, as Terragrunt overwrites its cache"
	}
}
