package attempt

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/go-version"

	"github.com/tfroundtrip/tfroundtrip/internal/base/secret"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/install"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/session"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/terragrunt"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/ledger"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// unit is the source for a Terragrunt unit: the root module that Terragrunt prepares for it.
type unit struct{ RootSource }

// terragruntTurn lets one unit at a time be prepared and copied. Terragrunt also refreshes
// the caches of a unit's dependencies, which may be the very files that another attempt is copying.
var terragruntTurn sync.Mutex

// Open implements Source.
func (u unit) Open(ctx context.Context, a *Attempt) error {
	terragruntTurn.Lock()
	defer terragruntTurn.Unlock()
	options := a.SessionOptions(a.Spec)
	paused, err := a.startTerragrunt(ctx, &options)
	if err != nil {
		return err
	}
	// Terragrunt copies a unit's own files into its cache.
	if filepath.Dir(u.Without) == options.Dir {
		u.Without = filepath.Join(paused.Dir, filepath.Base(u.Without))
	}
	options.Dir, a.env = paused.Dir, paused.Env
	if err := u.open(ctx, a, options, paused.Args); err != nil {
		return err
	}
	a.reportOnUnit()

	limited, cancel := WithTimeLimit(ctx, a.TimeLimit, "timeout")
	defer cancel()
	mocks, err := paused.Mocks(limited)
	if err != nil {
		err = fmt.Errorf("whether Terragrunt used mock outputs is not known: %w", err)
	} else if len(mocks) > 0 {
		err = fmt.Errorf("the plan rests on mock outputs (%s), so it is not the plan that will be applied; "+
			"apply the dependencies first", strings.Join(mocks, ", "))
	}
	a.failIfPlanned(func() error { return err })
	return nil
}

// startTerragrunt has Terragrunt prepare the unit in options.Dir, and chooses the engine.
func (a *Attempt) startTerragrunt(ctx context.Context, options *session.Options) (*terragrunt.Plan, error) {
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
	entry, err := ledger.Begin(a.StateDir)
	if err != nil {
		return nil, err
	}
	a.onClose(entry.Remove)

	// The limit is for preparing only, since Terragrunt then waits for the whole check.
	running, stop := context.WithCancelCause(ctx)
	a.onClose(func() error { stop(nil); return nil })
	limit := time.AfterFunc(a.TimeLimit, func() {
		stop(fmt.Errorf("terragrunt did not start the plan within %s (timeout)", a.TimeLimit))
	})
	paused, err := terragrunt.Start(running, program, options.Dir, engine.Path, entry.Dir)
	limit.Stop()
	if errors.Is(err, terragrunt.ErrExcluded) {
		return nil, a.skip(err.Error())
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
	return paused, nil
}

// reportOnUnit makes findings and advice point at the unit's files, and never at
// its cache.
func (a *Attempt) reportOnUnit() {
	s, dir := a.Session, a.Spec.Scenario.Dir
	s.Original = func(path string) string {
		cached := s.Workspace.Original(path)
		rel, err := filepath.Rel(s.Workspace.Source, cached)
		if err == nil && (rel == "." || sameText(cached, filepath.Join(dir, rel))) {
			return filepath.Join(dir, rel)
		}
		return cached
	}
	a.onClose(func() error {
		for i := range a.Tally.Findings {
			f := &a.Tally.Findings[i]
			f.Location = a.outsideCache(cmp.Or(f.Location, s.Locate(f.Resource)))
		}
		return nil
	})
}

// unitConfig names the terragrunt.hcl of a unit, as reports show it. It is empty for any other folder.
func (a *Attempt) unitConfig() string {
	if dir := a.Spec.Scenario.Dir; terragrunt.IsUnit(dir) {
		return tfconfig.Display(filepath.Join(dir, terragrunt.ConfigFile))
	}
	return ""
}

// outsideCache gives a unit's inputs in the place of a line in its cache.
func (a *Attempt) outsideCache(at *result.Location) *result.Location {
	if at != nil && terragrunt.InCache(at.File) && a.unitConfig() != "" {
		return &result.Location{File: a.unitConfig(), Line: terragrunt.InputsLine(a.Spec.Scenario.Dir)}
	}
	return at
}

func sameText(path, other string) bool {
	text, err := os.ReadFile(path)
	otherText, otherErr := os.ReadFile(other)
	return err == nil && otherErr == nil && bytes.Equal(text, otherText)
}
