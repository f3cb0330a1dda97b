package generate

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/search/probe"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclgen"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// importObjects imports the objects. The engine imports a target that has no
// resource block only when it is asked to generate one. It saves the plan even if the
// provider refuses what it generated.
func (g *Generator) importObjects(ctx context.Context, targets []target) ([]*resource, error) {
	var addresses []string
	var renamed []target
	for _, t := range targets {
		addresses = append(addresses, t.Address)
		if t.importedAs != t.Address {
			renamed = append(renamed, t)
		}
	}
	g.state = g.State.Without(addresses...)
	overlay := g.importOverlay(g.renamed, renamed, func(t target) string { return t.importedAs })
	snapshot, run, err := g.Root.PlanAndShow(ctx, plan.Request{State: g.state, GenerateConfig: true, Overlay: overlay})
	if err != nil {
		return nil, err
	}
	g.Tally.AddCrashes(result.StageImport, run.Crashes)
	if snapshot == nil {
		return nil, g.failure(ctx, run, "")
	}
	g.Tally.MarkJudged(result.StageImport)
	g.imported = snapshot.State
	for _, addr := range snapshot.Addresses() {
		if known := snapshot.Resources[addr]; known != nil && g.Root.Config.Resource(addr) != nil {
			g.managed = append(g.managed, g.referent(addr, known))
			if snapshot.Changes[addr].Change.Actions.NoOp() {
				g.unchanged = append(g.unchanged, g.referent(addr, known))
			}
		}
	}

	var resources []*resource
	objects := g.imported.Index()
	for _, t := range targets {
		state := snapshot.Resources[t.importedAs]
		if state == nil {
			g.notImported(t, snapshot, run)
			continue
		}
		referent := g.referent(t.Address, state)
		subject, err := probe.NewSubject(t.Address, objects[t.importedAs], state.AttributeValues, nil, referent.Schema)
		if err != nil {
			g.Tally.Error(t.Address, "its imported state could not be written as configuration: "+err.Error())
			continue
		}
		provider, _ := subject.Object.Provider() // The lab reports the error.
		r := &resource{target: t, subject: subject, referent: referent, kind: fmt.Sprint(referent.Type, provider)}
		r.whole = withoutCloudDefaults(subject.Body, referent).AsBlocks()
		for _, item := range r.whole.Items() {
			// Another object may hold the same secret in an ordinary argument.
			if item.Sensitive && !item.Block && !item.HasItems {
				g.Root.Secrets.AddValue(item.Value)
			}
		}
		r.body, resources = r.whole, append(resources, r)
	}
	return g.withoutGaps(resources), nil
}

// withoutCloudDefaults leaves out what the cloud supplied by itself, such as a key's default policy.
func withoutCloudDefaults(body hclgen.Body, object hclgen.Referent) hclgen.Body {
	for _, item := range body.Items() {
		if (item.Computed || item.Block) && providers.ArgumentOf(object.Type, item.Key).IsSupplied(object.Values) {
			body = body.Without(item.Key)
		}
	}
	return body
}

func (g *Generator) referent(addr string, state *tfjson.StateResource) hclgen.Referent {
	return hclgen.Referent{
		Address: addr, Type: state.Type, Provider: state.ProviderName, Values: state.AttributeValues,
		Schema: g.Root.Schema(state.ProviderName, state.Mode, state.Type),
	}
}

// failure is the error of a run that saved no plan.
func (g *Generator) failure(ctx context.Context, run plan.Run, prefix string) error {
	if len(run.Problems) == 0 {
		return verify.ErrStoppedByFinding
	}
	g.Root.LearnSecrets(ctx)
	return errors.New(prefix + plan.Explain(run.Problems))
}

// notImported records why an object is missing from the plan. An import's error
// has no address, so it is recognised by the ID or the target that it quotes.
func (g *Generator) notImported(t target, snapshot *plan.Snapshot, run plan.Run) {
	problems := slices.DeleteFunc(slices.Clone(run.Problems), func(p plan.Problem) bool {
		return filepath.Base(p.File) == plan.GeneratedFile || snapshot.Resources[p.Resource] != nil
	})
	own := slices.DeleteFunc(slices.Clone(problems), func(p plan.Problem) bool {
		return p.Resource != t.importedAs && !strings.Contains(p.Text(), `"`+t.importedAs+`"`) && (t.ID == "" || !strings.Contains(p.Text(), t.ID))
	})
	if len(own) > 0 {
		problems = own
	}
	switch {
	case len(own) == 0 && len(run.Crashes) > 0:
		g.Tally.Block(t.Address, "no block was written for it, because the provider crashed before it was imported")
	case len(problems) == 0:
		g.Tally.Error(t.Address, "no block was written for it, because the plan skipped its import without an error")
	default:
		said := strings.ReplaceAll(plan.Explain(problems), t.importedAs, t.Address)
		g.Tally.Error(t.Address, strings.TrimSpace("no block was written for it, because it could not be imported: "+said+"\n"+
			verify.RefusalHelp(g.Root.Config, t.Block, said)))
	}
}
