package session

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfroundtrip/tfroundtrip/internal/base/proc"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/engine"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// Run is the outcome of one engine command. Its texts may hold secrets.
type Run struct {
	Failed bool
	// File is the saved plan, as engine.Plan.File.
	File   string
	Events []engine.Event
	// Problems are the errors that no crash caused.
	Problems []Problem
	Crashes  []Crash
}

// Problem is an error reported by the engine.
type Problem struct {
	engine.Diagnostic
	// Resource is the instance that the engine named, else the block that holds
	// the line, else empty.
	Resource string
	// Location is in the user's files, or nil.
	Location *result.Location
}

// String gives the place and the engine's words.
func (p Problem) String() string {
	var parts []string
	if p.Location != nil {
		parts = append(parts, fmt.Sprintf("%s:%d", p.Location.File, p.Location.Line))
	}
	if p.Resource != "" {
		parts = append(parts, p.Resource)
	}
	return strings.Join(append(parts, p.Text()), ": ")
}

// maxExplained keeps the errors of 500 instances from filling a report.
const maxExplained = 10

// Explain lists problems, a line each.
func Explain(problems []Problem) string {
	var lines []string
	for _, p := range problems {
		if line := p.String(); !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	if more := len(lines) - maxExplained; more > 0 {
		lines = append(lines[:maxExplained], fmt.Sprintf("and %d more", more))
	}
	return strings.Join(lines, "\n")
}

func (s *Session) problems(outcome engine.Outcome) []Problem {
	var all []Problem
	for _, d := range outcome.Errors {
		d.Summary, d.Detail = s.Workspace.Unmirror(d.Summary), s.Workspace.Unmirror(d.Detail)
		p := Problem{Diagnostic: d, Resource: d.Address}
		if d.File != "" {
			file := d.File
			if !filepath.IsAbs(file) {
				file = filepath.Join(s.Workspace.Dir, file)
			}
			if p.Resource == "" {
				p.Resource = s.Config.ResourceAt(file, d.Line)
			}
			if !s.Workspace.Wrote(file) {
				p.Location = s.Location(hcl.Range{Filename: file, Start: hcl.Pos{Line: d.Line}})
			}
		}
		all = append(all, p)
	}
	return all
}

// execute runs a command and sorts its errors into crashes and problems. When
// the host is in doubt, it runs the command again on the plain engine.
func (s *Session) execute(ctx context.Context, command func() (engine.Outcome, error)) (Run, error) {
	oom := proc.WatchOOM()
	outcome, err := command()
	if s.host != nil && err == nil && outcome.Failed && s.doubts(outcome) {
		if err := s.fallBack(ctx, s.host.FallbackReason()); err != nil {
			return Run{}, err
		}
		outcome, err = command()
	}
	run := Run{Failed: outcome.Failed, Events: outcome.Events, Problems: s.problems(outcome)}
	if err != nil && ctx.Err() != nil {
		return run, fmt.Errorf("%w in the %s stage%s", err, s.Clock.current(), waitingFor(run))
	} else if err != nil {
		return run, err
	}
	s.findCrashes(&run, outcome, oom)
	if run.Failed && len(run.Problems)+len(run.Crashes) == 0 {
		run.Problems = []Problem{{Diagnostic: engine.Diagnostic{Summary: "The engine failed", Detail: s.Workspace.Unmirror(outcome.Explain())}}}
	}
	return run, nil
}

// waitingFor names the resources that a command had not finished with.
func waitingFor(run Run) string {
	var names []string
	for _, p := range append(unanswered(&run), run.Problems...) {
		if p.Resource != "" {
			names = append(names, p.Resource)
		}
	}
	if len(names) == 0 {
		return ""
	}
	slices.Sort(names)
	names = slices.Compact(names)
	return ", while waiting for " + strings.Join(names[:min(len(names), maxExplained)], ", ")
}

func (s *Session) doubts(outcome engine.Outcome) bool {
	for _, d := range outcome.Errors {
		s.host.NoteError(d.Text())
	}
	return s.host.FallbackReason() != ""
}

// Plan plans the copy. An error means that the engine did not get to answer.
func (s *Session) Plan(ctx context.Context, request engine.PlanRequest) (Run, error) {
	var plan engine.Plan
	run, err := s.execute(ctx, func() (outcome engine.Outcome, err error) {
		plan, err = s.reader.Plan(ctx, request)
		return plan.Outcome, err
	})
	run.File = plan.File
	return run, err
}

// Show decodes the plan of the latest run, and learns its secrets.
func (s *Session) Show(ctx context.Context, run Run) (*tfjson.Plan, error) {
	if err := s.loadSchemas(ctx); err != nil {
		return nil, err
	}
	plan, err := s.reader.Show(ctx, run.File)
	if err != nil {
		return nil, s.explain(err)
	}
	s.Secrets.AddPlan(plan, s.Schema)
	return plan, nil
}

func (s *Session) loadSchemas(ctx context.Context) (err error) {
	if s.schemas == nil {
		types := s.types()
		s.schemas, err = s.reader.Schemas(ctx, func(name string) bool { return slices.Contains(types, name) })
	}
	return err
}

// Schemas gives the schemas of the types in use, by provider source.
func (s *Session) Schemas(ctx context.Context) (map[string]*tfjson.ProviderSchema, error) {
	err := s.loadSchemas(ctx)
	return s.schemas, err
}

// Schema is the schema of a type in a plan that has been shown, or nil.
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
