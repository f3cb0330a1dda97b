package mutate

import (
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/tfroundtrip/tfroundtrip/internal/record/traffic"
)

// maxBatch bounds the changes in one try. A larger batch is split too often to save anything.
const maxBatch = 16

// batch is a set of changes that are tried at once.
type batch struct {
	op        *operation
	mutations []*mutation
}

// batches groups the changes that cannot hide each other, the likeliest first.
func (s *search) batches() (all []*batch) {
	random := rand.New(rand.NewPCG(s.Seed, 0))
	for _, op := range s.shuffledOperations(random) {
		var mutations []*mutation
		for _, id := range slices.Sorted(maps.Keys(op.usual.requests)) {
			for _, m := range s.mutations[id] {
				if m.after < op.usual.requests[id] {
					mutations = append(mutations, m)
					s.untried[m]++
				}
			}
		}
		random.Shuffle(len(mutations), func(i, j int) { mutations[i], mutations[j] = mutations[j], mutations[i] })
		slices.SortStableFunc(mutations, byRank)
		var batches []*batch
		for _, m := range mutations {
			fits := slices.IndexFunc(batches, func(b *batch) bool {
				return len(b.mutations) < maxBatch && !slices.ContainsFunc(b.mutations, m.mayHide)
			})
			if fits < 0 {
				fits, batches = len(batches), append(batches, &batch{op: op})
			}
			batches[fits].mutations = append(batches[fits].mutations, m)
		}
		all = append(all, batches...)
	}
	slices.SortStableFunc(all, func(a, b *batch) int { return byRank(a.mutations[0], b.mutations[0]) })
	return all
}

// shuffledOperations keeps together those that ask for the same replies, such as the
// refresh and the import of one object. A search that is cut short then leaves few
// mutations half tried.
func (s *search) shuffledOperations(random *rand.Rand) []*operation {
	places, keys := random.Perm(len(s.Replies)), map[*operation][]int{}
	for _, op := range s.operations {
		for id := range op.usual.requests {
			if id != traffic.NoReply {
				keys[op] = append(keys[op], places[id])
			}
		}
		slices.Sort(keys[op])
	}
	return slices.SortedStableFunc(slices.Values(s.operations), func(a, b *operation) int { return slices.Compare(keys[a], keys[b]) })
}

func byRank(a, b *mutation) int { return a.change.Rank() - b.change.Rank() }
