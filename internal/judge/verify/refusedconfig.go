package verify

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/base/files"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// IsRefusal reports whether an error is about a line of the configuration.
func IsRefusal(p plan.Problem) bool {
	return p.Location != nil && !p.Environment && !p.BrokenProtocol && !p.PreventDestroy && !p.LostProvider
}

// ProblemFile is the path in the private copy of the file that an error names.
func ProblemFile(root *plan.Root, p plan.Problem) string {
	if p.File == "" {
		return ""
	}
	return files.From(root.Config.Root.Dir, p.File)
}

// RefusedAddress names what an error is about: a resource, a module call, or
// else the module whose file it is in. It is empty for any other place in the root module.
func RefusedAddress(root *plan.Root, p plan.Problem) string {
	file := ProblemFile(root, p)
	holds := func(r hcl.Range) bool { return r.Filename == file && r.Start.Line <= p.Line && p.Line <= r.End.Line }
	key, module := moduleOf(root, file)
	if p.Resource != "" || module == nil {
		return p.Resource
	}
	for local, r := range module.Resources {
		if holds(r.Range) {
			return address.Join(key, local)
		}
	}
	for name, call := range module.Calls {
		if holds(call.Whole) {
			return address.Join(key, "module."+name)
		}
	}
	return strings.TrimSuffix(address.Join(key, ""), ".")
}

func moduleOf(root *plan.Root, file string) (string, *tfconfig.Module) {
	for key, module := range root.Config.Each() {
		if slices.Contains(module.Files, file) {
			return key, module
		}
	}
	return "", nil
}

// remoteCall finds the outermost call of a remote module that leads to a module. names is its key, in parts.
func remoteCall(config *tfconfig.Config, key string) (names []string, call tfconfig.Call) {
	for name := range strings.SplitSeq(key, ".") {
		caller := config.Modules[strings.Join(names, ".")]
		if caller == nil {
			break
		}
		if names, call = append(names, name), caller.Calls[name]; call.Source != "" && !strings.HasPrefix(call.Source, ".") {
			return names, call
		}
	}
	return nil, call
}

// AtUpgradedModule reports whether an error is in a remote module, or in its call, whose
// source or version is not that of an earlier plan.
func AtUpgradedModule(root *plan.Root, earlier *plan.Snapshot, p plan.Problem) bool {
	key, _ := address.Split(RefusedAddress(root, p))
	names, call := remoteCall(root.Config, key)
	if names == nil || earlier.Plan.Config == nil {
		return false
	}
	was := &tfjson.ModuleCall{Module: earlier.Plan.Config.RootModule}
	for _, name := range names {
		if was.Module == nil || was.Module.ModuleCalls[name] == nil {
			return false
		}
		was = was.Module.ModuleCalls[name]
	}
	return was.Source != call.Source || was.VersionConstraint != call.Version
}

// Refusal is the finding on some errors that have the same RefusedAddress.
func Refusal(root *plan.Root, stage result.Stage, problems []plan.Problem) result.Finding {
	texts := lo.UniqMap(problems, func(p plan.Problem, _ int) string { return p.Text() })
	p := problems[0]
	f := result.Finding{
		Kind: result.KindInvalidConfig, Severity: result.Error, Stage: stage, Resource: RefusedAddress(root, p),
		Location: p.Location, Summary: "after the upgrade, the configuration is refused", Detail: strings.Join(texts, "\n"),
	}
	if stage == result.StagePlan {
		f.Origin = result.OriginUpgrade
	}
	key, _ := moduleOf(root, ProblemFile(root, p))
	if names, call := remoteCall(root.Config, key); names != nil {
		module := strings.TrimSuffix(address.Join(strings.Join(names, "."), ""), ".")
		f.Location = root.Location(call.Range)
		f.Detail += fmt.Sprintf("\nThe error is at %s:%d of that module.", filepath.Base(p.File), p.Line)
		f.Help = fmt.Sprintf("The refused text is in the remote module %s (%s). "+
			"Use a newer version of that module, which supports the new release.",
			module, strings.TrimSpace(call.Source+" "+call.Version))
	}
	return f
}

// ReportRefusals turns the errors of a run into findings. The old plan had none, so they
// are the upgrade's doing. How far a resource got tells what failed.
func ReportRefusals(root *plan.Root, t *Tally, stage result.Stage, old *plan.Snapshot, run plan.Run) {
	reached := map[string]string{}
	for _, e := range run.Events {
		if strings.HasPrefix(e.Type, "refresh_") {
			reached[e.Address] = e.Type
		}
	}
	addressOf := func(p plan.Problem) string { return RefusedAddress(root, p) }
	byAddress := lo.GroupBy(run.Problems, addressOf)
	for _, p := range lo.UniqBy(run.Problems, addressOf) {
		addr := addressOf(p)
		f := Refusal(root, stage, byAddress[addr])
		unplaced := addr == "" && f.Location == nil
		if unplaced && len(reached)+len(run.File) > 0 {
			// The errors of state upgraders have no address.
			if first := firstUnreached(t, old, reached, byAddress); len(first) == 1 {
				f.Resource = first[0]
			} else if len(first) > 1 {
				f.Detail += "\nIt concerns one or more of: " + strings.Join(first, ", ")
			}
		}
		inState := old.Resources[f.Resource] != nil && old.Resources[f.Resource].Mode == tfjson.ManagedResourceMode
		if run.File != "" && (inState && reached[f.Resource] != "refresh_complete" || unplaced && f.Resource == "") {
			f.Kind, f.Help = result.KindProviderError, ""
			f.Summary = "the new provider cannot upgrade or read the state that the old one wrote"
		}
		t.Add(f)
		for _, addr := range old.Addresses() {
			if f.Resource != "" && address.Covers(f.Resource, addr) {
				t.Block(addr, f.Summary)
				t.MarkJudged(stage, addr)
			}
		}
	}
}

// firstUnreached lists the resources that were never refreshed although all
// that they depend on was, and that no other error or crash accounts for.
func firstUnreached(
	t *Tally, old *plan.Snapshot, reached map[string]string, blamed map[string][]plan.Problem,
) []string {
	stopped := map[string]bool{}
	for _, addr := range old.Addresses() {
		block := address.Config(addr)
		stopped[block] = stopped[block] || reached[addr] != "refresh_complete" || blamed[addr] != nil
	}
	return slices.DeleteFunc(old.Addresses(), func(addr string) bool {
		return old.Resources[addr] == nil || reached[addr] != "" || blamed[addr] != nil || t.Status(addr) != "" ||
			slices.ContainsFunc(old.Upstream(addr), func(block string) bool { return stopped[block] })
	})
}
