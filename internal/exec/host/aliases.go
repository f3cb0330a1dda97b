package host

import "github.com/tfroundtrip/tfroundtrip/internal/base/crash"

// These are the crash package's types.
type (
	Call = crash.Call
	Role = crash.Role
)

// The roles.
const (
	Culprit   = crash.Culprit
	Candidate = crash.Candidate
	Bystander = crash.Bystander
)
