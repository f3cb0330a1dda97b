package host

import (
	"path"
	"slices"
	"strings"
)

// environment puts our defaults before the provider's own variables, which win.
func environment(provider Provider) []string {
	name := strings.ToUpper(strings.ReplaceAll(path.Base(provider.Source), "-", "_"))
	defaults := []string{
		// Unless told otherwise, the SDKs format every trace line for the engine
		// to drop.
		"TF_LOG_SDK=off",
		"TF_LOG_PROVIDER_" + name + "=off",
		// A stack of all goroutines shows which lane a panic came from.
		"GOTRACEBACK=all",
	}
	// A fifth of a provider's time goes to collecting a small, growing heap.
	if !slices.ContainsFunc(provider.Env, tunesCollector) {
		defaults = append(defaults, "GOGC=400", "GOMEMLIMIT=1GiB")
	}
	return append(defaults, provider.Env...)
}

func tunesCollector(variable string) bool {
	return strings.HasPrefix(variable, "GOGC=") || strings.HasPrefix(variable, "GOMEMLIMIT=")
}
