package archive

import "github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"

// Former names.
var (
	Familiar = IsTrustedProvider
	Callless = IsOfflineProvider
	Is       = IsRecording
)

// Vet is the former name of Validate.
func (t *Take) Vet() ([]*tfconfig.Config, error) { return t.Validate() }
