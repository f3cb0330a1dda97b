package audit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/coverage"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/importid"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// search audits one resource type. It is written as if it ran each variant itself: try
// hands them to the scheduler, which packs them with those of other searches.
type search struct {
	*library
	typ     string
	shuffle uint64
	yield   func([]*Variant) bool
	stopped bool
	// shares is set when variants of the type may share a run, and single when they may
	// not. Until there is a seed, neither is.
	shares, single bool

	arguments []*argument
	schema    []coverage.Argument
	// base is the smallest variant that works, and known has the arguments that change even so.
	base     *Variant
	known    []string
	suspects []suspect
	faults   []Fault
	// written is the example that got furthest as its author wrote it.
	written *Variant
	// importForm and otherForms are as in Variant.
	importForm importid.Form
	otherForms []importid.Form
	// differs and compared are as in Result.
	differs, compared []string
}

// Fault is a finding, with the variant that showed it in a run of its own.
type Fault struct {
	Finding result.Finding
	Copy
}

// Result is the audit of one type.
type Result struct {
	Resource result.Resource
	Coverage result.Coverage
	Faults   []Fault
	// Compared has the arguments that were set where the applied and the imported state were
	// compared, and Differs the paths at which those ever differed.
	Compared, Differs []string
}

func newSearch(l *library, typ string, shuffle uint64) *search {
	s := &search{library: l, typ: typ, shuffle: shuffle, schema: coverage.Arguments(schemaOf(l.schema, "resource", typ))}
	for _, a := range s.schema {
		s.arguments = append(s.arguments, &argument{
			Argument: a, tried: map[string]bool{}, entry: result.ArgumentCoverage{Path: a.Path, Required: a.Required, Status: result.ArgumentUntried},
		})
	}
	return s
}

func (s *search) address() string { return s.typ + "." + subjectName }

func (s *search) argument(path string) *argument {
	if i := slices.IndexFunc(s.arguments, func(a *argument) bool { return a.Path == path }); i >= 0 {
		return s.arguments[i]
	}
	return nil
}

// argumentOf gives the argument that a path of a finding lies in, or the path if it is in none.
func (s *search) argumentOf(path string) string {
	if argument := coverage.Of(s.schema, path); argument != "" {
		return argument
	}
	return path
}

// try has the variants run. It is false once the audit has been stopped.
func (s *search) try(variants ...*Variant) bool {
	for _, v := range variants {
		v.harmless, v.ImportForm, v.OtherForms = s.shares, s.importForm, s.otherForms
	}
	s.stopped = s.stopped || !s.yield(variants)
	for _, v := range variants {
		s.differs = lo.Union(s.differs, v.Outcome.Differs)
		for _, a := range s.arguments {
			if v.Outcome.Imported && len(v.Outcome.Findings) == 0 && v.seed[0].has(a.Path) && !slices.Contains(s.compared, a.Path) {
				s.compared = append(s.compared, a.Path)
			}
		}
	}
	return !s.stopped
}

func (s *search) run(yield func([]*Variant) bool) {
	s.yield = yield
	typ := importid.Type{Name: s.typ, Schema: schemaOf(s.library.schema, "resource", s.typ)}
	documented := s.importForms(typ)
	s.otherForms = slices.Concat(documented, typ.FromSchema())
	if s.base = s.findSeed(); s.base == nil {
		return
	}
	if s.base.Outcome.Imported {
		s.importForm, s.otherForms = cmp.Or(s.base.Outcome.ImportForm, importid.OwnID), documented
		s.base = s.makeDeletable(s.base)
		s.shares = s.canShare(s.base.seed)
		s.single = !s.shares
		s.base = s.makeDeletable(s.reduce(s.base))
	}
	if len(s.base.Outcome.Findings) > 0 || s.single {
		alone := &Variant{seed: s.base.seed, alone: true}
		if !s.try(alone) {
			return
		}
		s.base = alone
	}
	findings := s.newFindings(s.base, nil)
	s.known = s.changed(s.base.Outcome.Findings)
	s.confirmed(trial{}, s.base, findings, s.known)
	if s.base.Outcome.Imported {
		s.vary()
	} else if s.base.Outcome.NoImporter {
		s.runTests()
	}
}

// result says what is known so far. stopped is why the search did not end by itself, if it did not.
func (s *search) result(stopped string) Result {
	r := Result{Resource: result.Resource{Address: s.address(), Status: result.Errored}, Coverage: result.Coverage{Type: s.typ}, Faults: s.faults}
	r.Compared, r.Differs = s.compared, s.differs
	var o Outcome
	if s.base != nil {
		o = s.base.Outcome
	}
	switch {
	case o.Imported:
		r.Resource.Status, r.Coverage.Importable = result.Passed, new(true)
	case o.NoImporter:
		r.Resource.Status, r.Coverage.Importable, r.Coverage.Reason = result.Skipped, new(false), coverage.NoImporter
	case stopped != "":
		r.Coverage.Reason = stopped
	case len(s.faults) > 0:
		r.Resource.Status, r.Coverage.Reason = result.Skipped, "a finding keeps it from being imported"
	case o.Created:
		r.Coverage.Reason = "it was created, but not imported: " + o.refusal()
	case s.base == nil:
		r.Coverage.Reason = "it needs too many other resources"
	default:
		r.Coverage.Reason = s.whyNotCreated()
	}
	r.Resource.Reason = r.Coverage.Reason
	if stopped != "" && o.Imported {
		r.Resource.Status, r.Resource.Reason = result.Errored, "not all its arguments were tried: "+stopped
	}
	for _, a := range s.arguments {
		entry := a.entry
		switch parent := s.argument(a.Parent()); {
		case !o.Imported:
		case stopped != "" && entry.Status == result.ArgumentVerified && a.busy:
			entry.Status, entry.Reason = result.ArgumentUnjudged, stopped
		case entry.Status != result.ArgumentUntried || entry.Reason != "":
		case stopped != "":
			entry.Reason = stopped
		case parent != nil && !parent.entry.Set:
			entry.Reason = "its block was not accepted"
		default:
			entry.Reason = "no value for it is known"
		}
		entry.Reason = strings.ReplaceAll(entry.Reason, nameMark, "")
		r.Coverage.Arguments = append(r.Coverage.Arguments, entry)
	}
	return r
}
