package verify

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/importid"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// maxForms bounds the further IDs that are tried for one resource, since each takes a plan.
const maxForms = 12

// IDSearch looks for an import ID where the guess was refused. Its maps are by address.
type IDSearch struct {
	// First has forms that imported other resources of the type. They take the place of the guess.
	First map[string]importid.Form
	// Suggested has forms to try beside those of the provider's error and of the identity.
	Suggested map[string][]importid.Form

	// Proven has the imports that the search found.
	Proven map[string]ProvenID
	// Failed has a finding for each resource of which every ID was refused. The resource is only
	// errored, since the right ID may not have been among them.
	Failed map[string]result.Finding
}

// ProvenID is an import that gave the applied object.
type ProvenID struct {
	Form   importid.Form
	Target Target
}

// Improve replaces the guess of a target with what is known by now.
func (s *IDSearch) Improve(root *plan.Root, baseline *plan.Snapshot, t Target) Target {
	if proven, found := s.Proven[t.Address]; found {
		return proven.Target
	} else if better, possible := targetOf(root, baseline, t, s.First[t.Address]); possible && !t.Known {
		return better
	}
	return t
}

// targetOf gives the import of a resource in one form, if the resource has what that takes.
func targetOf(root *plan.Root, baseline *plan.Snapshot, t Target, form importid.Form) (_ Target, possible bool) {
	r := baseline.Resources[t.Address]
	if form == importid.Identity {
		t.Method, t.Identity = ByIdentity, identityOf(baseline, t)
		return t, t.Identity != nil && root.ImportsByIdentity
	}
	id := form.Fill(r)
	t.ID = inOwnRegion(root, r, id)
	return t, id != ""
}

func identityOf(baseline *plan.Snapshot, t Target) []byte {
	return baseline.State.Index()[address.Key(t.Address)].Identity()
}

// refusedGuess is the search for the ID of one resource.
type refusedGuess struct {
	Target
	// said is the provider's error for the guess.
	said string
	// next is the import that is being tried, in the last form of tried.
	next         Target
	queue, tried []importid.Form
	// doubt is set once an ID gave no clear refusal.
	doubt bool
}

// formsFor lists the forms to try, with one for each ID.
func (im *Importer) formsFor(g *refusedGuess) []importid.Form {
	r := im.Baseline.Resources[g.Address]
	typ := importid.Type{Name: r.Type, Schema: im.Root.Schema(r.ProviderName, r.Mode, r.Type)}
	if im.IDs == nil || typ.Schema == nil || plan.Classify(g.said).Environment {
		return nil
	}
	scope := append([]string{"region"}, providers.For(r.ProviderName).Scope...)
	forms := slices.Concat(
		[]importid.Form{importid.OwnID}, typ.FromText(g.said), im.IDs.Suggested[g.Address],
		typ.FromIdentity(r, identityOf(im.Baseline, g.Target), scope),
	)
	forms = lo.UniqBy(forms, func(f importid.Form) string { return f.Fill(r) })
	forms = slices.DeleteFunc(forms, func(f importid.Form) bool {
		t, possible := targetOf(im.Root, im.Baseline, g.Target, f)
		return !possible || t.ID == g.ID && g.Method != ByIdentity
	})
	forms = forms[:min(len(forms), maxForms)]
	// An identity comes last, since it does not show that the type's ID importer works.
	if _, possible := targetOf(im.Root, im.Baseline, g.Target, importid.Identity); possible && !g.MethodChosen {
		forms = append(forms, importid.Identity)
	}
	return forms
}

// searchIDs gives each refused guess its verdict. One plan tries the next form of them all.
func (im *Importer) searchIDs(ctx context.Context) error {
	open := map[string]*refusedGuess{}
	for _, g := range im.refused {
		g.queue, open[g.Address] = im.formsFor(g), g
	}
	for len(open) > 0 {
		var targets []Target
		for _, g := range im.refused {
			if open[g.Address] == nil {
				continue
			} else if len(g.queue) == 0 {
				im.giveUp(g)
				delete(open, g.Address)
				continue
			}
			g.next, _ = targetOf(im.Root, im.Baseline, g.Target, g.queue[0])
			g.queue, g.tried, targets = g.queue[1:], append(g.tried, g.queue[0]), append(targets, g.next)
		}
		for _, batch := range im.independent(targets) {
			if err := im.tryForms(ctx, batch, open); err != nil {
				return err
			}
		}
	}
	return nil
}

// tryForms takes the targets that prove to be right out of open.
func (im *Importer) tryForms(ctx context.Context, batch []Target, open map[string]*refusedGuess) error {
	trial, err := im.try(ctx, batch)
	if err != nil {
		return err
	}
	if len(batch) > 1 && (trial.snapshot == nil || len(trial.Crashes) > 0) {
		// An ID of the wrong form may crash an importer, and that fails the other imports too.
		for _, part := range im.split(batch) {
			err = cmp.Or(err, im.tryForms(ctx, part, open))
		}
		return err
	}
	for _, t := range batch {
		g := open[t.Address]
		form := g.tried[len(g.tried)-1]
		if !trial.seen(t) || !im.isApplied(trial.snapshot.Resources[t.Address], t, form) {
			_, inState := trial.objects[address.Key(t.Address)]
			g.doubt = g.doubt || inState || slices.ContainsFunc(trial.Problems, func(p plan.Problem) bool { return p.Environment })
			continue
		}
		t.Known = true
		im.accept(trial, t)
		im.IDs.Proven = lo.Assign(im.IDs.Proven, map[string]ProvenID{t.Address: {form, t}})
		typeName := im.typeOf(t)
		im.Root.Note(fmt.Sprintf("%s does not import by its id attribute. This block says how it was imported: %s",
			typeName, strings.Join(strings.Fields(form.Block(typeName)), " ")))
		delete(open, t.Address)
	}
	return nil
}

// locates matches the attributes that tell apart two objects with one name.
var locates = regexp.MustCompile(`(^|_)(id|arn|name|path|namespace|partition|region|zone|project|datacenter|backend)$`)

// isApplied reports whether an import gave the applied object, and not another that the ID happens to name.
func (im *Importer) isApplied(imported *tfjson.StateResource, t Target, form importid.Form) bool {
	applied := im.Baseline.Resources[t.Address]
	if imported == nil || form == importid.Identity {
		return imported != nil
	}
	agrees := func(name string) bool { return importid.Text(imported, name) == importid.Text(applied, name) }
	// Many importers keep the ID as it was given, so another id attribute shows nothing.
	for name, a := range im.Root.Schema(applied.ProviderName, applied.Mode, applied.Type).Attributes {
		bothSet := importid.Text(imported, name) != "" && importid.Text(applied, name) != ""
		if bothSet && !agrees(name) && name != "id" && (a.Required || locates.MatchString(name)) {
			return false
		}
	}
	if len(form.Attributes()) == 0 || form == importid.OwnID {
		return agrees("id")
	}
	return importid.Text(applied, "id") != "" && agrees("id") || lo.EveryBy(lo.Without(form.Attributes(), "id"), agrees)
}

func (im *Importer) giveUp(g *refusedGuess) {
	said := g.said
	if len(g.tried) > 0 {
		said += fmt.Sprintf("\nThese did not import it either: %s.", strings.Join(lo.Map(g.tried, func(f importid.Form, _ int) string {
			return string(f)
		}), ", "))
	}
	im.Tally.Set(result.Resource{
		Address: g.Address, Status: result.Errored, ImportMethod: g.Method,
		Reason: "the import ID was a guess, and it was refused: " + said + "\n" + im.GuessHelp(g.Target),
	})
	if im.IDs == nil || g.doubt || plan.Classify(g.said).Environment {
		return
	}
	im.IDs.Failed = lo.Assign(im.IDs.Failed, map[string]result.Finding{g.Address: {
		Kind: result.KindImportFailed, Severity: result.Error, Stage: result.StageImport, Resource: g.Address,
		Summary: "the provider refused every import ID that was tried",
		Detail: "The first error was: " + said + "\nIf the ID has another form, put that form in this block of suite.hcl:\n\n" +
			importid.OwnID.Block(im.typeOf(g.Target)),
	}})
}
