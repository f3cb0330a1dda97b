package checkcmd

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/tfroundtrip/tfroundtrip/internal/attempt"
	"github.com/tfroundtrip/tfroundtrip/internal/search/advice"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/roots"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// FixCollector gathers the fixes of root modules, which may be checked at the same time.
type FixCollector struct {
	// Overrides is set by --fix=all, and Resources by --resource.
	Overrides bool
	Resources []string
	// Roots are all that were found, whether they are checked or not.
	Roots []roots.Root

	mutex  sync.Mutex
	byRoot map[string]advice.Fixes
}

// Attach has an attempt look for fixes after its advice. A nil collector does nothing.
func (c *FixCollector) Attach(a *attempt.Attempt) {
	if c == nil {
		return
	}
	checked := func(addr string) bool { return covers(c.Resources, addr) }
	a.AfterAdvice = func(ctx context.Context, adviser *advice.Adviser) error {
		fixes, err := adviser.Fix(ctx, c.Overrides, checked)
		for i, note := range fixes.Notes {
			fixes.Notes[i] = a.Session.Secrets.Scrub(note)
		}
		c.mutex.Lock()
		defer c.mutex.Unlock()
		if c.byRoot == nil {
			c.byRoot = map[string]advice.Fixes{}
		}
		c.byRoot[a.Result.Name] = fixes
		return err
	}
}

// DropShared gives up the fixes of a root if another root uses one of the files, as by a
// link or a --var-file. No plan has shown what the edits do there.
func (c *FixCollector) DropShared(varFiles []string) {
	users := map[string][]string{}
	for _, root := range c.Roots {
		for _, file := range root.Files(varFiles) {
			users[file] = append(users[file], root.Name)
		}
	}
	for name, fixes := range c.byRoot {
		for _, r := range fixes.Rewrites {
			if i := slices.IndexFunc(users[r.Path], func(user string) bool { return user != name }); i >= 0 {
				note := fmt.Sprintf("--fix did not edit %s, because the root %s uses it too.", tfconfig.Display(r.Path), users[r.Path][i])
				c.byRoot[name] = advice.Fixes{Notes: []string{note}}
			}
		}
	}
}

// All joins the fixes in the order of a report.
func (c *FixCollector) All(report *result.Report) (all advice.Fixes) {
	for _, s := range report.Scenarios {
		own := c.byRoot[s.Name]
		all.Rewrites, all.Diffs, all.Notes = append(all.Rewrites, own.Rewrites...), append(all.Diffs, own.Diffs...), append(all.Notes, own.Notes...)
	}
	return all
}

// Note adds notes to each root's result: which files were edited, what each edit does, and
// what was not edited. describeFiles gives the first note from the names of the files.
func (c *FixCollector) Note(report *result.Report, describeFiles func(files string) string) {
	overrides := func(f result.Finding) bool {
		return f.Advice != nil && f.Advice.Class == result.Overrides && !f.Advice.Workaround &&
			f.Origin != result.OriginConfiguration
	}
	for i, s := range report.Scenarios {
		own := c.byRoot[s.Name]
		var notes []string
		if len(own.Rewrites) > 0 {
			notes = append(notes, describeFiles(own.Files()))
		} else if s.Status == result.Failed {
			notes = append(notes, "--fix wrote nothing, because it found no edit that is safe to write.")
		}
		notes = append(notes, own.Notes...)
		if !c.Overrides && slices.ContainsFunc(s.Findings, overrides) {
			notes = append(notes, "Edits that override what you wrote, or a default, are written only by --fix=all.")
		}
		report.Scenarios[i].Notes = slices.Concat(notes, s.Notes)
	}
}
