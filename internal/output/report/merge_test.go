package report

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfroundtrip/tfroundtrip/result"
)

func shardOf(index, count int, scenarios ...result.Scenario) *result.Report {
	r := runOf(scenarios...)
	r.Shard = &result.Shard{Index: index, Count: count, Suite: "s"}
	return r
}

func edited(r *result.Report, edit func(*result.Report)) *result.Report {
	edit(r)
	return r
}

func TestShardsMergeIntoTheWholeRun(t *testing.T) {
	whole := nightly()
	var shards []*result.Report
	for part := range slices.Chunk(whole.Scenarios, 3) {
		r := *whole
		r.Scenarios, r.Shard = part, &result.Shard{Index: 3 - len(shards), Count: 3}
		shards = slices.Insert(shards, 0, &r)
	}
	merged, err := Merge(shards...)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(nightly(), merged); diff != "" {
		t.Error(diff)
	}
}

func TestMergedExitCode(t *testing.T) {
	interrupt := func(r *result.Report) { r.Interrupted = true }
	for name, c := range map[string]struct {
		reports []*result.Report
		want    int
	}{
		"an empty shard beside a good one":  {[]*result.Report{shardOf(1, 2, scenario("a")), shardOf(2, 2)}, 0},
		"a skipped shard beside a good one": {[]*result.Report{shardOf(1, 2, scenario("a")), shardOf(2, 2, result.Scenario{Name: "b"})}, 0},
		"only empty shards":                 {[]*result.Report{shardOf(1, 2), shardOf(2, 2)}, 1},
		"a lone empty shard":                {[]*result.Report{shardOf(1, 1)}, 1},
		"a finding":                         {[]*result.Report{runOf(scenario("a")), runOf(scenario("b", drift("x.a")))}, 2},
		"an error beats a finding":          {[]*result.Report{runOf(erroredScenario("a")), runOf(scenario("b", drift("x.a")))}, 1},
		"an interrupted shard":              {[]*result.Report{shardOf(1, 2, scenario("a")), edited(shardOf(2, 2), interrupt)}, 1},
		"a bisect alone":                    {[]*result.Report{bisected()}, 0},
		"one name on two engines":           {[]*result.Report{runOf(onTwoEngines().Scenarios[0]), runOf(onTwoEngines().Scenarios[1])}, 2},
	} {
		t.Run(name, func(t *testing.T) {
			merged, err := Merge(c.reports...)
			if err != nil {
				t.Fatal(err)
			}
			if got := merged.ExitCode(); got != c.want {
				t.Errorf("exit %d, want %d", got, c.want)
			}
		})
	}
}

func TestMergeRefuses(t *testing.T) {
	for want, reports := range map[string][]*result.Report{
		"no report":                            nil,
		"shard 2/3 is missing":                 {shardOf(1, 3), shardOf(3, 3)},
		"6/1000000000 and 999999994 more are":  {shardOf(1, 1e9)},
		"shard 1/2 is given more than once":    {shardOf(1, 2), shardOf(1, 2)},
		"1/2 and 2/3 come from different":      {shardOf(1, 2), shardOf(2, 3)},
		"1/2 and 2/2 come from different":      {shardOf(1, 2), edited(shardOf(2, 2), func(r *result.Report) { r.Shard.Suite = "t" })},
		"a report that is not a shard":         {runOf(), shardOf(1, 1)},
		`"a" on engine "terraform@1.15.5" is`:  {runOf(scenario("a")), runOf(scenario("a"))},
		"a bisect cannot be merged":            {runOf(), bisected()},
		`"run" cannot be merged with one of "`: {runOf(), triaged()},
		"not about the same upgrade":           {upgraded(), edited(upgraded(), func(r *result.Report) { r.Upgrade.To = "9" })},
		"with and without --imports-only":      {runOf(), edited(runOf(), func(r *result.Report) { r.ImportsOnly = true })},
		"different settings":                   {runOf(), edited(runOf(), func(r *result.Report) { r.FailOn = result.Warning })},
	} {
		t.Run(want, func(t *testing.T) {
			_, err := Merge(reports...)
			wantError(t, err, want)
		})
	}
}
