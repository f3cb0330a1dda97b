// Package shard splits a suite between machines that do not communicate.
package shard

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/result"
)

// Parse reads "I/N", where I counts from 1.
func Parse(text string) (index, count int, err error) {
	left, right, _ := strings.Cut(text, "/")
	index, indexErr := strconv.Atoi(strings.TrimSpace(left))
	count, countErr := strconv.Atoi(strings.TrimSpace(right))
	switch {
	case indexErr != nil || countErr != nil:
		return 0, 0, fmt.Errorf("shard %q is not of the form I/N, such as 2/3", text)
	case count < 1:
		return 0, 0, fmt.Errorf("shard %q: there must be at least one shard", text)
	case index < 1 || index > count:
		return 0, 0, fmt.Errorf("shard %q does not exist: shards count from 1/%d to %d/%d", text, count, count, count)
	}
	return index, count, nil
}

// Select returns the names that belong to shard index of count, in their given
// order, and the record for that shard's report. Index and count are as Parse
// returns them. The split depends only on the set of names, on count and on the
// durations in baseline, which may be nil.
func Select(names []string, index, count int, baseline *result.Report) ([]string, *result.Shard) {
	suite := slices.Compact(slices.Sorted(slices.Values(names)))
	shardOf := assign(suite, count, estimateDurations(suite, baseline))
	digest := sha256.New()
	for _, name := range suite {
		fmt.Fprintf(digest, "%q %d/%d\n", name, shardOf[name], count)
	}
	selected := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return shardOf[name] != index })
	return selected, &result.Shard{Index: index, Count: count, Suite: hex.EncodeToString(digest.Sum(nil)[:8])}
}

// estimateDurations gives each scenario its time in the baseline, on all engines together.
// A scenario that the baseline did not time gets the median of the others.
func estimateDurations(suite []string, baseline *result.Report) map[string]int64 {
	durations := map[string]int64{}
	if baseline != nil {
		for _, s := range baseline.Scenarios {
			durations[s.Name] += max(s.DurationMS, 0)
		}
	}
	known := lo.FilterMap(suite, func(name string, _ int) (int64, bool) { return durations[name], durations[name] > 0 })
	median := int64(1)
	if len(known) > 0 {
		slices.Sort(known)
		median = known[len(known)/2]
	}
	for _, name := range suite {
		if durations[name] <= 0 {
			durations[name] = median
		}
	}
	return durations
}

// assign gives each scenario, longest first, to the shard with the least work so far.
func assign(suite []string, count int, durations map[string]int64) map[string]int {
	loads := make([]int64, min(count, len(suite)))
	shardOf := make(map[string]int, len(suite))
	longestFirst := func(a, b string) int { return cmp.Compare(durations[b], durations[a]) }
	for _, name := range slices.SortedStableFunc(slices.Values(suite), longestFirst) {
		leastBusy := slices.Index(loads, slices.Min(loads))
		loads[leastBusy] += durations[name]
		shardOf[name] = leastBusy + 1
	}
	return shardOf
}
