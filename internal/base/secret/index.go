package secret

import (
	"iter"
	"math/bits"
	"slices"
	"strings"
)

// Index finds many texts in one pass over another. The time for a search grows only with
// the logarithm of their number, and the index holds no copy of them.
type Index struct {
	sorted []string
	// starts has a bit set for the hash of each text's first width bytes, which rules out most places.
	starts []uint64
	width  int
}

// NewIndex indexes some texts, and takes the slice over. It ignores empty ones.
func NewIndex(texts []string) *Index {
	texts = slices.DeleteFunc(texts, func(text string) bool { return text == "" })
	slices.Sort(texts)
	x := &Index{sorted: slices.Compact(texts), width: 8}
	x.starts = make([]uint64, 1<<bits.Len(uint(len(x.sorted))))
	for _, text := range x.sorted {
		x.width = min(x.width, len(text))
	}
	for _, text := range x.sorted {
		word, bit := x.startBit(text)
		x.starts[word] |= bit
	}
	return x
}

func (x *Index) startBit(text string) (word int, bit uint64) {
	var hash uint64
	for i := range x.width {
		hash = hash<<8 | uint64(text[i])
	}
	hash = hash * 0x9e3779b97f4a7c15 >> 32 // This is Fibonacci hashing.
	return int(hash>>6) & (len(x.starts) - 1), 1 << (hash & 63)
}

// Find yields each indexed text that occurs in another, with its offset. At one offset the longest comes first.
func (x *Index) Find(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for at := 0; len(x.sorted) > 0 && at+x.width <= len(text); at++ {
			if word, bit := x.startBit(text[at:]); x.starts[word]&bit == 0 {
				continue
			}
			for found := x.longestPrefix(text[at:]); found != ""; found = x.longestPrefix(found[:len(found)-1]) {
				if !yield(at, found) {
					return
				}
			}
		}
	}
}

// longestPrefix gives the longest indexed text with which another begins, or "".
func (x *Index) longestPrefix(text string) string {
	for len(text) >= x.width {
		i, exact := slices.BinarySearch(x.sorted, text)
		if exact {
			return x.sorted[i]
		} else if i == 0 {
			break
		}
		// A prefix of the text is also a prefix of the entry that sorts just before it.
		before := x.sorted[i-1]
		if strings.HasPrefix(text, before) {
			return before
		}
		shared := 0
		for text[shared] == before[shared] {
			shared++
		}
		text = text[:shared]
	}
	return ""
}
