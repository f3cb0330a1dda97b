package proc

import (
	"slices"
	"strings"
)

// RelaxGC has a Go program collect its garbage less often, until its heap
// reaches limit. A fifth of a short-lived program's time goes to collecting a
// small, growing heap. An env that tunes the collector itself is left alone.
func RelaxGC(env []string, limit string) []string {
	if slices.ContainsFunc(env, func(variable string) bool {
		return strings.HasPrefix(variable, "GOGC=") || strings.HasPrefix(variable, "GOMEMLIMIT=")
	}) {
		return env
	}
	return append([]string{"GOGC=400", "GOMEMLIMIT=" + limit}, env...)
}
