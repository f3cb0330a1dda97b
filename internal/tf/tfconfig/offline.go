package tfconfig

import (
	tfaddr "github.com/hashicorp/terraform-registry-address"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers"
)

// IsOffline reports whether a provider's resources exist only in state.
func IsOffline(source tfaddr.Provider) bool {
	return source.IsBuiltIn() || !source.IsZero() && providers.For(Name(source)).Calls == providers.CallsNone
}
