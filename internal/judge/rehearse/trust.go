package rehearse

import (
	"fmt"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers"
)

// trust says what is known of how a provider reaches the objects that it manages.
type trust int

const (
	untrusted trust = iota
	writesFiles
	otherProtocol
	// offline providers keep their objects only in state.
	offline
	// httpOnly providers are known to send all their calls through a proxy.
	httpOnly
	// named providers do so by the user's word, which is checked for each resource.
	named
)

func trustIn(provider string, isNamed bool) trust {
	switch calls := providers.For(provider).Calls; {
	case calls == providers.CallsFiles:
		return writesFiles
	case calls == providers.CallsOther:
		return otherProtocol
	case calls == providers.CallsNone:
		return offline
	case calls == providers.CallsHTTP:
		return httpOnly
	case isNamed:
		return named
	default:
		return untrusted
	}
}

// refusal says why a provider is not rehearsed, or is nil.
func (t trust) refusal(provider string) error {
	switch t {
	case writesFiles:
		return fmt.Errorf("%s writes files, which a rehearsal cannot see", provider)
	case otherProtocol:
		return fmt.Errorf("%s does not speak HTTP, so a rehearsal cannot see its calls", provider)
	case untrusted:
		return fmt.Errorf("%s is not known to use only HTTP. "+
			"If it does, name it by its whole source, as in --provider %[1]s=VERSION", provider)
	default:
		return nil
	}
}

// NeedsRecording reports whether a rehearsal needs the plan's calls of a provider.
// The others keep their own connections, so that they cannot be disturbed.
func NeedsRecording(provider string, isNamed bool) bool {
	t := trustIn(provider, isNamed)
	return t == httpOnly || t == named
}
