package auditcmd

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/session"
	"github.com/tfroundtrip/tfroundtrip/internal/search/audit"
	"github.com/tfroundtrip/tfroundtrip/internal/search/checkout"
	"github.com/tfroundtrip/tfroundtrip/internal/search/shrink"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/sensitive"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// write writes the bug report and the regression test of a fault, and gives the place of its fixture.
func (au *auditor) write(typeName string, fault audit.Fault) (*result.Location, error) {
	files, redacted, err := au.fixture(typeName, fault)
	if err != nil {
		return nil, err
	}
	// What a variant sets is made up or public, but for the maintainer's values.
	text := func(earlier bool) []byte { return shrink.Scrub(fault.Text(earlier), au.secrets) }
	files["main.tf"] = shrink.File{Data: text(false)}

	f := au.Settle(result.Scenario{Findings: []result.Finding{fault.Finding}}).Findings[0]
	f.Declared = au.declared(typeName, &f)
	bug := shrink.Report{
		Finding: f, Engine: au.started.Engine, Providers: au.started.Providers, Releases: au.releases, Fixture: files,
		ImportID: au.secrets.Scrub(fault.Outcome.ImportID), ImportForm: cmp.Or(fault.Outcome.ImportForm, fault.Outcome.ImportedBy),
		Test: au.test(typeName, fault),
	}
	if redacted || !slices.Equal(text(false), fault.Text(false)) {
		bug.Notes = append(bug.Notes, shrink.RedactionNote+" The fixture was not run again after that.")
	}
	if fault.Updates() {
		bug.Earlier = text(true)
	}
	dir := filepath.Join(au.What.Out, typeName, string(f.Kind)+"-"+f.Fingerprint[:8])
	header := fmt.Sprintf("resource %q %q", typeName, strings.TrimPrefix(f.Resource, typeName+"."))
	before, _, _ := strings.Cut(string(files["main.tf"].Data), header)
	file := filepath.ToSlash(filepath.Join(dir, shrink.FixtureDir, "main.tf"))
	return &result.Location{File: file, Line: 1 + strings.Count(before, "\n")}, bug.Write(dir)
}

// fixture gives the services and settings that a fault needs, and reports whether secrets were replaced in them.
func (au *auditor) fixture(typeName string, fault audit.Fault) (files shrink.Fixture, redacted bool, err error) {
	config, err := session.Read(au.dir, au.base.Engine)
	if err != nil {
		return nil, false, err
	}
	learnt := fault.Outcome.ImportForm
	rules, err := au.rules(au.started.Engine, au.releases, func(name string) bool { return name == typeName && learnt == "" })
	if err != nil {
		return nil, false, err
	}
	if learnt != "" {
		rules = append(rules, "\n"+learnt.Block(typeName)+"\n"...)
	}
	whole := maps.Clone(au.files)
	delete(whole, "suite.hcl")
	whole[scenario.File] = shrink.File{Data: rules}
	expressions := sensitive.Find(config, au.schemas)
	expressions.AddTo(au.secrets, au.base.Values)
	files = whole.Redact(config.Root.Dir, au.secrets, expressions)
	return files, files.Digest() != whole.Digest(), nil
}

func (au *auditor) test(typeName string, fault audit.Fault) *shrink.Test {
	t := &shrink.Test{Type: typeName, Others: fault.Outcome.Findings, HasID: lo.HasKey(fault.Outcome.Values, "id")}
	t.Ignored = lo.Map(au.source.Ignores(typeName), func(entry checkout.Ignore, _ int) string { return entry.Prefix })
	if t.Case, t.Fitted = au.source.TestCase(typeName); !t.Fitted {
		t.Case = checkout.DefaultTestCase
	}
	return t
}
