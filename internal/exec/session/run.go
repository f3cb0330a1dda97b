package session

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/base/files"
	"github.com/tfroundtrip/tfroundtrip/internal/base/proc"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/engine"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/host"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/planfile"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
)

// maxAwaited keeps the names of 500 instances from filling a report.
const maxAwaited = 10

func (s *Session) problems(outcome engine.Outcome) []plan.Problem {
	var all []plan.Problem
	for _, d := range outcome.Errors {
		d.Summary, d.Detail = s.Workspace.Unmirror(d.Summary), s.Workspace.Unmirror(d.Detail)
		p := plan.Problem{Diagnostic: d, Class: plan.Classify(d.Text()), Resource: d.Address}
		if _, _, crashed := host.ParseMarker(d.Text()); crashed {
			p.LostProvider = true
		}
		if d.File != "" {
			file := files.From(s.Workspace.Dir, d.File)
			if p.Resource == "" {
				p.Resource = s.Config.ResourceAt(file, d.Line)
			}
			if !s.Workspace.Wrote(file) {
				p.Location = s.Location(hcl.Range{Filename: file, Start: hcl.Pos{Line: d.Line}})
			}
		}
		all = append(all, s.explainMarkedIdentity(p)...)
	}
	return all
}

// execute runs a command and sorts its errors into crashes and problems. When
// the host may have caused an error, it runs the command again on the plain engine.
func (s *Session) execute(ctx context.Context, command func() (engine.Outcome, error)) (plan.Run, error) {
	oom := proc.WatchOOM()
	outcome, err := command()
	if why := s.fallbackReason(outcome); err == nil && why != "" {
		if err := s.fallBack(ctx, why); err != nil {
			return plan.Run{}, err
		}
		outcome, err = command()
	}
	run := plan.Run{Failed: outcome.Failed, File: outcome.PlanFile, Events: outcome.Events, Problems: s.problems(outcome)}
	if err != nil && ctx.Err() != nil {
		return run, fmt.Errorf("%w in the %s stage%s", err, s.Clock.work.stage, waitingFor(run))
	} else if err != nil {
		return run, err
	}
	s.findCrashes(&run, outcome, oom)
	if run.Failed && len(run.Problems)+len(run.Crashes) == 0 {
		run.Problems = []plan.Problem{{Diagnostic: plan.Diagnostic{Summary: "The engine failed", Detail: s.Workspace.Unmirror(outcome.Explain())}}}
	}
	return run, nil
}

// waitingFor names the resources that a command had not finished with.
func waitingFor(run plan.Run) string {
	awaited := append(unanswered(&run), run.Problems...)
	names := lo.Compact(lo.UniqMap(awaited, func(p plan.Problem, _ int) string { return p.Resource }))
	if len(names) == 0 {
		return ""
	}
	slices.Sort(names)
	return ", while waiting for " + strings.Join(names[:min(len(names), maxAwaited)], ", ")
}

// fallbackReason is empty unless the host may be why a command failed.
func (s *Session) fallbackReason(outcome engine.Outcome) string {
	if s.host == nil || !outcome.Failed {
		return ""
	}
	for _, d := range outcome.Errors {
		if lacksProvider.MatchString(d.Summary) {
			return providerNotTaken
		}
		s.host.NoteError(d.Text())
	}
	return s.host.FallbackReason()
}

// Plan implements plan.Planner.
func (s *Session) Plan(ctx context.Context, request plan.Request) (_ plan.Run, err error) {
	config := s.Config
	undo, err := s.Workspace.Apply(request.Overlay)
	defer func() { s.Config, err = config, errors.Join(err, undo()) }()
	if err != nil {
		return plan.Run{}, err
	}
	var options []string
	if request.AsWritten {
		options = s.options.PlanOptions
	}
	if (!request.AsWritten || request.AllowDestroy) && len(s.preventDestroy()) > 0 && s.Reload() == nil {
		// prevent_destroy would hide replacements from the plan. The reload finds it in
		// the overlay's text; if that cannot be parsed, the engine's error says so.
		restore, applyErr := s.Workspace.Apply(replacing(s.preventDestroy(), "false"))
		defer func() { err = errors.Join(err, restore()) }()
		if applyErr != nil {
			return plan.Run{}, applyErr
		}
	}
	restoreCalls, editErr := s.Workspace.ReadOriginals(s.Config)
	defer func() { err = errors.Join(err, restoreCalls()) }()
	if editErr != nil {
		return plan.Run{}, editErr
	}
	run, err := s.execute(ctx, func() (engine.Outcome, error) {
		outcome, err := s.reader.Plan(ctx, request, options...)
		if len(outcome.Errors) > 0 && s.movesLines(request.Overlay) {
			// Errors are traced to blocks by their lines. If the overlay cannot be
			// parsed, the engine's error says so.
			_ = s.Reload()
		}
		return outcome, err
	})
	run.ExpectEmpty = request.ExpectEmpty
	return run, err
}

// movesLines reports whether an overlay may move the blocks of Config to other lines.
func (s *Session) movesLines(overlay plan.Overlay) bool {
	for path := range overlay.Files {
		if _, err := os.Lstat(s.Original(path)); err == nil {
			return true
		}
	}
	return slices.ContainsFunc(overlay.Edits, func(edit plan.Edit) bool { return strings.Contains(edit.Text, "\n") })
}

// Show implements plan.Planner. It also learns the plan's secrets.
func (s *Session) Show(ctx context.Context, run plan.Run) (_ *plan.Snapshot, err error) {
	if err := s.loadSchemas(ctx); err != nil {
		return nil, err
	}
	var shown *tfjson.Plan
	if run.ExpectEmpty && !run.Failed {
		shown = planfile.Empty(run.File, s.Schema)
	}
	if shown == nil {
		if shown, err = s.reader.Show(ctx, run.File); err != nil {
			return nil, s.explain(err)
		}
	}
	s.Secrets.AddPlan(shown, s.Schema)
	snapshot := plan.NewSnapshot(shown, s.Schema)
	for addr, delta := range snapshot.Deltas {
		snapshot.Deltas[addr] = delta.WithoutCopyPaths(s.Workspace.Unmirror)
	}
	snapshot.Partial = run.Failed
	snapshot.State, err = tfstate.FromPlan(run.File)
	return snapshot, err
}

func (s *Session) loadSchemas(ctx context.Context) (err error) {
	if s.schemas != nil {
		return nil
	}
	// Only the engine has the built-in types, and the descriptions that go with AllTypes.
	types := s.types()
	if s.host != nil && !s.start.AllTypes && !slices.ContainsFunc(types, func(name string) bool { return strings.HasPrefix(name, "terraform_") }) {
		s.schemas, err = s.host.Schemas()
	} else {
		s.schemas, err = s.reader.Schemas(ctx, func(name string) bool { return s.start.AllTypes || slices.Contains(types, name) })
	}
	return err
}

// Schemas gives the schemas of the types in use, by provider source.
func (s *Session) Schemas(ctx context.Context) (map[string]*tfjson.ProviderSchema, error) {
	err := s.loadSchemas(ctx)
	return s.schemas, err
}

// Schema implements plan.Planner.
func (s *Session) Schema(provider string, mode tfjson.ResourceMode, typeName string) *tfjson.SchemaBlock {
	p := s.schemas[provider]
	if p == nil {
		return nil
	}
	schemas := p.ResourceSchemas
	if mode == tfjson.DataResourceMode {
		schemas = p.DataSourceSchemas
	}
	if schemas[typeName] == nil {
		return nil
	}
	return schemas[typeName].Block
}
