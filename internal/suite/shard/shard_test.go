package shard

import (
	"flag"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tfroundtrip/tfroundtrip/result"
)

func init() {
	// A later -rapid.seed on the command line still wins.
	_ = flag.Set("rapid.seed", "1")
}

func TestParse(t *testing.T) {
	if index, count, err := Parse("2/3"); index != 2 || count != 3 || err != nil {
		t.Errorf("got %d, %d, %v", index, count, err)
	}
	for text, want := range map[string]string{
		"": "form I/N", "2": "form I/N", "a/b": "form I/N", "1/2/3": "form I/N",
		"0/3": "count from 1/3 to 3/3", "4/3": "count from 1/3 to 3/3", "1/0": "at least one",
	} {
		t.Run(text, func(t *testing.T) {
			if _, _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		})
	}
}

func timed(durations map[string]int64) *result.Report {
	r := &result.Report{}
	for name, ms := range durations {
		r.Scenarios = append(r.Scenarios, result.Scenario{Name: name, DurationMS: ms})
	}
	return r
}

func TestSelect(t *testing.T) {
	for name, c := range map[string]struct {
		baseline *result.Report
		want     string
	}{
		"in turn with no baseline":     {nil, "e c a | d b"},
		"the slow one alone":           {timed(map[string]int64{"a": 1, "b": 1, "c": 9, "d": 1, "e": 1}), "c | e d b a"},
		"an untimed one is typical":    {timed(map[string]int64{"a": 10, "b": 10, "c": 40}), "c | e d b a"},
		"a vanished one does not tell": {timed(map[string]int64{"gone": 900}), "e c a | d b"},
	} {
		t.Run(name, func(t *testing.T) {
			first, _ := Select(strings.Fields("e d c b a"), 1, 2, c.baseline)
			second, _ := Select(strings.Fields("e d c b a"), 2, 2, c.baseline)
			if got := strings.Join(first, " ") + " | " + strings.Join(second, " "); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestTheDigestTellsSplitsApart(t *testing.T) {
	names := []string{"a", "b", "c"}
	_, plain := Select(names, 1, 2, nil)
	_, fewer := Select(names[:2], 1, 2, nil)
	_, weighed := Select(names, 1, 2, timed(map[string]int64{"a": 9, "b": 1, "c": 1}))
	_, many := Select(names, 1, 1<<30, nil)
	digests := []string{plain.Suite, fewer.Suite, weighed.Suite, many.Suite}
	if len(slices.Compact(slices.Sorted(slices.Values(digests)))) != len(digests) {
		t.Errorf("got %q", digests)
	}
}

func TestShardsCoverTheSuiteOnceAndEvenly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const longest = 1000
		durations := rapid.MapOf(rapid.StringMatching("[a-z]{1,3}"), rapid.Int64Range(1, longest)).Draw(t, "durations")
		count := rapid.IntRange(1, 6).Draw(t, "count")
		var names, covered, digests []string
		for name := range durations {
			names = append(names, name)
		}
		slices.Sort(names)
		loads := make([]int64, count)
		for i := range count {
			selected, shard := Select(rapid.Permutation(names).Draw(t, "order"), i+1, count, timed(durations))
			covered, digests = append(covered, selected...), append(digests, shard.Suite)
			for _, name := range selected {
				loads[i] += durations[name]
			}
		}
		slices.Sort(covered)
		if !slices.Equal(covered, names) || len(slices.Compact(digests)) != 1 || slices.Max(loads)-slices.Min(loads) > longest {
			t.Fatalf("covered %q with digests %q and loads %v", covered, digests, loads)
		}
	})
}
