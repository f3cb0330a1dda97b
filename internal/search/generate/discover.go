package generate

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/search/probe"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclgen"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/result"
)

const (
	// standIn takes the place of required text that an import does not give, so
	// that the provider gets to judge the rest.
	standIn = "not-imported"
)

// discover imports the objects. The engine does so for a block without
// configuration only while it generates one, and it saves the plan even when the
// provider refuses that.
func (g *Generator) discover(ctx context.Context, blocks []tfconfig.Import) ([]*resource, error) {
	var targets []string
	for _, block := range blocks {
		targets = append(targets, block.To)
	}
	run, err := g.Root.Plan(ctx, plan.Request{State: g.State.Without(targets...), GenerateConfig: true})
	if err != nil {
		return nil, err
	}
	g.Tally.AddCrashes(result.StageImport, run.Crashes)
	if run.File == "" && len(run.Problems) == 0 {
		return nil, verify.ErrStoppedByFinding
	} else if run.File == "" {
		g.Root.LearnSecrets(ctx)
		return nil, errors.New(plan.Explain(run.Problems))
	}
	if g.baseline, err = g.Root.Show(ctx, run); err != nil {
		return nil, err
	}
	g.Tally.MarkJudged(result.StageImport)

	var resources []*resource
	objects := g.baseline.State.Index()
	for _, block := range blocks {
		imported := g.baseline.Resources[block.To]
		if imported == nil {
			g.notImported(block, run)
			continue
		}
		schema := g.Root.Schema(imported.ProviderName, imported.Mode, imported.Type)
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
func (g *Generator) notImported(block tfconfig.Import, run plan.Run) {
	problems := slices.DeleteFunc(slices.Clone(run.Problems), func(p plan.Problem) bool {
		return filepath.Base(p.File) == plan.GeneratedFile || g.baseline.Resources[p.Resource] != nil
	})
	own := slices.DeleteFunc(slices.Clone(problems), func(p plan.Problem) bool {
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
		g.Tally.Error(block.To, "it could not be imported, so nothing was written for it: "+plan.Explain(problems))
	}
}
