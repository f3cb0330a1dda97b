package runner_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
	"github.com/tfroundtrip/tfroundtrip/internal/testenv/rootgen"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
	"github.com/tfroundtrip/tfroundtrip/result"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

// TestRefactorsAgreeWithThePlainEngine has the plain engine judge what --no-changes --fix makes of generated refactors.
func TestRefactorsAgreeWithThePlainEngine(t *testing.T) {
	t.Parallel()
	var pure, finished atomic.Int32
	t.Cleanup(func() {
		t.Logf("%d of %d pure refactors end with no change", finished.Load(), pure.Load())
		if finished.Load()*100 < pure.Load()*95 {
			t.Error("that is less than 95%")
		}
	})
	for seed := range testenv.Count(2, 300) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			refactor := rootgen.NewRefactor(uint64(seed))
			if isEmpty := fixRefactor(t, refactor); refactor.Pure {
				pure.Add(1)
				if isEmpty {
					finished.Add(1)
				}
			}
		})
	}
}

// fixRefactor reports whether the plain engine plans no change in the end.
func fixRefactor(t *testing.T, refactor *rootgen.Refactor) bool {
	top := newFaultyRoot(t, "")
	provider := fmt.Sprintf("provider \"faulty\" {\nstore = %q\n}\n", top.Store)
	write := func(files map[string]string) {
		for path, text := range files {
			top.Write(t, "-- "+path+" --\n"+text)
		}
	}
	roots := map[string]*faultyRoot{rootgen.FirstRoot: top.In(rootgen.FirstRoot)}
	write(refactor.Before(faultyRequirement, provider))
	roots[rootgen.FirstRoot].Get(t)
	roots[rootgen.FirstRoot].Plain(t, "apply", "-auto-approve")
	ids, objects := roots[rootgen.FirstRoot].IDs(t), top.Objects(t)

	write(refactor.After(faultyRequirement, provider))
	if refactor.Split {
		roots[rootgen.SecondRoot] = top.In(rootgen.SecondRoot)
	}
	check := runner.CheckOptions{NoChanges: true}
	for _, root := range roots {
		check.Roots.Dirs = append(check.Roots.Dirs, root.Dir)
	}
	top.Options.NoAdvice, top.Options.NoProbe = false, true
	fixed, err := runner.Fix(t.Context(), check, runner.FixOptions{}, top.Options)
	must(t, err)

	isEmpty, origins := true, refactor.Origins()
	for name, root := range roots {
		root.Get(t)
		for _, rc := range root.PlainPlan(t).ResourceChanges {
			before, _ := rc.Change.Before.(map[string]any)
			actions := rc.Change.Actions
			isEmpty = isEmpty && (actions.NoOp() || actions.Forget())
			arrives := !actions.Forget() && !actions.Delete() && (rc.PreviousAddress != "" || rc.Change.Importing != nil)
			if origin := origins[name+"/"+rc.Address]; arrives && before["id"] != ids[origin] {
				t.Errorf("%s gets the object %v, and should get that of %q", rc.Address, before["id"], origin)
			}
			if actions.Forget() && !slices.ContainsFunc(fixed.Report.Scenarios, func(s result.Scenario) bool {
				return slices.ContainsFunc(s.Resources, func(r result.Resource) bool {
					return r.ImportMethod != "" && ids[origins[rootgen.SecondRoot+"/"+r.Address]] == before["id"]
				})
			}) {
				t.Errorf("%s is forgotten, and no root imports it", rc.Address)
			}
		}
	}
	exit := fixed.Report.ExitCode()
	if isEmpty != (exit == result.ExitClean) || exit == 1 || isEmpty && !refactor.Pure {
		t.Errorf("exit %d; the plain plans are empty: %v; pure: %v", exit, isEmpty, refactor.Pure)
	}
	if t.Failed() || refactor.Pure && !isEmpty {
		blocks, _ := os.ReadFile(filepath.Join(roots[rootgen.FirstRoot].Dir, "moves.tf"))
		t.Logf("not finished:\n%v\n%s\n%s", refactor.After("", ""), blocks, asJSON(t, fixed.Report))
	}
	if refactor.Split && isEmpty {
		held := 0
		for _, name := range []string{rootgen.SecondRoot, rootgen.FirstRoot} {
			roots[name].Plain(t, "apply", "-auto-approve")
			held += len(roots[name].IDs(t))
		}
		if now := top.Objects(t); !slices.Equal(now, objects) || held != len(ids) {
			t.Errorf("after both applies the store has %v, and had %v; the states have %d of %d", now, objects, held, len(ids))
		}
	}
	return isEmpty
}

// In gives the root module in a subfolder, on the same store.
func (r *faultyRoot) In(name string) *faultyRoot {
	return &faultyRoot{Dir: filepath.Join(r.Dir, name), Store: r.Store, Options: r.Options}
}

// PlainPlan is the plan of the engine itself.
func (r *faultyRoot) PlainPlan(t *testing.T) (shown tfjson.Plan) {
	t.Helper()
	saved := filepath.Join(t.TempDir(), "plan")
	r.Plain(t, "plan", "-out", saved)
	must(t, json.Unmarshal([]byte(r.Plain(t, "show", "-json", saved)), &shown))
	return shown
}

// IDs gives the id of each object in the state, by its address.
func (r *faultyRoot) IDs(t *testing.T) map[string]string {
	t.Helper()
	state, err := tfstate.Read(filepath.Join(r.Dir, "terraform.tfstate"))
	must(t, err)
	return lo.MapValues(state.Index(), func(o tfstate.Object, _ string) string { return o.ID() })
}

// Get installs the modules, if there may be any.
func (r *faultyRoot) Get(t *testing.T) {
	t.Helper()
	if modules, _ := filepath.Glob(filepath.Join(r.Dir, "*", "main.tf")); len(modules) > 0 {
		r.Plain(t, "get")
	}
}
