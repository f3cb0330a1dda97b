package testenv

import (
	"hash/crc32"
	"testing"
)

// Sample gives all the choices under the slow tag. Otherwise it gives one, which
// the test's name decides, so that the cases of a table spread over them all.
func Sample[T any](t testing.TB, choices []T) []T {
	if exhaustive {
		return choices
	}
	i := crc32.ChecksumIEEE([]byte(t.Name())) % uint32(len(choices))
	return choices[i : i+1]
}

// Count gives the second number under the slow tag, and otherwise the first.
func Count(quick, slow int) int {
	if exhaustive {
		return slow
	}
	return quick
}
