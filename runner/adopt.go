package runner

import (
	"context"
	"errors"
	"fmt"

	"github.com/tfroundtrip/tfroundtrip/internal/attempt"
	"github.com/tfroundtrip/tfroundtrip/internal/command/adoptcmd"
	"github.com/tfroundtrip/tfroundtrip/internal/search/inventory"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/roots"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// AdoptOptions say which objects Adopt takes.
type AdoptOptions struct {
	// Dir is the root module; it defaults to the current folder.
	Dir string
	// Types and ExcludeTypes are patterns of resource types, such as "aws_s3_*". Tags, if set, keeps the
	// objects that have all of them. Children come with their parent.
	Types, ExcludeTypes []string
	Tags                map[string]string
	// ManagedIn are folders. What the root modules in and below them hold counts as managed.
	ManagedIn []string
	// UnusedRegions are patterns of the regions in which no stack owns a global object, such as an IAM role.
	// They are not asked for their stacks.
	UnusedRegions []string
	// DryRun writes nothing, and reports each unmanaged object as a finding.
	DryRun bool
	// Baseline, if set, is an earlier report. Only what is new against it fails.
	Baseline *result.Report
}

// Adopt lists the objects that a root module's provider blocks reach, writes import blocks and configuration
// for those that no state manages, and checks the result. It changes nothing but to add files to the folder.
func Adopt(ctx context.Context, request AdoptOptions, options Options) (*result.Report, error) {
	filter := inventory.Options{
		Types: request.Types, ExcludeTypes: request.ExcludeTypes, Tags: request.Tags, UnusedRegions: request.UnusedRegions,
	}
	if err := filter.Validate(); err != nil {
		return nil, err
	} else if options.NoHost {
		return nil, errors.New("adopt calls providers through the provider host; leave out --no-host")
	} else if len(options.Engines) > 1 {
		return nil, errors.New("adopt takes one engine")
	}
	c, err := newCommand(options)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	sel, err := c.selectRoot(request.Dir)
	if err != nil {
		return nil, err
	}
	others, err := otherRootsIn(request.ManagedIn, request.Dir)
	if err != nil {
		return nil, fmt.Errorf("--managed-in: %w", err)
	}
	sel.suite.Baseline, sel.notes = request.Baseline, others.Notes
	steps := adoptcmd.Adopt{Filter: filter, DryRun: request.DryRun}
	steps.ReadOtherRoots = func(ctx context.Context, managed *adoptcmd.Managed) (err error) {
		for _, root := range others.Roots {
			err = errors.Join(err, c.readManaged(ctx, root, managed))
		}
		return err
	}
	return c.runJobs(ctx, result.CommandAdopt, sel, func(ctx context.Context, j *job) result.Scenario {
		return c.Run(ctx, j.Spec, steps.Source(), steps.Steps)
	})
}

// otherRootsIn finds the roots in and below some folders, except for the one in own.
func otherRootsIn(dirs []string, own string) (others roots.Found, _ error) {
	if len(dirs) == 0 {
		return others, nil
	}
	self, err := roots.Find([]string{own}, false)
	if err != nil {
		return others, err
	}
	found, err := roots.Find(dirs, true)
	others.Notes = found.Notes
	for _, root := range found.Roots {
		if root.Dir != self.Roots[0].Dir {
			others.Roots = append(others.Roots, root)
		}
	}
	return others, err
}

// readManaged adds what another root manages.
func (c *command) readManaged(ctx context.Context, root roots.Root, managed *adoptcmd.Managed) error {
	jobs, err := c.jobsOf(&scenario.Scenario{Name: root.Name, Dir: root.Dir})
	if err != nil {
		return err
	}
	spec := jobs[0].Spec
	spec.Label += " (reading its state)"
	source := attempt.RootSource{OneOfMany: true, DeferProviders: true, MayLackVariables: true}
	isRead := false
	outcome := c.Settle(c.Run(ctx, spec, source, func(ctx context.Context, a *attempt.Attempt) error {
		isRead = true
		return managed.Read(ctx, a)
	}))
	done := result.Scenario{Name: spec.Label, Status: result.Passed, DurationMS: outcome.DurationMS}
	if !isRead || outcome.Status == result.Errored || outcome.Status == result.Failed {
		done.Status, err = result.Errored, fmt.Errorf("the root %s could not be read: %s", root.Name, outcome.Reason)
	}
	c.Progress.Done(&done)
	return err
}
