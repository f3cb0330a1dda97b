// Package adoptcmd holds the steps of adopt: list the objects that a root module's provider blocks
// reach, subtract those that are managed, write configuration for the rest, and check it.
package adoptcmd

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/tfroundtrip/tfroundtrip/internal/attempt"
	"github.com/tfroundtrip/tfroundtrip/internal/command/checkcmd"
	"github.com/tfroundtrip/tfroundtrip/internal/search/inventory"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// Adopt is the steps for one root module.
type Adopt struct {
	Filter inventory.Options
	DryRun bool
	// ReadOtherRoots adds what other root modules manage.
	ReadOtherRoots func(context.Context, *Managed) error
}

// Steps runs the command. A listing that fails is an error, but the other objects are still adopted.
func (c Adopt) Steps(ctx context.Context, a *attempt.Attempt) (err error) {
	if a.Rules, err = scenario.Load(a.Session.Workspace.Source); err != nil {
		return err
	}
	var managed Managed
	if err := errors.Join(managed.Read(ctx, a), c.ReadOtherRoots(ctx, &managed)); err != nil {
		return fmt.Errorf("nothing was listed or written, because it is not known which objects are managed: %w", err)
	}
	report := &result.Inventory{DryRun: c.DryRun, Filters: c.filterFlags(), States: managed.states}
	objects, err := list(ctx, a, c.Filter, report)
	if err != nil {
		return err
	}
	a.Result.Inventory = report
	objects = subtract(objects, &managed)
	giveAddresses(a, objects)
	count(objects, report)

	if c.DryRun {
		reportUnmanaged(a, objects)
	} else if err = write(ctx, a, objects, report); err == nil && len(a.Session.Config.Imports()) > 0 {
		err = new(checkcmd.Check).Steps(ctx, a)
	}
	if n := len(report.Failures); n > 0 {
		err = errors.Join(err, fmt.Errorf("%d of the listings failed, so objects may be missing", n))
	}
	return err
}

func (c Adopt) filterFlags() (flags []string) {
	for _, pattern := range c.Filter.Types {
		flags = append(flags, "--type "+pattern)
	}
	for _, pattern := range c.Filter.ExcludeTypes {
		flags = append(flags, "--exclude-type "+pattern)
	}
	for _, key := range slices.Sorted(maps.Keys(c.Filter.Tags)) {
		flags = append(flags, "--tag "+key+"="+c.Filter.Tags[key])
	}
	return flags
}

// count fills in the report's rows by type, and the objects that are set aside.
func count(objects []*object, report *result.Inventory) {
	rows := map[string]result.TypeCount{}
	for _, o := range objects {
		row := rows[o.TypeName]
		row.Type = o.TypeName
		switch {
		case o.owner != "":
			row.Managed++
		case o.setAside != "":
			row.SetAside++
			report.SetAside = append(report.SetAside, o.describe())
		default:
			row.Unmanaged++
		}
		rows[o.TypeName] = row
	}
	for _, typeName := range slices.Sorted(maps.Keys(rows)) {
		report.Types = append(report.Types, rows[typeName])
	}
}

func reportUnmanaged(a *attempt.Attempt, objects []*object) {
	for _, o := range objects {
		if o.isUnmanaged() {
			described := o.describe()
			a.Tally.Add(result.Finding{
				Kind: result.KindUnmanaged, Severity: result.Error, Stage: result.StageImport,
				Resource: o.address(), Object: &described,
				Summary: described.ID + " exists, and no state that was read holds it",
			})
		}
	}
}
