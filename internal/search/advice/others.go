package advice

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/origin"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
)

// environment is another environment of the root module, and what is known of it so far.
type environment struct {
	plan.Environment
	// setups has one element for each of Inputs. Those that fit are left once planned is set.
	setups  []*setup
	planned bool
}

// setup is an environment with one set of variables.
type setup struct {
	inputs tfconfig.Inputs
	// sources gives, for each variable, the user's var-file that it comes from.
	sources map[string]string
	// files are the var-files that it reads, those that win last.
	files []string

	// The other fields are set by its plan without any edit.
	variables map[string]cty.Value
	stored    *tfstate.State
	unedited  *plan.Snapshot
	// harmless is the latest edited text that was shown to do it no harm.
	harmless string
}

func (a *Adviser) newEnvironments() []*environment {
	var all []*environment
	for _, other := range a.Others {
		e := &environment{Environment: other}
		for _, inputs := range other.Inputs {
			e.setups = append(e.setups, a.newSetup(inputs))
		}
		all = append(all, e)
	}
	return all
}

func (a *Adviser) newSetup(inputs tfconfig.Inputs) *setup {
	s := &setup{inputs: inputs, sources: map[string]string{}}
	s.files, _ = a.Root.Config.Root.VariableFiles(inputs, a.sources.userPath)
	for _, path := range s.files {
		values, _ := tfconfig.ReadArguments(path) // Its plan reports any error.
		for name := range values {
			s.sources[name] = path
		}
	}
	return s
}

// takes reports whether a variable's value would come from a var-file, if that set it.
func (s *setup) takes(variable, path string) bool {
	_, byFlag := s.inputs.Flags[variable]
	index := slices.Index(s.files, path)
	return !byFlag && index >= 0 && index >= slices.Index(s.files, s.sources[variable])
}

// reads reports whether a change is in text that an environment reads.
func (r *round) reads(e *environment, c origin.Change) bool {
	if c.Owner == origin.Outside {
		return false
	}
	path := r.sources.userPath(c.File.Path)
	switch {
	case e.Files != nil:
		return slices.Contains(e.Files, path)
	case c.Variable == "":
		return true
	}
	return slices.ContainsFunc(e.setups, func(s *setup) bool { return s.takes(c.Variable, path) })
}

// readers lists the other environments that read any of some changes.
func (r *round) readers(changes []origin.Change) []*environment {
	return where(r.others, func(e *environment) bool {
		return slices.ContainsFunc(changes, func(c origin.Change) bool { return r.reads(e, c) })
	})
}

// harmsElsewhere plans each other environment that reads the edits of some trials, and gives
// the harms in the first that gets worse. One that cannot be planned gets its Err instead.
func (r *round) harmsElsewhere(ctx context.Context, trials []*trial) ([]harm, error) {
	changes := changesOf(trials)
	revised, err := r.revise(changes)
	if err != nil {
		return nil, err
	}
	for _, e := range r.readers(changes) {
		if e.Err == nil && !e.planned {
			r.planUnedited(ctx, e)
		}
		for i := 0; e.Err == nil && i < len(e.setups); i++ {
			var harms []harm
			if harms, e.Err = r.planEdited(ctx, e, e.setups[i], revised, trials); len(harms) > 0 {
				return harms, nil
			}
		}
	}
	return nil, context.Cause(ctx)
}

// planUnedited keeps the setups whose plan could be the environment's real one.
func (r *round) planUnedited(ctx context.Context, e *environment) {
	var latest error
	fitting := where(e.setups, func(s *setup) bool {
		err := e.Open(ctx, s.inputs, func(root *plan.Root, state *tfstate.State) (err error) {
			if s.variables, err = root.Config.Root.Values(s.inputs); err != nil {
				return err
			}
			s.stored = state
			if e.StateUnknown {
				s.stored = state.Without(slices.Collect(maps.Keys(state.Index()))...)
			}
			request, err := r.requestIn(e, root, s.stored, r.Repairs.revision())
			if err != nil {
				return err
			}
			if request.Variables, err = r.variablesOf(s, r.Repairs.revision()); err != nil {
				return err
			}
			snapshot, run, err := root.PlanAndShow(ctx, request)
			s.unedited = snapshot
			return cmp.Or(err, whyUnfit(root, snapshot, run))
		})
		latest = cmp.Or(err, latest)
		return err == nil
	})
	switch e.planned = true; {
	case len(fitting) > 0:
		e.setups = fitting
	case e.MayBeUnused:
		e.setups, e.Files = nil, []string{}
	default:
		e.Err = latest
	}
}

// requestIn plans a revision in an environment. Without its state, nothing tells which imports are pending there.
func (r *round) requestIn(e *environment, root *plan.Root, state *tfstate.State, revised revision) (plan.Request, error) {
	request := plan.Request{State: state}
	edits, err := r.overlayEdits(revised, root)
	if e.StateUnknown {
		removals := plan.RemoveImports(root.Config.Root.Imports)
		request.Edits = where(removals, func(removal plan.Edit) bool { return !overlaps(edits, removal) })
	}
	request.Edits = append(request.Edits, edits...)
	return request, err
}

// whyUnfit says why a plan cannot show what an edit does, or gives nil.
func whyUnfit(root *plan.Root, snapshot *plan.Snapshot, run plan.Run) error {
	switch {
	case len(run.Problems) > 0:
		return errors.New("its plan fails (" + run.Problems[0].Summary + ")")
	case run.Failed || snapshot == nil:
		return errors.New("its plan fails")
	}
	for _, addr := range snapshot.Addresses() {
		if snapshot.Deltas[addr].Action == plan.Delete && root.Config.Resource(addr) != nil {
			return fmt.Errorf("its plan destroys %s, so it may need variables that were not found", addr)
		}
	}
	return nil
}

// planEdited gives what a revision harms in one setup.
func (r *round) planEdited(ctx context.Context, e *environment, s *setup, revised revision, trials []*trial) (
	harms []harm, err error,
) {
	variables, err := r.variablesOf(s, revised)
	if err != nil {
		return nil, err
	}
	edited := origin.OneLine(cty.ObjectVal(variables))
	for _, path := range slices.Sorted(maps.Keys(revised.texts)) {
		if r.sources.isConfiguration(path) {
			edited += revised.texts[path]
		}
	}
	if edited == s.harmless {
		return nil, nil
	}
	before := r.tracerOf(e.Workspace, s.inputs, s.variables, revision{})
	after := r.tracerOf(e.Workspace, s.inputs, s.variables, revision{texts: revised.texts, variables: variables})
	if name := changedSetting(before, after); name != "" {
		return []harm{{text: "change " + name + " in " + e.Name, elsewhere: true}}, nil
	}
	err = e.Open(ctx, s.inputs, func(root *plan.Root, _ *tfstate.State) error {
		request, err := r.requestIn(e, root, s.unedited.State.Without(s.unedited.Importing()...), revised)
		if err != nil {
			return err
		}
		request.NoRefresh, request.Variables = true, variables
		snapshot, run, err := root.PlanAndShow(ctx, request)
		if err != nil && !run.Failed {
			return err
		}
		harms = e.compare(s, &outcome{snapshot, run}, where(trials, func(tr *trial) bool {
			return slices.Contains(r.readers(tr.changes()), e)
		}))
		for i := range harms {
			harms[i].text = root.Secrets.Scrub(harms[i].text)
		}
		return nil
	})
	if err == nil && len(harms) == 0 {
		s.harmless = edited
	}
	return harms, err
}

func overlaps(edits []plan.Edit, other plan.Edit) bool {
	return slices.ContainsFunc(edits, func(edit plan.Edit) bool { return edit.Range.Overlaps(other.Range) })
}

// variablesOf gives the values that a setup takes from the edited var-files.
func (r *round) variablesOf(s *setup, revised revision) (map[string]cty.Value, error) {
	variables := map[string]cty.Value{}
	for _, path := range s.files {
		for edited, text := range revised.texts {
			if r.sources.isConfiguration(edited) || r.sources.userPath(edited) != path {
				continue
			}
			values, err := origin.Assignments(edited, text)
			if err != nil {
				return nil, err
			}
			for name, value := range values {
				if r.Root.Config.Root.Variables[name] != nil && s.takes(name, path) {
					variables[name] = value
				}
			}
		}
	}
	return variables, nil
}

// nameAll names some environments, for a sentence.
func nameAll(environments []*environment) string {
	return shortList(lo.Map(environments, func(e *environment, _ int) string { return e.Name }))
}
