package host

import (
	"path"
	"slices"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/internal/base/proc"
)

// environment puts our defaults before the provider's own variables, which win.
func (p Provider) environment() []string {
	name := strings.ToUpper(strings.ReplaceAll(path.Base(p.Source), "-", "_"))
	defaults := []string{
		// Unless told otherwise, the SDKs format every trace line for the engine
		// to drop.
		"TF_LOG_SDK=off",
		// The stacks of all goroutines show which write panicked: see writeConns.
		"GOTRACEBACK=all",
	}
	env := slices.Concat(defaults, proc.RelaxGC(p.Env, "1GiB"))
	// This one always holds: only its logged errors show that a listing skipped an object.
	return append(env, "TF_LOG_PROVIDER_"+name+"=error")
}
