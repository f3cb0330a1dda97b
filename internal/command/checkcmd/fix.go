package checkcmd

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/attempt"
	"github.com/tfroundtrip/tfroundtrip/internal/search/advice"
	"github.com/tfroundtrip/tfroundtrip/internal/search/moves"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/roots"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hcledit"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// FixScope says which edits of values are wanted. Moved, removed and import blocks always are.
type FixScope struct {
	// Overrides is set by --fix=all.
	Overrides bool
	// OnlyAfterBlocks asks for none, unless new blocks call for them.
	OnlyAfterBlocks bool
}

// FixCollector gathers the fixes of root modules, which may be checked at the same time.
type FixCollector struct {
	FixScope
	// Resources is set by --resource.
	Resources []string
	// Roots are all that were found, whether they are checked or not.
	Roots []roots.Root
	// Planned, if set, has the blocks of an earlier check. This one plans as if they were written, and looks for no more.
	Planned *FixCollector

	mutex  sync.Mutex
	byRoot map[string]advice.Fixes
	// blocks has the new files by the folders of their roots.
	blocks map[string]moves.File
}

// Attach has an attempt look for fixes after its advice. A nil collector does nothing.
func (c *FixCollector) Attach(a *attempt.Attempt) {
	if c == nil || c.OnlyAfterBlocks {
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

func (c *FixCollector) addBlocks(dir string, file moves.File) {
	if c != nil {
		c.blocks = lo.Assign(c.blocks, map[string]moves.File{dir: file})
	}
}

// NeedsAnotherCheck reports whether edits of values must be looked for again, in plans that have the new blocks.
func (c *FixCollector) NeedsAnotherCheck() bool {
	return lo.SomeBy(lo.Values(c.blocks), func(file moves.File) bool {
		return file.LeavesUpdates || len(c.byRoot[file.Root.Name].Rewrites) > 0
	})
}

// Added gives the files of Planned, for attempt.Shared. The collector may be nil.
func (c *FixCollector) Added() map[string]map[string]string {
	if c == nil || c.Planned == nil {
		return nil
	}
	return lo.MapValues(c.Planned.blocks, func(file moves.File, _ string) map[string]string {
		return map[string]string{filepath.Base(file.Root.File): file.Text}
	})
}

// TakeBlocks adds the new files that a check has found to the fixes.
func (c *FixCollector) TakeBlocks(from *FixCollector) {
	for _, file := range from.blocks {
		c.add(file.Root.Name, advice.Fixes{
			Rewrites: []hcledit.Rewrite{{Path: file.Root.File, After: file.Text, IsNew: true}},
			Diffs:    []hcledit.Diff{hcledit.NewFileDiff(file.Root.File, file.Text)}, Notes: file.Notes,
		})
	}
}

// Add adds the fixes that were found after these were written.
func (c *FixCollector) Add(later *FixCollector) {
	for name, fixes := range later.byRoot {
		c.add(name, fixes)
	}
}

func (c *FixCollector) add(root string, more advice.Fixes) {
	if c.byRoot == nil {
		c.byRoot = map[string]advice.Fixes{}
	}
	c.byRoot[root] = joinFixes(c.byRoot[root], more)
}

func joinFixes(a, b advice.Fixes) advice.Fixes {
	return advice.Fixes{
		Rewrites: lo.UniqBy(slices.Concat(a.Rewrites, b.Rewrites), func(r hcledit.Rewrite) string { return r.Path }),
		Diffs:    slices.Concat(a.Diffs, b.Diffs), Notes: slices.Concat(a.Notes, b.Notes),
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
		all = joinFixes(all, c.byRoot[s.Name])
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
