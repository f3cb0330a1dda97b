// Package list shortens the lists that messages hold.
package list

import (
	"fmt"
	"slices"
)

// Abridge keeps the first items. If there are others, it ends with "and N more".
func Abridge(items []string, most int) []string {
	if len(items) <= most {
		return items
	}
	return append(slices.Clone(items[:most]), fmt.Sprintf("and %d more", len(items)-most))
}
