package runner

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	tfaddr "github.com/hashicorp/terraform-registry-address"
	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/install"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/session"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// Install fetches the engines, providers and services that some folders need.
// It lists the engines and providers, as "terraform@1.7.5" and "hashicorp/aws@5.46.0".
func Install(ctx context.Context, suite Suite, options Options) ([]string, error) {
	c, err := newCommand(options)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	work, err := os.MkdirTemp("", "tfroundtrip-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(work)
	jobs, err := c.jobsToInstall(suite, work)
	if err != nil {
		return nil, err
	}
	installed := map[string]bool{}
	var errs []error
	for _, j := range jobs {
		if err := c.install(ctx, j, installed); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", j.Label, err))
		}
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
	}
	return slices.Sorted(maps.Keys(installed)), errors.Join(errs...)
}

// jobsToInstall gives the jobs of a suite. A folder that has only a suite.hcl, as audit takes, has no configuration,
// so one is written into work that requires the providers whose releases are chosen.
func (c *command) jobsToInstall(suite Suite, work string) ([]*job, error) {
	scenarios, bare, err := scenario.DiscoverOrSuite(suite.Paths)
	if err != nil {
		return nil, err
	}
	if bare == nil {
		sel, err := c.selectAmong(suite, scenarios, nil)
		return lo.FromPtr(sel).jobs, err
	}
	file := hclwrite.NewEmptyFile()
	required := file.Body().AppendNewBlock("terraform", nil).Body().AppendNewBlock("required_providers", nil).Body()
	for name := range lo.Assign(bare.Providers, c.Providers) {
		source, err := tfaddr.ParseProviderSource(lo.Ternary(strings.Contains(name, "/"), name, "hashicorp/"+name))
		if err != nil {
			return nil, err
		}
		required.SetAttributeValue(source.Type, cty.ObjectVal(map[string]cty.Value{"source": cty.StringVal(tfconfig.Name(source))}))
	}
	bare.Dir = work
	jobs, err := c.jobsOf(bare)
	return jobs, errors.Join(err, os.WriteFile(filepath.Join(work, "providers.tf"), file.Bytes(), 0o600))
}

// withSession installs what a job needs, and calls use with a session that is not started.
func (c *command) withSession(ctx context.Context, j *job, use func(*session.Session) error) error {
	work, err := os.MkdirTemp("", "tfroundtrip-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	options := c.SessionOptions(j.Spec)
	if recorded := j.Recorded; j.Scenario.Recording {
		if options, err = recorded.SessionOptions(c.Shared, j.Spec); err != nil {
			return err
		}
	}
	options.Work = work
	s, err := session.Prepare(ctx, options)
	defer s.Finish(&result.Scenario{})
	if err != nil {
		return errors.New(s.Secrets.Scrub(err.Error()))
	}
	return use(s)
}

func (c *command) install(ctx context.Context, j *job, installed map[string]bool) error {
	if err := c.withSession(ctx, j, func(s *session.Session) error {
		installed[s.Engine.String()] = true
		for name, version := range s.Versions() {
			installed[name+"@"+version] = true
		}
		return nil
	}); err != nil {
		return err
	}
	for _, spec := range j.Scenario.Services {
		if len(spec.Packages) == 0 {
			continue
		}
		if _, err := c.Cache.Packages(ctx, spec.Packages); err != nil && !errors.Is(err, install.ErrNoPackages) {
			return err
		}
	}
	return nil
}
