package report

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/result"
)

// Merge joins reports into one that exits as a single run of everything would
// have. The reports are either all the shards of one split, each once, or no
// shards at all. They are not changed, and their order does not matter.
func Merge(reports ...*result.Report) (*result.Report, error) {
	if len(reports) == 0 {
		return nil, errors.New("there is no report to merge")
	}
	if err := checkShards(reports); err != nil {
		return nil, err
	}
	merged := *reports[0]
	merged.Shard = nil
	if len(reports) == 1 {
		return &merged, nil
	}
	merged.Scenarios, merged.Notes, merged.Coverage = []result.Scenario{}, nil, nil
	for _, r := range reports {
		if err := checkAlike(reports[0], r); err != nil {
			return nil, err
		}
		if r.Command != merged.Command {
			merged.Command = "run"
		}
		merged.Interrupted = merged.Interrupted || r.Interrupted
		merged.AllowEmpty = merged.AllowEmpty && r.AllowEmpty
		// Shards run at the same time, so the whole takes as long as the slowest.
		merged.DurationMS = max(merged.DurationMS, r.DurationMS)
		merged.Scenarios = append(merged.Scenarios, r.Scenarios...)
		merged.Coverage = result.MergeCoverage(append(merged.Coverage, r.Coverage...)...)
		merged.Notes = append(merged.Notes, r.Notes...)
	}
	merged.FormatVersion = result.FormatVersion
	merged.Notes = slices.Compact(slices.Sorted(slices.Values(merged.Notes)))
	slices.SortFunc(merged.Scenarios, compareScenarios)
	for i := 1; i < len(merged.Scenarios); i++ {
		if s := merged.Scenarios[i]; sameScenario(merged.Scenarios[i-1], s) {
			return nil, fmt.Errorf("scenario %q on engine %q is in more than one report", s.Name, s.Engine)
		}
	}
	return &merged, nil
}

func compareScenarios(a, b result.Scenario) int {
	return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Engine, b.Engine), cmp.Compare(a.Path, b.Path))
}

// sameScenario takes a scenario with no path, as older reports have, for any of its name.
func sameScenario(a, b result.Scenario) bool {
	return a.Name == b.Name && a.Engine == b.Engine && (a.Path == b.Path || a.Path == "" || b.Path == "")
}

// checkAlike refuses reports whose verdicts answer different questions.
func checkAlike(a, b *result.Report) error {
	failOnA, failOnB := cmp.Or(a.FailOn, result.Error), cmp.Or(b.FailOn, result.Error)
	switch {
	case a.Bisect != nil || b.Bisect != nil:
		return errors.New("the report of a bisect cannot be merged with another")
	case a.Command != b.Command && (!styleOf(a).mergeable || !styleOf(b).mergeable):
		return fmt.Errorf("a report of %q cannot be merged with one of %q", a.Command, b.Command)
	case !reflect.DeepEqual(a.Upgrade, b.Upgrade):
		return errors.New("the reports are not about the same upgrade")
	case failOnA != failOnB:
		return fmt.Errorf("the reports were made with different settings: --fail-on %q and %q", failOnA, failOnB)
	case a.ImportsOnly != b.ImportsOnly:
		return errors.New("the reports were made with different settings: with and without --imports-only")
	case a.NoChanges != b.NoChanges:
		return errors.New("the reports were made with different settings: with and without --no-changes")
	case a.Against != b.Against:
		return fmt.Errorf("the reports were made with different settings: --against %q and %q", a.Against, b.Against)
	}
	return nil
}

func checkShards(reports []*result.Report) error {
	first := reports[0].Shard
	seen := map[int]bool{}
	for _, r := range reports {
		switch s := r.Shard; {
		case (s == nil) != (first == nil):
			s = cmp.Or(s, first)
			return fmt.Errorf("shard %d/%d cannot be merged with a report that is not a shard", s.Index, s.Count)
		case s == nil:
		case s.Count != first.Count || s.Suite != first.Suite:
			return fmt.Errorf("shards %d/%d and %d/%d come from different splits; give every shard the same scenarios, count and baseline",
				first.Index, first.Count, s.Index, s.Count)
		case seen[s.Index]:
			return fmt.Errorf("shard %d/%d is given more than once", s.Index, s.Count)
		default:
			seen[s.Index] = true
		}
	}
	if first == nil || len(seen) == first.Count {
		return nil
	}
	var missing []string
	for index := 1; index <= first.Count && len(missing) < shortList; index++ {
		if !seen[index] {
			missing = append(missing, strconv.Itoa(index)+"/"+strconv.Itoa(first.Count))
		}
	}
	absent := first.Count - len(seen)
	if absent == 1 {
		return fmt.Errorf("shard %s is missing", missing[0])
	}
	return fmt.Errorf("shards %s%s are missing", strings.Join(missing, ", "), andMore(absent-len(missing)))
}
