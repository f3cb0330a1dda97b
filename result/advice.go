package result

// Advice is the outcome of a search for a configuration that plans empty.
type Advice struct {
	// Found is set only when a plan confirmed Diff.
	Found bool `json:"found"`
	// Tried counts the configurations that were planned.
	Tried int `json:"tried"`
	// Incomplete is set when the search stopped early, and StopReason says why.
	Incomplete bool   `json:"incomplete,omitempty"`
	StopReason string `json:"stop_reason,omitempty"`
	// Summary names the edit or, when none was found, says what an apply would
	// change and what ignore_changes would hide.
	Summary string `json:"summary"`
	// Diff is a unified diff against the user's file.
	Diff string `json:"diff,omitempty"`
	// DiffRoot is the folder from which the diff's paths start, such as "../", when
	// that is not the one in which the command ran.
	DiffRoot string `json:"diff_root,omitempty"`
}
