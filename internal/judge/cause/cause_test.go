package cause

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/result"
)

// finding takes changes such as `ttl: "3600" -> "1h"`. One with no values is sensitive.
func finding(stage result.Stage, kind result.Kind, changes ...string) result.Finding {
	f := result.Finding{Kind: kind, Stage: stage, Severity: result.Error}
	for _, change := range changes {
		path, values, _ := strings.Cut(change, ": ")
		before, after, _ := strings.Cut(values, " -> ")
		f.Paths = append(f.Paths, path)
		f.Attributes = append(f.Attributes, result.Attribute{Path: path, Before: json.RawMessage(before), After: json.RawMessage(after), Sensitive: values == ""})
	}
	return f
}

// grouped gives each finding a type of its own.
func grouped(findings ...result.Finding) *result.Report {
	r := &result.Report{Command: result.CommandAudit}
	for i, f := range findings {
		r.Scenarios = append(r.Scenarios, result.Scenario{Name: "toy_" + strconv.Itoa(i), Findings: []result.Finding{f}})
	}
	Group(r)
	return r
}

func TestShapes(t *testing.T) {
	for change, want := range map[string]shape{
		`ttl: "3600" -> "1h"`: shapeDuration, `ttl: "1h0m0s" -> "1h"`: shapeDuration, `ttl: "48h" -> "2d"`: shapeDuration, `ttl: "60" -> "1h"`: shapeOther,
		`until: "2030-01-01 00:00:00+00" -> "2030-01-01T00:00:00Z"`: shapeTime,
		`policy: "{\"a\":1}" -> "{ \"a\": 1 }"`:                     shapeJSON,
		`path: "kv/" -> "KV"`:                                       shapeSpelling,
		`items: ["a","b"] -> ["b","a"]`:                             shapeOrder,
		`items: ["a","default"] -> ["a"]`:                           shapeAdded,
		`rule: [{"ttl":"1h0m0s","n":1}] -> [{"ttl":"1h","n":1}]`:    shapeDuration,
		`size: 0 -> 5`: shapeMissing, `tags["a"]: null -> "b"`: shapeMissing, `force: null -> false`: shapeDefault, `on: true -> false`: shapeOther,
		`tags: {} -> null`: shapeEmpty, `expiry: "72h" -> null`: shapeExtra, `items: ["a"] -> []`: shapeNotEmptied,
		`key`: shapeSecret, `bindpass`: shapeSecret, `data_json`: shapeSensitive,
		`db[0].password: null -> "x"`: shapeSecret, `password_length: 0 -> 20`: shapeMissing, `key_wo_version: null -> 1`: shapeWriteOnlyVersion,
	} {
		if got := shapeOf(finding("", "", change).Attributes[0]); got != want {
			t.Errorf("%s is %s, want %s", change, got, want)
		}
	}
}

func TestGroupsInOrderOfHarm(t *testing.T) {
	updated := finding(result.StageReplan, result.KindDrift, `cache: false -> true`)
	updated.AfterUpdate = true
	findings := append(slices.Repeat([]result.Finding{finding(result.StageImport, result.KindReplace, `namespace: null -> "a"`)}, sharedBy),
		finding(result.StageImport, result.KindDrift, `key`, `force: null -> false`),
		finding(result.StageImport, result.KindDrift, `key`, `size: null -> 1`),
		finding(result.StageImport, result.KindReplace, `key`),
		finding(result.StageImport, result.KindReplace, `zone: null -> "a"`),
		finding(result.StageReplan, result.KindDrift, `ttl: "3600" -> "1h"`),
		finding(result.StageReplan, result.KindDrift, `period: "1m0s" -> "1m"`),
		finding(result.StageReplan, result.KindReplace, `expiry: "1h0m0s" -> "1h"`),
		result.Finding{Kind: result.KindCrash, Crash: &result.Crash{Function: "example.com/toy/box.expand"}},
		result.Finding{Kind: result.KindCrash, Crash: &result.Crash{Function: "example.com/toy/box.flatten"}},
		updated,
	)
	want := []string{
		"replan/replace/duration", "import/replace/missing/namespace", "import/replace/missing", "import/replace/secret",
		"crash/box.expand", "crash/box.flatten", "replan/drift/duration", "update/drift/other", "import/drift/missing", "import/drift/secret apart",
	}
	for range 2 {
		got := lo.Map(grouped(findings...).Groups, func(g result.Group, _ int) string { return g.Name + lo.Ternary(g.Unavoidable, " apart", "") })
		if difference := cmp.Diff(want, got); difference != "" {
			t.Error(difference)
		}
		slices.Reverse(findings)
	}
}

func TestAProviderErrorIsDescribedByItsStage(t *testing.T) {
	for stage, want := range map[result.Stage]string{
		result.StageApply:   "Terraform refuses what the provider returns",
		result.StageUpgrade: "The new release cannot read the old state",
		result.StageDestroy: "The object cannot be destroyed",
	} {
		if got := (cause{kind: result.KindProviderError, stage: stage}).describe().Title; got != want {
			t.Errorf("%s: got %q, want %q", stage, got, want)
		}
	}
}

func TestEveryCauseHasWords(t *testing.T) {
	for _, kind := range result.Kinds() {
		for _, stage := range result.Stages() {
			for _, s := range append([]shape{""}, byPrecedence...) {
				if g := (cause{kind: kind, stage: stage, shape: s}).describe(); g.Fix == "" || g.Title == "" || strings.Contains(g.Title, "ARGUMENT") {
					t.Fatalf("%+v", g)
				}
			}
		}
	}
}

func TestFlatKeys(t *testing.T) {
	for change, want := range map[string]string{
		`rule[0].tags["a.b"]: null -> "x"`:                   "rule.0.tags.a.b",
		`rule: [{"a":1,"pin":""}] -> [{"a":1,"pin":"1234"}]`: "rule.0.pin",
		`items: [] -> ["a"]`:                                 "items.# items.0",
		`tags: null -> {}`:                                   "",
		`db[0].password`:                                     "db.0.password",
	} {
		if got := strings.Join(FlatKeys(new(finding("", "", change))), " "); got != want {
			t.Errorf("%s gives %q, want %q", change, got, want)
		}
	}
}
