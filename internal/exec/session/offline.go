package session

import (
	"slices"

	tfaddr "github.com/hashicorp/terraform-registry-address"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// Offline reports whether a provider's resources exist only in state.
func Offline(source tfaddr.Provider) bool {
	offline := []string{"hashicorp/random", "hashicorp/time", "hashicorp/tls", "hashicorp/null", "hashicorp/cloudinit"}
	return source.IsBuiltIn() || !source.IsZero() && slices.Contains(offline, tfconfig.Name(source))
}
