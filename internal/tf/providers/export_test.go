package providers

import (
	"maps"
	"slices"
)

// Types lists the resource types that have a row.
func Types() []string { return slices.Sorted(maps.Keys(table())) }
