package audit

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/result"
)

func toySchema() *tfjson.ProviderSchema {
	text := &tfjson.SchemaAttribute{AttributeType: cty.String, Optional: true}
	name := &tfjson.SchemaAttribute{AttributeType: cty.String, Required: true}
	flag := &tfjson.SchemaAttribute{AttributeType: cty.Bool, Optional: true}
	of := func(attributes map[string]*tfjson.SchemaAttribute) *tfjson.Schema {
		return &tfjson.Schema{Block: &tfjson.SchemaBlock{Attributes: attributes}}
	}
	return &tfjson.ProviderSchema{ResourceSchemas: map[string]*tfjson.Schema{
		"toy_shelf":   of(map[string]*tfjson.SchemaAttribute{"name": name, "finish": text}),
		"toy_setting": of(map[string]*tfjson.SchemaAttribute{"loud": flag, "motto": text}),
		"toy_box": of(map[string]*tfjson.SchemaAttribute{
			"name": name, "shelf": text, "colour": text, "label": text, "ttl": text, "lid": flag, "licence": text, "left": flag, "right": flag,
			"flaky": flag, "frozen": text, "items": {AttributeType: cty.List(cty.String), Optional: true}, "size": {AttributeType: cty.Number, Optional: true},
		}),
	}}
}

// toyRun plays a provider with one fault or rule of each sort.
func toyRun(t *testing.T, variants []*Variant) {
	settings := 0
	for i, v := range variants {
		set, o := v.seed[0].arguments, &v.Outcome
		refuse := func(path, text string) {
			o.Refusals = append(o.Refusals, Refusal{Block: v.seed[0].address(), Path: path, Text: text})
		}
		drift := func(stage result.Stage, path string) {
			o.Findings = append(o.Findings, result.Finding{Kind: result.KindDrift, Severity: result.Error, Stage: stage, Paths: []string{path}})
		}
		switch {
		case v.seed[0].typ == "toy_shelf" && set["finish"] == "":
			refuse("", "a finish is needed")
		case set["colour"] != "" && set["colour"] != `"teal"`:
			refuse("colour", `expected colour to be one of ["teal"], got it wrong`)
		case set["licence"] != "":
			refuse("", "400 Bad Request")
		case set["size"] != "" && set["lid"] == "":
			refuse("size", "all of `lid,size` must be specified")
		}
		if len(o.Refusals) > 0 {
			continue
		}
		o.Created, o.Imported, o.Object = true, true, fmt.Sprint(i)
		if v.seed[0].typ == "toy_setting" {
			o.Object = "the only one"
			if len(set) > 0 {
				settings++
			}
		}
		for _, fault := range []struct {
			shows bool
			stage result.Stage
			path  string
		}{
			{set["label"] != "", result.StageImport, "label"},
			{set["ttl"] == `"1h"`, result.StageReplan, "ttl"},
			{set["ttl"] == `"1h"`, result.StageImport, "side_effect"},
			{set["items"] == "[]", result.StageImport, "items"},
			{set["frozen"] != "" && v.earlier != nil, result.StageReplan, "frozen"},
			{set["flaky"] != "" && !v.alone && v.misses == 0, result.StageImport, "flaky"},
			{set["loud"] != "" && set["motto"] != "", result.StageImport, "motto"},
		} {
			if fault.shows {
				drift(fault.stage, fault.path)
			}
		}
	}
	if settings > 1 {
		t.Errorf("%d variants of a single object share a run", settings)
	}
}

func toyAudit(t *testing.T, runs *int) *Audit {
	return &Audit{
		Schema: toySchema(), Types: []string{"toy_box", "toy_setting", "toy_shelf"}, Done: func(int) {},
		Run: func(_ context.Context, variants []*Variant) error {
			*runs++
			toyRun(t, variants)
			return nil
		},
	}
}

func summary(results []Result) (lines []string) {
	for _, r := range results {
		line := r.Coverage.Type + " " + string(r.Resource.Status) + ":"
		for _, a := range r.Coverage.Arguments {
			if a.Status != result.ArgumentVerified {
				line += " " + a.Path + "=" + string(a.Status)
			}
		}
		lines = append(lines, line)
		for _, fault := range r.Faults {
			lines = append(lines, fmt.Sprintf("%s %s: %s", fault.Finding.Stage, strings.Join(fault.Finding.Paths, " "), fault.Finding.Detail))
		}
	}
	return lines
}

var toyAnswer = []string{
	"toy_box passed: frozen=faulty items=faulty label=faulty licence=refused ttl=faulty",
	`import label: It shows with label = "sample".`,
	`replan ttl: It shows with ttl = "1h".`,
	`replan frozen: It shows after an update to frozen = "sample".`,
	"import items: It shows with items = [].",
	"toy_setting passed: motto=faulty",
	`import motto: It shows with loud = true, motto = "sample".`,
	"toy_shelf passed:",
}

func TestAuditNarrowsEachFaultDown(t *testing.T) {
	results, err := toyAudit(t, new(0)).All(t.Context())
	if difference := cmp.Diff(toyAnswer, summary(results)); err != nil || difference != "" {
		t.Errorf("%v; (-want +got):\n%s", err, difference)
	}
}

func TestAStoppedAuditClaimsNothingAndResumes(t *testing.T) {
	whole, dir, stop := 0, t.TempDir(), errors.New("stopped")
	if _, err := toyAudit(t, &whole).All(t.Context()); err != nil {
		t.Fatal(err)
	}
	runs := 0
	for _, stopAt := range []int{5, 0} {
		a := toyAudit(t, &runs)
		run := a.Run
		a.Run = func(ctx context.Context, variants []*Variant) error {
			if stopAt > 0 && runs == stopAt {
				return stop
			}
			return run(ctx, variants)
		}
		var err error
		if a.Journal, err = OpenJournal(dir, "build"); err != nil {
			t.Fatal(err)
		}
		results, err := a.All(t.Context())
		if err := a.Journal.Close(); err != nil {
			t.Fatal(err)
		}
		if stopAt > 0 && (!errors.Is(err, stop) || results[0].Resource.Status != result.Errored) {
			t.Errorf("%v: %q", err, summary(results))
		} else if difference := cmp.Diff(toyAnswer, summary(results)); stopAt == 0 && (difference != "" || runs > whole+2) {
			t.Errorf("%d runs against %d; (-want +got):\n%s", runs, whole, difference)
		}
	}
}

func TestEveryTypeIsImportedBeforeTheBudgetGoesToArguments(t *testing.T) {
	a, stop, runs := toyAudit(t, new(0)), errors.New("stopped"), 0
	a.Types = nil
	for i := range 4 * typesPerRun {
		a.Types = append(a.Types, fmt.Sprint("toy_box", i))
		a.Schema.ResourceSchemas[a.Types[i]] = a.Schema.ResourceSchemas["toy_box"]
	}
	a.Run = func(_ context.Context, variants []*Variant) error {
		if runs++; runs > 10 {
			return stop
		}
		toyRun(t, variants)
		return nil
	}
	results, err := a.All(t.Context())
	if !errors.Is(err, stop) {
		t.Fatal(err)
	}
	for _, r := range results {
		if r.Coverage.Importable == nil {
			t.Fatalf("%s was not reached: %s", r.Coverage.Type, r.Coverage.Reason)
		}
	}
}

func TestCopiesOfASingleObjectRunAtOnceOnlyIfIsolated(t *testing.T) {
	for isolated, want := range map[bool][]int{false: {2, 1}, true: {2, 1, 1, 1, 1}} {
		setting := &task{search: &search{single: true}, waiting: []*Variant{{alone: true}, {alone: true}, {}, {}, {}}}
		other := &task{search: &search{shares: true}, waiting: []*Variant{{}, {}}}
		var sizes []int
		for _, run := range (&Audit{Parallel: 2, Isolated: isolated}).pack([]*task{setting, other}) {
			sizes = append(sizes, len(run))
		}
		if difference := cmp.Diff(want, sizes); difference != "" {
			t.Errorf("isolated is %v; the sizes of the runs (-want +got):\n%s", isolated, difference)
		}
	}
}
