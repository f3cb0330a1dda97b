package result

// Advice is the outcome of a search for a configuration that plans empty.
type Advice struct {
	// Found is set only when a plan confirmed that the resource then has no change.
	// Adding ignore_changes never counts.
	Found bool `json:"found"`
	// Tried counts the configurations that were planned.
	Tried int `json:"tried"`
	// Incomplete is set when the search stopped early, and StopReason says why.
	Incomplete bool   `json:"incomplete,omitempty"`
	StopReason string `json:"stop_reason,omitempty"`
	// Summary names the edit or, when none was found, says why, and what an apply
	// would change.
	Summary string `json:"summary"`
	// Diff is a unified diff against the user's files. A plan of the whole root has
	// confirmed it. It is left out if it would show a secret.
	Diff string `json:"diff,omitempty"`
	// Class says what the edits cost.
	Class AdviceClass `json:"class,omitempty"`
	// Edits are the same change as Diff, for a program to make.
	Edits []Edit `json:"edits,omitempty"`
	// Variables are the part of the change that no file of the user's can take.
	Variables []Variable `json:"variables,omitempty"`
	// Remaining lists the paths that the plan still changes after the edits.
	Remaining []string `json:"remaining,omitempty"`
	// Cautions say, a sentence each, what the edits give up or hide.
	Cautions []string `json:"cautions,omitempty"`
	// Expect is the block for scenario.hcl that accepts the finding, if it is meant.
	Expect string `json:"expect,omitempty"`
	// Workaround is set when the configuration is known to describe the object, so
	// that the fault is the provider's.
	Workaround bool `json:"workaround,omitempty"`
	// DiffRoot is the folder from which the diff's paths start, such as "../", when
	// that is not the one in which the command ran.
	DiffRoot string `json:"diff_root,omitempty"`
}

// Variable is a new value for a root variable that is given by a flag, by the
// environment or in JSON.
type Variable struct {
	Name string `json:"name"`
	// Value is the whole variable's, as an expression. It is empty if it is sensitive.
	Value string `json:"value,omitempty"`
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
	// Moves adds moved, removed and import blocks, so that an object is kept at its new address.
	Moves AdviceClass = "moves"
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
