package result

// Discovery is the outcome of looking for the object that one resource describes.
type Discovery struct {
	Address string           `json:"address"`
	Outcome DiscoveryOutcome `json:"outcome"`
	// ID is the import ID of the object that was found, or its identity as JSON.
	ID string `json:"id,omitempty"`
	// Reason says what proved the object absent, why there is no match, or what a
	// match rests on if that is no name.
	Reason string `json:"reason,omitempty"`
	// Candidates are the objects that fit an ambiguous resource.
	Candidates []Candidate `json:"candidates,omitempty"`
}

// Candidate is one of several objects that fit a resource.
type Candidate struct {
	ID string `json:"id"`
	// Differences has its values, by path, for the attributes that tell it apart.
	Differences map[string]string `json:"differences,omitempty"`
}

// DiscoveryOutcome says how a search for an object ended.
type DiscoveryOutcome string

// The outcomes of a search.
const (
	Found         DiscoveryOutcome = "found"
	Ambiguous     DiscoveryOutcome = "ambiguous"
	Absent        DiscoveryOutcome = "absent"
	NotSearchable DiscoveryOutcome = "not-searchable"
)
