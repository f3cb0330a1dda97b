package tfconfig

import (
	"slices"

	tfaddr "github.com/hashicorp/terraform-registry-address"
)

// IsOffline reports whether a provider's resources exist only in state.
func IsOffline(source tfaddr.Provider) bool {
	offline := []string{"hashicorp/random", "hashicorp/time", "hashicorp/tls", "hashicorp/null", "hashicorp/cloudinit"}
	return source.IsBuiltIn() || !source.IsZero() && slices.Contains(offline, Name(source))
}
