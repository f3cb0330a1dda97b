package result

// Effect is what the provider tried to send when a planned update was rehearsed.
type Effect struct {
	Verdict EffectVerdict `json:"verdict"`
	// Calls are the operations of a write, such as "ssm:PutParameter". More may
	// follow them in a real apply.
	Calls []string `json:"calls,omitempty"`
	// Bodies has the redacted request body of each of Calls.
	Bodies []string `json:"bodies,omitempty"`
	// Perpetual is set when the plan after a state-only update is still not empty.
	Perpetual bool `json:"perpetual,omitempty"`
	// Reason says why the verdict is unknown.
	Reason string `json:"reason,omitempty"`
}

// EffectVerdict says whether an update would reach the real object.
type EffectVerdict string

// The verdicts of a rehearsal.
const (
	EffectStateOnly EffectVerdict = "state-only"
	EffectWrite     EffectVerdict = "write"
	EffectUnknown   EffectVerdict = "unknown"
)
