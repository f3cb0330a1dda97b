package advice

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/origin"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// conclude writes a target's advice into its findings.
func (r *round) conclude(t *target) {
	advice := result.Advice{Found: t.fixed(), Tried: t.tried(), Workaround: r.occasion == repeatedImports}
	if t.stopped != nil && !t.fixed() {
		advice.Incomplete, advice.StopReason = true, t.stopped.Error()
	}
	brief := advice
	brief.Summary = r.describeFailure(t)

	var edit *origin.Change
	switch {
	case t.fix.isConfirmed():
		edit = mainChange(t.fix.changes())
		advice.Class, advice.Remaining, advice.Cautions = classOf(t.fix), t.fix.remaining, r.cautions(t.fix)
		remark := r.addEdits(&advice, t.fix)
		advice.Summary = paragraph(r.describeImport(t), r.describeEdit(t.fix), remark, r.describeRemaining(t))
	case t.ignore.isConfirmed():
		edit = mainChange(t.ignore.changes())
		advice.Class, advice.Remaining, advice.Cautions = result.Ignores, t.ignore.remaining, r.ignoreCautions(t.ignore)
		remark := r.addEdits(&advice, t.ignore)
		advice.Summary = paragraph(r.describeImport(t), brief.Summary, describeApply(t), describeIgnore(t), remark)
	default:
		advice.Summary = paragraph(r.describeImport(t), brief.Summary, describeApply(t), describeIgnore(t))
	}

	changed := slices.ContainsFunc(t.findings, func(f *result.Finding) bool { return f.Kind != result.KindExclusive })
	for _, f := range t.findings {
		// With both a change and a conflict, only the change gets the full advice.
		if f.Kind == result.KindExclusive && changed {
			if !t.fixed() {
				f.Advice = &brief
			}
			continue
		}
		own := advice
		f.Advice = &own
		if f.Kind != result.KindExclusive && advice.Class != result.Fills {
			own.Expect = expectBlock(*f)
		}
		if f.Kind != result.KindExclusive {
			f.Help = cmp.Or(f.Help, r.help(t, own))
		}
		if at := cmp.Or(edit, t.cause()); at != nil && at.Owner != origin.Outside && at.Owner != origin.InFetchedModule {
			f.Location = &result.Location{File: tfconfig.Display(r.sources.userPath(at.File.Path)), Line: at.Line()}
		} else if module, _ := address.Split(f.Resource); module != "" && t.block != nil && t.block.Owner() == origin.InFetchedModule {
			name, _, _ := strings.Cut(module, ".")
			f.Location = r.Root.Location(r.Root.Config.Root.Calls[name].Range)
		}
	}
}

// cause is the text that a target's change comes from, where no edit of it is offered.
func (t *target) cause() *origin.Change {
	if t.setting != nil {
		return &t.setting.removal
	}
	if t.fix != nil {
		return t.fix.obstacle.change
	}
	return nil
}

// tried counts the configurations that were planned.
func (t *target) tried() int {
	switch {
	case t.screened != nil && !t.screened.cannotScreen():
		return max(len(t.screened.answers)-1, 0)
	case t.fix != nil && t.fix.planned:
		return 1
	}
	return 0
}

// downgradeConflicts makes warnings of a resource's conflicts once a configuration is
// known that plans empty. One with ignore_changes never counts.
func (r *round) downgradeConflicts(t *verify.Tally) {
	fixed := map[string]bool{}
	for _, target := range r.targets {
		fixed[target.address()] = target.fixed() && !r.Root.Config.Resource(target.address()).IgnoresChanges
	}
	for i := range t.Findings {
		if f := &t.Findings[i]; f.Kind == result.KindExclusive && f.Severity == result.Error && fixed[f.Resource] && r.occasion != providerUpgrade {
			f.Severity = result.Warning
			f.Summary = "the imported state holds attributes that the provider refuses together, " +
				"but with the advised edit the plan has no changes"
		}
	}
}

// expectBlock writes the block for scenario.hcl that accepts a finding.
func expectBlock(f result.Finding) string {
	file := hclwrite.NewEmptyFile()
	body := file.Body().AppendNewBlock("expect", []string{string(f.Kind)}).Body()
	body.SetAttributeValue("resource", cty.StringVal(address.Key(f.Resource)))
	paths := []cty.Value{}
	for _, path := range f.Paths {
		paths = append(paths, cty.StringVal(path))
	}
	body.SetAttributeValue("paths", cty.TupleVal(paths))
	body.SetAttributeValue("reason", cty.StringVal("Say why this change is meant."))
	return string(file.Bytes())
}
