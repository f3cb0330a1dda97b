package auditcmd

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/cause"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/coverage"
	"github.com/tfroundtrip/tfroundtrip/internal/search/audit"
	"github.com/tfroundtrip/tfroundtrip/internal/search/checkout"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// annotate adds what the checkout says of the findings, and groups them. It follows any
// comparison, since a finding that is new fails even where a test ignores it.
func (au *auditor) annotate(report *result.Report) {
	for n, s := range report.Scenarios {
		for i := range s.Findings {
			// In a comparison of releases, a finding may be of a resource that the type's fixture needs.
			f := &s.Findings[i]
			typeName, _, _ := strings.Cut(cmp.Or(f.Resource, s.Name), ".")
			f.Declared = au.declared(typeName, f)
			if entry, known := ignoredBy(au.source.Ignores(typeName), f); known && f.Change != result.New {
				at := au.inCheckout(&entry.At)
				f.Expected = fmt.Sprintf("ImportStateVerifyIgnore has %q at %s:%d", entry.Prefix, at.File, at.Line)
			}
		}
		if s.Status == result.Failed {
			// The type passes if all its findings are known. Settling a skipped type would replace its reason.
			(&result.Report{FailOn: report.FailOn, Scenarios: report.Scenarios[n : n+1]}).Settle()
		}
	}
	cause.Group(report)
}

// declared gives the line of a finding's argument, or that of its type.
func (au *auditor) declared(typeName string, f *result.Finding) *result.Location {
	if f.Kind == result.KindStaleRule {
		return nil
	}
	return au.inCheckout(au.source.Line(typeName, coverage.WithoutIndexes(cause.Path(f))))
}

// inCheckout makes a place in the checkout relative to the current folder.
func (au *auditor) inCheckout(at *result.Location) *result.Location {
	if at == nil {
		return nil
	}
	file, _ := filepath.Abs(filepath.Join(au.What.Examples, at.File)) // The checkout has been read.
	return &result.Location{File: filepath.ToSlash(tfconfig.Display(file)), Line: at.Line}
}

// ignoredBy finds an entry that hides a finding from the provider's tests, if all of it is hidden.
// An empty entry hides everything, which does not show that anybody knows of the finding.
func ignoredBy(entries []checkout.Ignore, f *result.Finding) (entry checkout.Ignore, known bool) {
	if f.Stage != result.StageImport || f.Kind != result.KindDrift && f.Kind != result.KindReplace {
		return entry, false
	}
	keys := cause.FlatKeys(f)
	if len(keys) == 0 {
		keys = lo.Map(f.Paths, func(path string, _ int) string { return cause.FlatPath(path) })
	}
	for _, key := range slices.Backward(keys) {
		hides := func(e checkout.Ignore) bool { return e.Prefix != "" && strings.HasPrefix(key, e.Prefix) }
		if entry, known = lo.Find(entries, hides); !known {
			break
		}
	}
	return entry, known
}

// staleIgnores gives a warning for each entry of ImportStateVerifyIgnore that is shown to be of no use.
func (au *auditor) staleIgnores(r audit.Result) (warnings []result.Finding) {
	schema := au.search.Schema.ResourceSchemas[r.Coverage.Type]
	// In a comparison of releases the checkout is not of the release that was searched.
	if schema == nil || r.Resource.Status != result.Passed || au.newRelease != nil {
		return nil
	}
	entries := lo.Reject(au.source.Ignores(r.Coverage.Type), func(e checkout.Ignore, _ int) bool { return e.Shared })
	for _, same := range lo.PartitionBy(entries, func(e checkout.Ignore) string { return e.Prefix }) {
		why := whyUnneeded(same[0].Prefix, schema.Block, r)
		if why == "" {
			continue
		}
		f := result.Finding{
			Kind: result.KindStaleRule, Severity: result.Warning, Stage: result.StageImport, Resource: r.Resource.Address,
			Paths: lo.Compact([]string{same[0].Prefix}), Summary: why, Location: au.inCheckout(&same[0].At),
		}
		for _, entry := range same[1:] {
			at := au.inCheckout(&entry.At)
			f.Detail += fmt.Sprintf("It is also at %s:%d.\n", at.File, at.Line)
		}
		f.Detail, warnings = strings.TrimSpace(f.Detail), append(warnings, f)
	}
	return warnings
}

// flatIndex matches an element's number in a flattened path.
var flatIndex = regexp.MustCompile(`\.\d+\b`)

// whyUnneeded says why an entry can go, or gives "" unless that is proved.
func whyUnneeded(prefix string, schema *tfjson.SchemaBlock, r audit.Result) string {
	// overlaps reports whether the entry can hide an attribute or a part of it.
	pattern := flatIndex.ReplaceAllString(prefix, "")
	overlaps := func(path string) bool {
		path = coverage.WithoutIndexes(path)
		return strings.HasPrefix(path, pattern) || strings.HasPrefix(pattern, path+".")
	}
	names := slices.Concat(lo.Keys(schema.Attributes), lo.Keys(schema.NestedBlocks), []string{"%", "id"})
	hidden := lo.Filter(r.Coverage.Arguments, func(a result.ArgumentCoverage, _ int) bool { return overlaps(a.Path) })
	faulty := lo.FlatMap(r.Faults, func(fault audit.Fault, _ int) []string { return coverage.ChangedPaths(fault.Finding) })
	switch {
	case prefix == "":
		return "an empty entry is a prefix of every attribute, so the step verifies nothing"
	case !slices.ContainsFunc(names, overlaps):
		return "no attribute of the type begins with it"
	case slices.ContainsFunc(append(faulty, r.Differs...), overlaps):
		return ""
	// A block around the entry proves nothing of a computed attribute in it.
	case !slices.ContainsFunc(hidden, func(a result.ArgumentCoverage) bool { return isArgumentOf(pattern, a.Path, r.Coverage) }):
		return ""
	case slices.ContainsFunc(hidden, func(a result.ArgumentCoverage) bool {
		return a.Status != result.ArgumentVerified || !slices.Contains(r.Compared, a.Path)
	}):
		return ""
	}
	return "it was set, and the imported state had the same value"
}

// isArgumentOf reports whether an entry names an argument, or a part of one that is no block.
func isArgumentOf(pattern, path string, row result.Coverage) bool {
	isBlock := slices.ContainsFunc(row.Arguments, func(a result.ArgumentCoverage) bool { return strings.HasPrefix(a.Path, path+".") })
	return strings.HasPrefix(path, pattern) || !isBlock
}
