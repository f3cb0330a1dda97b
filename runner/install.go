package runner

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/tfroundtrip/tfroundtrip/internal/install"
	"github.com/tfroundtrip/tfroundtrip/internal/session"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// Install fetches the engines, providers and services that some folders need.
// It lists the engines and providers, as "terraform@1.7.5" and "hashicorp/aws@5.46.0".
func Install(ctx context.Context, suite Suite, options Options) ([]string, error) {
	w, err := openWorkshop(options)
	if err != nil {
		return nil, err
	}
	defer w.close()
	sel, err := w.selectJobs(suite)
	if err != nil {
		return nil, err
	}
	installed := map[string]bool{}
	var errs []error
	for _, j := range sel.jobs {
		if err := w.install(ctx, j, installed); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", j.label, err))
		}
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
	}
	return slices.Sorted(maps.Keys(installed)), errors.Join(errs...)
}

func (w *workshop) install(ctx context.Context, j *job, installed map[string]bool) error {
	work, err := os.MkdirTemp("", "tfroundtrip-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	s, err := session.Prepare(ctx, w.sessionOptions(j.scenario.Dir, work, j.engine, j.scenario.Providers))
	var outcome result.Scenario
	if s.Finish(&outcome); err != nil {
		return errors.New(s.Secrets.Scrub(err.Error()))
	}
	installed[outcome.Engine] = true
	for name, version := range outcome.Providers {
		installed[name+"@"+version] = true
	}
	for _, spec := range j.scenario.Services {
		if len(spec.Packages) == 0 {
			continue
		}
		if _, err := w.cache.Packages(ctx, spec.Packages); err != nil && !errors.Is(err, install.ErrNoPackages) {
			return err
		}
	}
	return nil
}
