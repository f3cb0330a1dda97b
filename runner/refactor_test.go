package runner_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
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

// TestRefactorsAgreeWithThePlainEngine has the plain engine judge what --no-changes --fix makes of generated
// refactors. Starting the engine is most of the cost, so several seeds share a pair of roots. That also
// gives each object more wrong partners.
func TestRefactorsAgreeWithThePlainEngine(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ seeds, together int }{{testenv.Count(0, 20), 1}, {testenv.Count(4, 300), 15}} {
		t.Run(fmt.Sprint("together=", c.together), func(t *testing.T) {
			t.Parallel()
			var pure, finished atomic.Int32
			t.Cleanup(func() {
				t.Logf("%d of %d pure refactors end with no change", finished.Load(), pure.Load())
				if finished.Load()*100 < pure.Load()*95 {
					t.Error("that is less than 95%")
				}
			})
			all := lo.Times(c.seeds, func(seed int) *rootgen.Refactor { return rootgen.NewRefactor(uint64(seed)) })
			// Only pure refactors are applied, since a real change may create an object whose name is taken.
			pureOnes, mixed := lo.FilterReject(all, func(r *rootgen.Refactor, _ int) bool { return r.Pure })
			for _, refactors := range append(lo.Chunk(pureOnes, c.together), lo.Chunk(mixed, c.together)...) {
				t.Run(refactors[0].Prefix, func(t *testing.T) {
					t.Parallel()
					changes := fixRefactors(t, refactors)
					for _, r := range refactors {
						switch left := changes[r.Prefix]; {
						case !r.Pure && left == nil:
							t.Errorf("the real change of %s is gone", r.Prefix)
						case r.Pure && left == nil:
							pure.Add(1)
							finished.Add(1)
						case r.Pure:
							pure.Add(1)
							t.Logf("a pure refactor still changes %v", left)
						}
					}
				})
			}
		})
	}
}

var seedPrefix = regexp.MustCompile(`s\d+_`)

// fixRefactors gives the addresses that the plain engine still changes in the end, by the prefix of their refactor.
func fixRefactors(t *testing.T, refactors []*rootgen.Refactor) (changes map[string][]string) {
	top := newFaultyRoot(t, "")
	names, origins := []string{rootgen.FirstRoot}, map[string]string{}
	if lo.SomeBy(refactors, func(r *rootgen.Refactor) bool { return r.Split }) {
		names = []string{rootgen.SecondRoot, rootgen.FirstRoot} // That is the order in which to apply.
	}
	write := func(files func(*rootgen.Refactor, string) map[string]string) {
		for _, r := range refactors {
			maps.Copy(origins, r.Origins())
			for path, text := range files(r, faultyRequirement) {
				top.Write(t, "-- "+path+" --\n"+text)
			}
		}
	}
	check := runner.CheckOptions{NoChanges: true}
	for _, name := range names {
		top.Write(t, "-- "+name+"/providers.tf --\n$REQUIRE\nprovider \"faulty\" {\nstore = \"$STORE\"\n}\n")
		check.Roots.Dirs = append(check.Roots.Dirs, top.In(name).Dir)
	}
	write((*rootgen.Refactor).Before)
	first := top.In(rootgen.FirstRoot)
	first.Get(t)
	first.Plain(t, "apply", "-auto-approve")
	ids, objects := first.IDs(t), top.Objects(t)

	write((*rootgen.Refactor).After)
	top.Options.NoAdvice, top.Options.NoProbe = false, true
	fixed, err := runner.Fix(t.Context(), check, runner.FixOptions{}, top.Options)
	must(t, err)

	changes, imported := map[string][]string{}, map[any]bool{}
	for _, name := range names {
		reported, _ := lo.Find(fixed.Report.Scenarios, func(s result.Scenario) bool { return filepath.Base(s.Name) == name })
		top.In(name).Get(t)
		for _, rc := range top.In(name).PlainPlan(t).ResourceChanges {
			before, _ := rc.Change.Before.(map[string]any)
			actions, origin := rc.Change.Actions, origins[name+"/"+rc.Address]
			switch {
			case actions.Forget() && !imported[before["id"]]:
				t.Errorf("%s is forgotten, and no root imports it", rc.Address)
			case !actions.Forget() && !actions.Delete() && (rc.PreviousAddress != "" || rc.Change.Importing != nil):
				imported[before["id"]] = rc.Change.Importing != nil
				if before["id"] != ids[origin] {
					t.Errorf("%s gets the object %v, and should get that of %q", rc.Address, before["id"], origin)
				}
			}
			if actions.NoOp() || actions.Forget() {
				continue
			}
			prefix := seedPrefix.FindString(rc.Address)
			changes[prefix] = append(changes[prefix], rc.Address)
			if !lo.SomeBy(reported.Findings, func(f result.Finding) bool { return f.Resource == rc.Address && f.Fails(result.Error) }) {
				t.Errorf("no finding fails on %v of %s", actions, rc.Address)
			}
		}
	}
	if exit := fixed.Report.ExitCode(); exit != lo.Ternary(len(changes) == 0, result.ExitClean, result.ExitFindings) {
		t.Errorf("exit %d, and the plain plans change %v\n%s", exit, changes, asJSON(t, fixed.Report))
	}
	if len(names) == 1 || !refactors[0].Pure {
		return changes
	}
	held := map[string]string{}
	for _, name := range names {
		top.In(name).Plain(t, "apply", "-auto-approve")
		maps.Copy(held, lo.MapKeys(top.In(name).IDs(t), func(_, addr string) string { return name + "/" + addr }))
	}
	for addr, origin := range origins {
		if changes[seedPrefix.FindString(addr)] == nil && held[addr] != ids[origin] {
			t.Errorf("after both applies %s has %q, and %s had %q", addr, held[addr], origin, ids[origin])
		}
	}
	for _, object := range lo.Without(objects, top.Objects(t)...) {
		if changes[seedPrefix.FindString(object)] == nil {
			t.Errorf("after both applies %s is gone", object)
		}
	}
	return changes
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
