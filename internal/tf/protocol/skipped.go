package protocol

// SkippedError ends a listing during which the provider logged an error and continued.
// The objects that were listed are valid, but others may be missing.
type SkippedError struct {
	// Logged is the provider's first error.
	Logged string
}

func (e *SkippedError) Error() string { return "the provider logged an error: " + e.Logged }
