package bisect

import (
	"slices"

	"github.com/hashicorp/go-version"
)

// Gap tells from the numbers of two releases whether others may lie between them. skips is
// true as from 3.1.0 to 3.4.1. room is true unless later is the very next patch release.
func Gap(earlier, later string) (skips, room bool) {
	a, errA := version.NewSemver(earlier)
	b, errB := version.NewSemver(later)
	if errA != nil || errB != nil {
		return false, false
	}
	from := a.Segments()
	is := func(major, minor, patch int) bool { return slices.Equal(b.Segments(), []int{major, minor, patch}) }
	room = !is(from[0], from[1], from[2]) && !is(from[0], from[1], from[2]+1)
	return room && !is(from[0], from[1]+1, 0) && !is(from[0]+1, 0, 0), room
}
