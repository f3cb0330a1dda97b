package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tfroundtrip/tfroundtrip/internal/attempt"
	"github.com/tfroundtrip/tfroundtrip/internal/search/advice"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/roots"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hcledit"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// FixOptions say which edits Fix makes.
type FixOptions struct {
	// Overrides adds the edits that replace or remove what the user wrote to those
	// that only fill in a value.
	Overrides bool
	// DryRun leaves the files as they are.
	DryRun bool
}

// Fixed is the outcome of Fix.
type Fixed struct {
	// Report is of the root module as it is on disk at the end. Its notes list the edits.
	Report *result.Report
	// Patch has all the edits as one unified diff, and is empty if there are none.
	Patch string
}

// Fix is Check, and then writes the advised edits into the files in the root module's
// own folder. It repeats until nothing more can be fixed. An error means that no file
// was changed, unless it says otherwise.
func Fix(ctx context.Context, check CheckOptions, fix FixOptions, options Options) (*Fixed, error) {
	switch {
	case check.Upgrade != nil:
		return nil, errors.New("--fix does not go with --upgrade: an edit for the new release may break the present one")
	case check.Record.Dir != "":
		return nil, errors.New("--fix does not go with --record")
	case options.NoAdvice:
		return nil, errors.New("--fix makes the advised edits, so it does not go with --no-advice")
	case len(options.Engines) > 1:
		return nil, errors.New("--fix takes one engine")
	}
	started, found := time.Now(), &fixCollector{overrides: fix.Overrides, resources: check.Resources, byRoot: map[string]advice.Fixes{}}
	searching := check
	searching.fixes = found
	report, err := Check(ctx, searching, options)
	if err != nil {
		return nil, err
	}
	found.dropShared(options.VarFiles)
	all := found.all(report)
	if report.Interrupted {
		return &Fixed{Report: report}, nil
	}
	patch := hcledit.Join(all.Diffs)
	fixed := &Fixed{Report: report, Patch: patch.Text}
	if fix.DryRun || len(all.Rewrites) == 0 {
		found.note(report, "--fix would edit ", "."+patchRemarks(patch))
		return fixed, nil
	}

	if err := hcledit.WriteAll(all.Rewrites, started); err != nil {
		return nil, fmt.Errorf("--fix wrote nothing: %w", err)
	}
	if fixed.Report, err = Check(ctx, check, options); err != nil {
		return nil, fmt.Errorf("--fix edited %s, and then could not check the result: %w", fileNames(all), err)
	}
	found.note(fixed.Report, "--fix edited ", ". This is the verdict on the edited files.")
	return fixed, nil
}

// fixCollector gathers the fixes of root modules, which may be checked at the same time.
type fixCollector struct {
	overrides bool
	resources []string
	// roots are all that were found, whether they are checked or not.
	roots  []roots.Root
	mutex  sync.Mutex
	byRoot map[string]advice.Fixes
}

// attach has an attempt look for fixes after its advice. A nil collector does nothing.
func (c *fixCollector) attach(a *attempt.Attempt) {
	if c == nil {
		return
	}
	checked := func(addr string) bool {
		return len(c.resources) == 0 || slices.ContainsFunc(c.resources, func(target string) bool { return address.Covers(target, addr) })
	}
	a.AfterAdvice = func(ctx context.Context, adviser *advice.Adviser) error {
		fixes, err := adviser.Fix(ctx, c.overrides, checked)
		for i, note := range fixes.Notes {
			fixes.Notes[i] = a.Session.Secrets.Scrub(note)
		}
		c.mutex.Lock()
		defer c.mutex.Unlock()
		c.byRoot[a.Result.Name] = fixes
		return err
	}
}

// dropShared gives up the fixes of a root if another root uses one of the files, as by a
// link or a --var-file. No plan has shown what the edits do there.
func (c *fixCollector) dropShared(varFiles []string) {
	users := map[string][]string{}
	for _, root := range c.roots {
		for _, file := range root.Files(varFiles) {
			users[file] = append(users[file], root.Name)
		}
	}
	for name, fixes := range c.byRoot {
		for _, r := range fixes.Rewrites {
			if i := slices.IndexFunc(users[r.Path], func(user string) bool { return user != name }); i >= 0 {
				note := fmt.Sprintf("--fix left %s alone, as the root %s uses it too.", tfconfig.Display(r.Path), users[r.Path][i])
				c.byRoot[name] = advice.Fixes{Notes: []string{note}}
			}
		}
	}
}

// all joins the fixes in the order of a report.
func (c *fixCollector) all(report *result.Report) (all advice.Fixes) {
	for _, s := range report.Scenarios {
		own := c.byRoot[s.Name]
		all.Rewrites, all.Diffs, all.Notes = append(all.Rewrites, own.Rewrites...), append(all.Diffs, own.Diffs...), append(all.Notes, own.Notes...)
	}
	return all
}

// note adds to a report what was done in each root, and what was left. The names of the
// edited files go between two texts.
func (c *fixCollector) note(report *result.Report, before, after string) {
	overrides := func(f result.Finding) bool {
		return f.Advice != nil && f.Advice.Class == result.Overrides && !f.Advice.Workaround
	}
	for i, s := range report.Scenarios {
		own := c.byRoot[s.Name]
		var notes []string
		if len(own.Rewrites) > 0 {
			notes = append(notes, before+fileNames(own)+after)
		} else if s.Status == result.Failed {
			notes = append(notes, "--fix found no edit that it may write.")
		}
		if notes = append(notes, own.Notes...); !c.overrides && slices.ContainsFunc(s.Findings, overrides) {
			notes = append(notes, "An edit that overrides what you wrote needs --fix=all.")
		}
		report.Scenarios[i].Notes = slices.Concat(notes, s.Notes)
	}
}

func patchRemarks(patch hcledit.Patch) (remarks string) {
	if patch.Root != "" {
		remarks += " Apply the patch in " + patch.Root + ", where its paths start."
	}
	if patch.LacksContext {
		remarks += " A line next to an edit may hold a secret, so the patch has no context, and git apply needs --unidiff-zero."
	}
	return remarks
}

func fileNames(fixes advice.Fixes) string {
	var names []string
	for _, r := range fixes.Rewrites {
		names = append(names, tfconfig.Display(r.Path))
	}
	return strings.Join(names, ", ")
}
