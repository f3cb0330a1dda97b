package bisect

import (
	"errors"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/result"
)

func releases(n int) []string {
	var all []string
	for i := range n {
		all = append(all, strconv.Itoa(i))
	}
	return all
}

func scenarioWith(findings ...result.Finding) *result.Scenario {
	r := result.Report{Scenarios: []result.Scenario{{Findings: findings, Resources: []result.Resource{{Address: "t.n", Status: result.Passed}}}}}
	r.Settle()
	return &r.Scenarios[0]
}

var (
	drift     = result.Finding{Kind: result.KindDrift, Severity: result.Error, Stage: result.StageImport, Resource: "t.n"}
	exclusive = result.Finding{Kind: result.KindExclusive, Severity: result.Error, Stage: result.StageImport, Resource: "t.n"}
	crash     = result.Finding{Kind: result.KindCrash, Severity: result.Error, Resource: "t.n", Crash: &result.Crash{}}
)

func never() error { return nil }

// pattern judges release i by the i-th letter: d is drift, e a conflict, b both,
// c a crash, x a release that cannot be installed, and . clean.
func pattern(letters string) Judge {
	return func(release string) (*result.Scenario, error) {
		i, _ := strconv.Atoi(release)
		if letters[i] == 'x' {
			return nil, errors.New("no such build")
		}
		return scenarioWith(map[byte][]result.Finding{'d': {drift}, 'e': {exclusive}, 'b': {drift, exclusive}, 'c': {crash}}[letters[i]]...), nil
	}
}

func TestEveryBoundaryIsFoundInFewSteps(t *testing.T) {
	for n := 2; n <= 40; n++ {
		for first := 1; first < n; first++ {
			got, err := Search(releases(n), "", pattern(strings.Repeat("d", first)+strings.Repeat(".", n-first)), never)
			// Two ends, the halvings, and two confirmations.
			if err != nil || got.FirstChanged != strconv.Itoa(first) || len(got.Steps) > 4+bits.Len(uint(n-2)) {
				t.Fatalf("%d releases, change at %d: %+v, %v", n, first, got, err)
			}
		}
	}
}

func TestSearch(t *testing.T) {
	for name, c := range map[string]struct {
		letters, selector, first, err string
		candidates                    []string
	}{
		"a skipped release away from the boundary": {letters: "..x..ddd", first: "5"},
		"skipped releases at the boundary":         {letters: "..xxddd", candidates: []string{"2", "3", "4"}},
		"a crash is not the fault's end":           {letters: "ddcdd..", first: "5"},
		"the first of several changes":             {letters: "..ddbbb", first: "2"},
		"one chosen by kind":                       {letters: "..ddbbb", selector: "exclusive", first: "4"},
		"one chosen by kind and resource":          {letters: "..ddbbb", selector: "exclusive:t.n", first: "4"},
		"equal ends":                               {letters: ".dd.", err: "both ends give the same result"},
		"an end that cannot be judged":             {letters: "..dx", err: "release 3 cannot be judged"},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := Search(releases(len(c.letters)), c.selector, pattern(c.letters), never)
			if (err != nil) != (c.err != "") || err != nil && !strings.Contains(err.Error(), c.err) ||
				got.FirstChanged != c.first || !slices.Equal(got.Candidates, c.candidates) {
				t.Errorf("got %+v, %v", got, err)
			}
		})
	}
}

func TestAFlakyBoundaryIsNoAnswer(t *testing.T) {
	seen := map[string]bool{}
	got, err := Search(releases(3), "", func(release string) (*result.Scenario, error) {
		letters := map[bool]string{false: ".dd", true: "..d"}[seen[release]]
		seen[release] = true
		return pattern(letters)(release)
	}, never)
	if err == nil || !strings.Contains(err.Error(), "flaky") || got.FirstChanged != "" {
		t.Errorf("got %+v, %v", got, err)
	}
}
