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
	// Class says what the edits cost.
	Class AdviceClass `json:"class,omitempty"`
	// Edits are the same change as Diff, for a program to make.
	Edits []Edit `json:"edits,omitempty"`
	// Cautions say, a sentence each, what the edits give up or hide.
	Cautions []string `json:"cautions,omitempty"`
	// DiffRoot is the folder from which the diff's paths start, such as "../", when
	// that is not the one in which the command ran.
	DiffRoot string `json:"diff_root,omitempty"`
}

// AdviceClass says what an edit does to what the user wrote.
type AdviceClass string

// The classes of advice.
const (
	// Fills writes a live value that the configuration left out.
	Fills AdviceClass = "fills"
	// Overrides replaces or removes something that the user wrote.
	Overrides AdviceClass = "overrides"
	// Ignores adds ignore_changes.
	Ignores AdviceClass = "ignores"
)

// Edit puts a text in the place of a range of one of the user's files.
type Edit struct {
	// File is as in Location.
	File    string `json:"file"`
	Range   Range  `json:"range"`
	NewText string `json:"new_text"`
}

// Range runs from Start up to, and not including, End.
type Range struct {
	Start Position `json:"start"`
	End   Position `json:"end"`
}

// Position is a place in a file. Line and Column count from 1, and Byte from 0.
type Position struct {
	Line   int `json:"line"`
	Column int `json:"column"`
	Byte   int `json:"byte"`
}
