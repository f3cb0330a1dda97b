package rehearse

import (
	"fmt"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers"
)

// isKnown reports whether we know how a provider reaches the objects that it manages.
// Any other uses only HTTP by the user's word, which is checked for each resource.
func isKnown(provider string) bool { return providers.For(provider).Calls != "" }

// refusal says why a provider is not rehearsed, or is nil.
func refusal(provider string, isNamed bool) error {
	switch calls := providers.For(provider).Calls; {
	case calls == providers.CallsNone || NeedsRecording(provider, isNamed):
		return nil
	case calls == providers.CallsFiles:
		return fmt.Errorf("%s writes files, which a rehearsal cannot see", provider)
	case calls == providers.CallsOther:
		return fmt.Errorf("%s does not speak HTTP, so a rehearsal cannot see its calls", provider)
	}
	return fmt.Errorf("%s is not known to use only HTTP. "+
		"If it does, name it by its whole source, as in --provider %[1]s=VERSION", provider)
}

// NeedsRecording reports whether a rehearsal needs the plan's calls of a provider.
// The others keep their own connections, so that they cannot be disturbed.
func NeedsRecording(provider string, isNamed bool) bool {
	return providers.For(provider).Calls == providers.CallsHTTP || isNamed && !isKnown(provider)
}
