// Package adoptcmd holds the steps of adopt: list the objects that a root module's provider blocks
// reach, subtract those that are managed, write configuration for the rest, and check it.
package adoptcmd

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/attempt"
	"github.com/tfroundtrip/tfroundtrip/internal/command/checkcmd"
	"github.com/tfroundtrip/tfroundtrip/internal/search/inventory"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// Adopt is the steps for one root module.
type Adopt struct {
	Filter inventory.Options
	DryRun bool
	// ReadOtherRoots adds what other root modules manage.
	ReadOtherRoots func(context.Context, *Managed) error

	// unset are the variables of an earlier run that were given no values.
	unset []string
}

// Source opens the root module. The secrets of an earlier run need no values, since listing does not use them.
func (c *Adopt) Source() attempt.Source {
	return attempt.RootSource{ChangeInputs: func(root *tfconfig.Module, inputs tfconfig.Inputs) tfconfig.Inputs {
		given, _ := root.Values(inputs) // The session reports what is still wrong.
		for _, name := range slices.Sorted(maps.Keys(root.Variables)) {
			v := root.Variables[name]
			isOurs := strings.HasPrefix(filepath.Base(v.Range.Filename), filePrefix+variablesTopic)
			if isOurs && v.Default == cty.NilVal && !lo.HasKey(given, name) {
				c.unset = append(c.unset, name)
				inputs.Values = lo.Assign(inputs.Values, map[string]cty.Value{name: standIn(v.Type)})
			}
		}
		return inputs
	}}
}

// Steps runs the command. A listing that fails is an error, but the other objects are still adopted.
func (c *Adopt) Steps(ctx context.Context, a *attempt.Attempt) (err error) {
	if a.Rules, err = scenario.Load(a.Session.Workspace.Source); err != nil {
		return err
	}
	var managed Managed
	if err := errors.Join(managed.Read(ctx, a), c.ReadOtherRoots(ctx, &managed)); err != nil {
		return fmt.Errorf("nothing was listed or written, because it is not known which objects are managed: %w", err)
	}
	report := &result.Inventory{DryRun: c.DryRun, Filters: c.filterFlags(), States: managed.states}
	objects, regionFailures, err := list(ctx, a, c.Filter, report)
	if err != nil {
		return err
	}
	a.Result.Inventory = report
	objects = subtract(objects, &managed)
	giveAddresses(a, objects)
	count(objects, report)
	if unused := c.Filter.UnusedRegions; len(unused) > 0 {
		a.Root().Note("Stacks were not looked for in these regions, unless they have a provider block: " +
			strings.Join(unused, ", ") + ".")
	}

	switch unset := strings.Join(c.unset, ", "); {
	case c.DryRun:
		reportUnmanaged(a, objects)
	case unset != "" && slices.ContainsFunc(objects, (*object).isUnmanaged):
		err = errors.New("nothing was written, because the result could not be checked without values for " + unset)
	case unset != "":
		a.Root().Note(nothingNew + " What an earlier run wrote was not checked again, as these variables have no values: " + unset + ".")
	default:
		if err = write(ctx, a, objects, &managed, report); err == nil && len(a.Session.Config.Imports()) > 0 {
			err = new(checkcmd.Check).Steps(ctx, a)
		}
	}
	if n := len(report.Failures); n > 0 {
		err = errors.Join(err, fmt.Errorf("%d of the listings failed, so objects may be missing", n))
	}
	regionsErr := reportRegions(objects, regionFailures, report, a.Root().Secrets.Scrub)
	return errors.Join(err, heldBackError(objects), regionsErr)
}

// standIn gives a value of a type, for a variable that must have one.
func standIn(t cty.Type) cty.Value {
	switch {
	case t == cty.Number:
		return cty.NumberIntVal(1)
	case t == cty.Bool:
		return cty.False
	case t.IsListType() || t.IsSetType():
		return cty.TupleVal([]cty.Value{standIn(t.ElementType())})
	case t.IsTupleType():
		return cty.TupleVal(lo.Map(t.TupleElementTypes(), func(t cty.Type, _ int) cty.Value { return standIn(t) }))
	case t.IsMapType():
		return cty.EmptyObjectVal
	case t.IsObjectType():
		return cty.ObjectVal(lo.MapValues(t.AttributeTypes(), func(t cty.Type, _ string) cty.Value { return standIn(t) }))
	}
	return cty.StringVal("tfroundtrip-unset")
}

func (c *Adopt) filterFlags() (flags []string) {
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
