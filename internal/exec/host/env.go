package host

import (
	"path"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/internal/base/proc"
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
	return append(defaults, proc.CollectLazily(provider.Env, "1GiB")...)
}
