package generate

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/engine"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/session"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/search/probe"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclgen"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/result"
)

const (
	// enginesFile takes what the engine generates, which is never read.
	enginesFile = "zz_tfroundtrip_unused.tf"
	// standIn takes the place of required text that an import does not give, so
	// that the provider gets to judge the rest.
	standIn = "not-imported"
)

// discover imports the objects. The engine does so for a block without
// configuration only while it generates one, and it saves the plan even when the
// provider refuses that.
func (g *Generator) discover(ctx context.Context, blocks []tfconfig.Import) ([]*resource, error) {
	unused := filepath.Join(g.Session.Workspace.Dir, enginesFile)
	defer os.Remove(unused)
	var targets []string
	for _, block := range blocks {
		targets = append(targets, block.To)
	}
	run, err := g.Session.Plan(ctx, engine.PlanRequest{State: g.State.Without(targets...), GenerateTo: unused})
	if err != nil {
		return nil, err
	}
	// Older engines would read the file as configuration when they show the plan.
	_ = os.Remove(unused)
	g.Tally.AddCrashes(result.StageImport, run.Crashes)
	if run.File == "" && len(run.Problems) == 0 {
		return nil, verify.ErrStoppedByFinding
	} else if run.File == "" {
		g.Session.LearnSecrets(ctx)
		return nil, errors.New(session.Explain(run.Problems))
	}
	if g.baseline, err = verify.Read(ctx, g.Session, run); err != nil {
		return nil, err
	}
	g.Tally.Judge(result.StageImport)

	var resources []*resource
	objects := g.baseline.State.Index()
	for _, block := range blocks {
		imported := g.baseline.Resources[block.To]
		if imported == nil {
			g.notImported(block, run)
			continue
		}
		schema := g.Session.Schema(imported.ProviderName, imported.Mode, imported.Type)
		subject, err := probe.NewSubject(block.To, objects[block.To], imported.AttributeValues, nil, schema)
		if err != nil {
			g.Tally.Error(block.To, "its imported state could not be written as configuration: "+err.Error())
			continue
		}
		r := &resource{block: block, subject: subject, referent: hclgen.Referent{Address: block.To, Type: imported.Type, Values: imported.AttributeValues, Schema: schema}}
		for _, item := range subject.Body.Items() {
			if !item.Required || item.Block || !item.Value.IsNull() {
				continue
			}
			if r.lost = append(r.lost, item.Key); item.Value.Type() == cty.String {
				subject.Body = subject.Body.With(item.Key, cty.StringVal(standIn))
			}
		}
		r.body, resources = subject.Body, append(resources, r)
	}
	return resources, nil
}

// notImported enters why an object is missing from the plan. An import's error
// has no address, so it is told by the ID that it quotes, if any.
func (g *Generator) notImported(block tfconfig.Import, run session.Run) {
	problems := slices.DeleteFunc(slices.Clone(run.Problems), func(p session.Problem) bool {
		return filepath.Base(p.File) == enginesFile || g.baseline.Resources[p.Resource] != nil
	})
	own := slices.DeleteFunc(slices.Clone(problems), func(p session.Problem) bool {
		return p.Resource != block.To && !strings.Contains(p.Text(), `"`+block.To+`"`) && (block.ID == "" || !strings.Contains(p.Text(), block.ID))
	})
	if len(own) > 0 {
		problems = own
	}
	switch {
	case len(own) == 0 && len(run.Crashes) > 0:
		g.Tally.Block(block.To, "a crash kept it from being imported, so nothing was written for it")
	case len(problems) == 0:
		g.Tally.Error(block.To, "the plan left it out and gave no reason, so nothing was written for it")
	default:
		g.Tally.Error(block.To, "it could not be imported, so nothing was written for it: "+session.Explain(problems))
	}
}

// hideImports takes import blocks out of the private copy, until restore is called.
func (g *Generator) hideImports(blocks []tfconfig.Import) (restore func() error, err error) {
	originals := map[string][]byte{}
	restore = func() error {
		var errs []error
		for path, text := range originals {
			errs = append(errs, os.WriteFile(path, text, 0o600))
		}
		return errors.Join(errs...)
	}
	var native, inJSON []hcl.Range
	for _, block := range blocks {
		path := block.Range.Filename
		if originals[path] == nil {
			text, err := os.ReadFile(path)
			if err != nil {
				return restore, err
			}
			originals[path] = text
		}
		if strings.HasSuffix(path, ".json") {
			inJSON = append(inJSON, block.Range)
		} else {
			native = append(native, block.Range)
		}
	}
	// Lines keep their numbers, so the session's Config stays good. "//" is a comment in JSON.
	return restore, errors.Join(g.Session.Workspace.Replace(native, ""), g.Session.Workspace.Replace(inJSON, `"//"`))
}
