package scenario

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/hcl/v2"
	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/diff"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// RuleContext tells ApplyRules what the run did. A rule's resource is passed to
// the functions as the instances that it covers or, with none, as it was written.
type RuleContext struct {
	// Resources lists the addresses of the scenario's instances.
	Resources []string
	// ProviderVersion gives the version of a resource's provider, or "" if that
	// is unknown; a rule with provider_versions then does not apply.
	ProviderVersion func(resource string) string
	// Verified reports whether the stage gave the resource a verdict. For one
	// that does not exist, it reports whether the stage ran to its end.
	Verified func(resource string, stage result.Stage) bool
}

// rule is what expect and ignore have in common.
type rule struct {
	resource string
	pattern  address.Parsed
	paths    []string
	reason   string
	where    hcl.Range
}

type ignoreRule struct {
	rule
	shared bool
}

type expectRule struct {
	rule
	kind     result.Kind
	stage    result.Stage
	severity result.Severity
	versions version.Constraints
}

func (d *decoder) rule(block *hcl.Block, args arguments) rule {
	r := rule{paths: d.paths(args["paths"]), where: block.DefRange}
	if resource, ok := d.setting(args["resource"]); ok {
		r.resource, r.pattern = resource, d.address(resource, args["resource"].Range())
	}
	reason, ok := d.setting(args["reason"])
	if r.reason = strings.TrimSpace(reason); ok && r.reason == "" {
		d.fail(args["reason"].Range(), "Empty reason", "Say why this is accepted, or link to the bug report.")
	}
	return r
}

func (d *decoder) ignoreRule(block *hcl.Block) ignoreRule {
	before := len(d.diags)
	args, _ := d.content(block.Body, "resource! paths! reason!")
	r := ignoreRule{rule: d.rule(block, args), shared: d.suite}
	if len(d.diags) == before && len(r.paths) == 0 {
		d.fail(args["paths"].Range(), "Invalid value", "Give at least one path to ignore.")
	}
	return r
}

func (d *decoder) expectRule(block *hcl.Block) expectRule {
	args, _ := d.content(block.Body, "resource paths stage severity provider_versions reason!")
	kinds := slices.DeleteFunc(result.Kinds(), func(kind result.Kind) bool { return kind == result.KindStaleRule })
	d.checkChoice(block.Labels[0], block.DefRange, "kind of finding", texts(kinds))
	r := expectRule{
		rule:  d.rule(block, args),
		kind:  result.Kind(block.Labels[0]),
		stage: result.Stage(d.choice(args["stage"], "stage", texts(result.Stages()))),
	}
	severities := texts([]result.Severity{result.Error, result.Warning})
	r.severity = result.Severity(d.choice(args["severity"], "severity", severities))
	if text, ok := d.setting(args["provider_versions"]); ok {
		var err error
		if r.versions, err = version.NewConstraint(text); err != nil {
			d.fail(args["provider_versions"].Range(), "Invalid version constraint", `%q is not one, such as ">= 5.36.0, < 5.69.0".`, text)
		}
	}
	return r
}

func texts[T ~string](values []T) []string {
	return lo.Map(values, func(value T, _ int) string { return string(value) })
}

// ApplyRules returns the findings less what is ignored, with the expected ones
// marked, and with a stale-rule finding for each rule that should have matched
// and did not. It leaves its argument as it is.
func (s *Scenario) ApplyRules(findings []result.Finding, rc RuleContext) []result.Finding {
	matched := map[hcl.Range]bool{}
	var kept []result.Finding
	for _, f := range findings {
		if !s.ignore(&f, matched) {
			s.expect(&f, rc, matched)
			kept = append(kept, f)
		}
	}
	return append(kept, s.staleRules(rc, matched)...)
}

func (r rule) concerns(resource string) bool {
	return r.resource == resource || r.resource != "" && r.pattern.Matches(resource)
}

var ignorable = []result.Kind{
	result.KindDrift, result.KindReplace, result.KindStateMismatch, result.KindInvalidState, result.KindExclusive,
}

// ignore takes the ignored paths out of f, and reports whether f is to be dropped.
func (s *Scenario) ignore(f *result.Finding, matched map[hcl.Range]bool) bool {
	if !slices.Contains(ignorable, f.Kind) || len(f.Paths) == 0 {
		return false
	}
	rules := slices.DeleteFunc(slices.Clone(s.ignores), func(r ignoreRule) bool { return !r.concerns(f.Resource) })
	reason := ""
	ignored := func(path string) (found bool) {
		for _, r := range rules {
			if slices.ContainsFunc(r.paths, func(prefix string) bool { return diff.Covers(prefix, path) }) {
				found, reason, matched[r.where] = true, r.reason, true
			}
		}
		return found
	}
	left := slices.DeleteFunc(slices.Clone(f.Paths), ignored)
	if len(left) == 0 && f.Kind == result.KindReplace {
		// The apply still destroys the object, so the report must say so.
		f.Expected = reason
		return false
	}
	f.Paths = left
	f.Attributes = slices.DeleteFunc(slices.Clone(f.Attributes), func(a result.Attribute) bool { return ignored(a.Path) })
	return len(f.Paths) == 0
}

func (s *Scenario) expect(f *result.Finding, rc RuleContext, matched map[hcl.Range]bool) {
	paths, tooSevere := slices.Compact(slices.Sorted(slices.Values(f.Paths))), false
	for _, r := range s.expects {
		if r.kind != f.Kind || cmp.Or(r.stage, f.Stage) != f.Stage || !slices.Equal(r.paths, paths) ||
			!r.concerns(f.Resource) || !r.appliesTo(f.Resource, rc) {
			continue
		}
		matched[r.where] = true
		if f.Severity != result.Error || cmp.Or(r.severity, acceptedByDefault(f)) == result.Error {
			f.Expected = r.reason
		} else {
			tooSevere = true
		}
	}
	if tooSevere && f.Expected == "" {
		f.Detail = strings.TrimSpace(f.Detail + "\nThe expect block for this finding accepts only a warning. " +
			`To accept an error, add severity = "error" to it.`)
	}
}

// acceptedByDefault is the highest severity that an expect block accepts unless it gives one. With some kinds,
// the same block would match both a harmless warning and the loss of an object. The paths of a duplicate
// are the addresses in doubt, so there the block does name what it accepts.
func acceptedByDefault(f *result.Finding) result.Severity {
	if f.Kind == result.KindKnockOn || f.Kind == result.KindSkippedImport ||
		f.Kind == result.KindDuplicate && len(f.Paths) == 0 || f.Stage == result.StagePlan && f.Action == "delete" {
		return result.Warning
	}
	return result.Error
}

func (r expectRule) appliesTo(resource string, rc RuleContext) bool {
	if r.versions == nil {
		return true
	}
	v, err := version.NewVersion(rc.ProviderVersion(resource))
	return err == nil && r.versions.Check(v.Core())
}

// judgedIn is the stage that must have run for the rule to be called stale.
func (r expectRule) judgedIn() result.Stage {
	switch {
	case r.stage != "":
		return r.stage
	case r.kind == result.KindUndetectedChange:
		return result.StageChange
	case r.kind == result.KindInvalidConfig || r.kind == result.KindSchemaChange:
		return result.StageUpgrade
	default:
		return result.StageImport
	}
}

// holdsForAll tests each instance that the rule covers: any one might have matched it.
func (r rule) holdsForAll(rc RuleContext, test func(resource string) bool) bool {
	instances := slices.DeleteFunc(slices.Clone(rc.Resources), func(instance string) bool { return !r.concerns(instance) })
	if len(instances) == 0 {
		return test(r.resource)
	}
	return !slices.ContainsFunc(instances, func(instance string) bool { return !test(instance) })
}

func (s *Scenario) staleRules(rc RuleContext, matched map[hcl.Range]bool) []result.Finding {
	var stale []result.Finding
	alike := map[string]int{}
	consider := func(r rule, f result.Finding, applies func(string) bool) {
		f.Kind, f.Resource, f.Paths, f.Location = result.KindStaleRule, r.resource, slices.Clone(r.paths), new(location(r.where))
		f.Detail = "Its reason: " + r.reason
		// Rules that differ only in kind or versions would share a fingerprint.
		key := fmt.Sprintf("%s %q %q", f.Stage, f.Resource, f.Paths)
		if alike[key]++; alike[key] > 1 {
			f.Paths = append(f.Paths, fmt.Sprintf("(rule %d)", alike[key]))
		}
		if !matched[r.where] && r.holdsForAll(rc, func(resource string) bool { return rc.Verified(resource, f.Stage) && applies(resource) }) {
			stale = append(stale, f)
		}
	}
	for _, r := range s.expects {
		consider(r.rule, result.Finding{
			Severity: result.Error, Stage: r.judgedIn(),
			Summary: fmt.Sprintf("expect %q matched no finding", r.kind),
			Help:    "If the fault is fixed, remove the block or narrow its provider_versions. If not, its resource and paths must be exactly those of the finding.",
		}, func(resource string) bool { return r.appliesTo(resource, rc) })
	}
	for _, r := range s.ignores {
		consider(r.rule, result.Finding{
			Severity: result.Warning, Stage: result.StageImport,
			Summary: "ignore matched no finding",
			Help:    "Remove the block, or correct its resource and paths.",
		}, func(string) bool { return !r.shared })
	}
	return stale
}
