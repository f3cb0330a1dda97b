package crash

// Call is a provider call that was caught in a crash.
type Call struct {
	// Method is the name in protocol 6, whichever protocol was spoken.
	Method   string
	TypeName string
	// ImportID is set for an import by ID, whose errors carry no address. It
	// may be a secret.
	ImportID string
	// ObjectID is the "id" in the state that the call acts on, if it has one. The
	// errors of a destroy carry no address. It may be a secret.
	ObjectID string
	Role     Role
}

// Role is the part that a call played in a crash.
type Role string

// The roles.
const (
	// Culprit killed the process again when repeated alone, or is the only call
	// that can have killed it.
	Culprit Role = "culprit"
	// Candidate may have killed the process.
	Candidate Role = "candidate"
	// Bystander failed only because the process died.
	Bystander Role = "bystander"
)
