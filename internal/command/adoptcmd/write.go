package adoptcmd

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/attempt"
	"github.com/tfroundtrip/tfroundtrip/internal/command/checkcmd"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/search/generate"
	"github.com/tfroundtrip/tfroundtrip/internal/search/inventory"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclgen"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/result"
)

const (
	// importsFile holds the import blocks in the private copy while their configuration is generated.
	importsFile = "zz_tfroundtrip_adopt.tf"
	// A file that is written is named by filePrefix and a service, or variablesTopic.
	filePrefix, variablesTopic = "adopted_", "variables"

	nothingNew = "There is nothing new to adopt, so no file was written."
)

// write writes the unmanaged objects into new files, and adds those to the private copy.
func write(ctx context.Context, a *attempt.Attempt, objects []*object, managed *Managed, report *result.Inventory) error {
	adopted := lo.Filter(objects, func(o *object, _ int) bool {
		if o.isUnmanaged() && o.Target.ID == "" && !a.Root().ImportsByIdentity {
			a.Tally.Error(o.address(), "no import ID for it is known, and this engine cannot import by identity")
			return false
		}
		return o.isUnmanaged()
	})
	if len(adopted) == 0 {
		if !slices.ContainsFunc(objects, func(o *object) bool { return o.isUnmanaged() || o.isHeldBack() }) {
			a.Root().Note(nothingNew)
		}
		return nil
	}
	generated, err := generateFiles(ctx, a, adopted, managedElsewhere(objects, managed))
	if err != nil || generated == nil {
		return err
	}
	for _, path := range slices.Sorted(maps.Keys(generated.Files)) {
		out, err := generate.Reserve(path, false)
		if err == nil {
			err = out.Write(generated.Files[path])
		}
		if err != nil {
			return err
		}
		report.Files = append(report.Files, tfconfig.Display(path))
		if err := checkcmd.AddFile(a, path, generated.Files[path]); err != nil {
			return err
		}
	}
	// The check plans with the true values of the secrets that became variables.
	inputs := a.Session.Inputs
	inputs.Values = lo.Assign(inputs.Values, generated.Variables)
	a.Variables, err = a.Session.SetVariables(inputs)
	return err
}

// generateFiles gives nil if no object could be imported.
func generateFiles(
	ctx context.Context, a *attempt.Attempt, adopted []*object, elsewhere []hclgen.Referent,
) (_ *generate.Result, err error) {
	path := filepath.Join(a.Session.Workspace.Dir, importsFile)
	if err := errors.Join(os.WriteFile(path, importBlocks(adopted), 0o600), a.Session.Reload()); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.Remove(path), a.Session.Reload()) }()
	if err := restartWith(ctx, a, a.State); err != nil {
		return nil, err
	}
	blocks := lo.Filter(a.Session.Config.Root.Imports, func(block tfconfig.Import, _ int) bool {
		return filepath.Base(block.Range.Filename) == importsFile
	})
	services := lo.SliceToMap(adopted, func(o *object) (string, string) { return o.address(), o.Service })
	paths := lo.SliceToMap(lo.UniqValues(services), func(service string) (string, string) {
		return service, freePath(a, service)
	})
	var tally verify.Tally
	generator := &generate.Generator{
		Root: a.Root(), Tally: &tally, State: a.State, Stage: a.Clock.Stage,
		SkipRejected: true, Offline: true, Elsewhere: elsewhere,
		Layout: generate.Layout{
			File: func(addr string) string { return paths[services[addr]] }, Variables: freePath(a, variablesTopic), WithImports: true,
		},
	}
	generated, err := generator.Run(ctx, blocks)
	// The check that follows judges the blocks that were written.
	written := lo.Keyify(lo.FromPtr(generated).Addresses)
	for _, o := range adopted {
		if verdict := tally.Resource(o.address()); !lo.HasKey(written, o.address()) && err == nil {
			a.Tally.Error(o.address(), strings.TrimSpace(verdict.Reason+"\nIts import ID is "+o.Target.String()))
		}
	}
	for _, f := range tally.Findings {
		if f.Kind == result.KindCrash {
			a.Tally.Add(f)
		}
	}
	return generated, err
}

func importBlocks(objects []*object) []byte {
	file := hclwrite.NewEmptyFile()
	for _, o := range objects {
		body := file.Body().AppendNewBlock("import", nil).Body()
		if implied, _, _ := strings.Cut(o.TypeName, "_"); o.Block != implied {
			body.SetAttributeRaw("provider", hclgen.Source(o.Block))
		}
		body.SetAttributeRaw("to", hclgen.Source(o.address()))
		if o.Target.ID != "" {
			body.SetAttributeValue("id", cty.StringVal(o.Target.ID))
		} else {
			body.SetAttributeValue("identity", cty.ObjectVal(o.Target.Identity))
		}
	}
	return file.Bytes()
}

// managedElsewhere lists the things that another state or another service manages, although they are parts
// of objects that are adopted. The blocks of those objects must not hold them inline.
func managedElsewhere(objects []*object, managed *Managed) (parts []hclgen.Referent) {
	add := func(o *object, owner, typeName string, values map[string]any) {
		if schema := o.block.schemas[typeName]; schema != nil {
			parts = append(parts, hclgen.Referent{
				Address: owner, Type: typeName, Provider: o.block.Source.String(), Values: values, Schema: schema,
			})
		}
	}
	for _, o := range objects {
		switch {
		case o.isUnmanaged():
			// These may be of types that were not listed.
			for _, owner := range managed.owners.OfParts(o.compared) {
				if owner.State != "" {
					add(o, owner.Address+" in "+owner.State, owner.Type(), owner.Values())
				}
			}
		case o.parent == nil || !o.parent.isUnmanaged():
		case o.ownedIn != "":
			add(o, o.owner+" in "+o.ownedIn, o.TypeName, o.values)
		case o.owner == "" && (o.kind() == inventory.KindService || o.kind() == inventory.KindUnknown):
			add(o, "another service", o.TypeName, o.values)
		}
	}
	return parts
}

// freePath names a new file in the user's folder.
func freePath(a *attempt.Attempt, topic string) string {
	// The copy of a Terragrunt unit also has the files of its module.
	dir := a.Spec.Scenario.Dir
	return filepath.Join(dir, tfconfig.FreeFileName(filePrefix+topic, dir, a.Session.Workspace.Dir))
}
