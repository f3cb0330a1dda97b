package result

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strings"
)

// Kind says what sort of fault a finding is. docs/findings.md explains each.
type Kind string

// The kinds of finding.
const (
	KindDrift            Kind = "drift"
	KindReplace          Kind = "replace"
	KindExclusive        Kind = "exclusive"
	KindInvalidState     Kind = "invalid-state"
	KindStateMismatch    Kind = "state-mismatch"
	KindImportFailed     Kind = "import-failed"
	KindCrash            Kind = "crash"
	KindProviderError    Kind = "provider-error"
	KindUndetectedChange Kind = "undetected-change"
	KindInvalidConfig    Kind = "invalid-config"
	KindSchemaChange     Kind = "schema-change"
	KindStaleRule        Kind = "stale-rule"
	KindDuplicate        Kind = "duplicate"
	KindKnockOn          Kind = "knock-on"
	KindSkippedImport    Kind = "skipped-import"
	KindAlreadyExists    Kind = "already-exists"
	KindUnmanaged        Kind = "unmanaged"
)

// Kinds lists the kinds that this release reports.
func Kinds() []Kind {
	return []Kind{
		KindDrift, KindReplace, KindExclusive, KindInvalidState, KindStateMismatch, KindImportFailed,
		KindCrash, KindProviderError, KindUndetectedChange, KindInvalidConfig, KindSchemaChange, KindStaleRule,
		KindDuplicate, KindKnockOn, KindSkippedImport, KindAlreadyExists, KindUnmanaged,
	}
}

// Severity grades a finding.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Stage is the step of a workflow in which a finding arose.
type Stage string

// The stages.
const (
	StageValidate Stage = "validate"
	StageApply    Stage = "apply"
	StageReplan   Stage = "replan"
	StageChange   Stage = "change"
	StagePlan     Stage = "plan"
	StageImport   Stage = "import"
	StageUpgrade  Stage = "upgrade"
	StageDestroy  Stage = "destroy"
)

// Stages lists the stages in the order in which they run.
func Stages() []Stage {
	return []Stage{StageValidate, StageApply, StageReplan, StageChange, StagePlan, StageImport, StageUpgrade, StageDestroy}
}

// Origin says where a change of the plan stage comes from.
type Origin string

// The origins.
const (
	// OriginOutside is an object that was changed or deleted outside Terraform.
	OriginOutside Origin = "outside"
	// OriginUpgrade is a new release of a provider, a module or the engine. Only a comparison with a git reference shows it.
	OriginUpgrade Origin = "upgrade"
	// OriginConfiguration is any change that is not shown to have another origin.
	OriginConfiguration Origin = "configuration"
)

// Change places a finding in a comparison with a baseline or an older provider.
type Change string

// In a comparison only New fails.
const (
	New       Change = "new"
	Fixed     Change = "fixed"
	Unchanged Change = "unchanged"
)

// Finding is one fault. No field holds a sensitive value.
type Finding struct {
	Kind     Kind     `json:"kind"`
	Severity Severity `json:"severity"`
	// Stage is empty only for a crash in a log that does not tell it.
	Stage Stage `json:"stage,omitempty"`
	// Resource is an instance address, "output.NAME", a resource type for a
	// schema change, or empty when no single resource is known to be at fault.
	Resource string `json:"resource,omitempty"`
	// Action is, for drift, "update", "create", "delete", "forget" or "output". For
	// a knock-on it is as in OtherChange, and for a duplicate it is what the plan
	// does at the other address.
	Action      string   `json:"action,omitempty"`
	Paths       []string `json:"paths,omitempty"`
	Fingerprint string   `json:"fingerprint"`
	Change      Change   `json:"change,omitempty"`
	// Origin is set at the plan stage.
	Origin Origin `json:"origin,omitempty"`
	// Group is the same for the findings of an audit that have one cause.
	Group string `json:"group,omitempty"`
	// Cause lists the addresses that bring the finding about. For a duplicate they
	// are the object's other addresses.
	Cause []string `json:"cause,omitempty"`
	// Summary says in one line what is wrong.
	Summary string `json:"summary,omitempty"`
	// Detail is evidence, such as the provider's own words. It may span lines.
	Detail string `json:"detail,omitempty"`
	// Help says what to do about this finding, where the kind alone does not.
	Help       string      `json:"help,omitempty"`
	Location   *Location   `json:"location,omitempty"`
	Attributes []Attribute `json:"attributes,omitempty"`
	Advice     *Advice     `json:"advice,omitempty"`
	Effect     *Effect     `json:"effect,omitempty"`
	Crash      *Crash      `json:"crash,omitempty"`
	// Declared is, in an audit, the line of the provider's source that declares the argument, or else the type.
	Declared *Location `json:"declared,omitempty"`
	// AfterUpdate is set when an audit saw the finding only after it had updated the object.
	AfterUpdate bool `json:"after_update,omitempty"`
	// Object is what an unmanaged finding is about. Resource is then the address that adopt would give it.
	Object *Object `json:"object,omitempty"`
	// Mutation is the changed reply that causes a crash.
	Mutation *Mutation `json:"mutation,omitempty"`
	// Expected is the reason of the expect block that matched. In an audit it names the
	// ImportStateVerifyIgnore entry. An expected finding is shown and does not fail.
	Expected string `json:"expected,omitempty"`
}

// Group is a cause that findings of an audit share.
type Group struct {
	Name string `json:"name"`
	// Title says what is wrong, and Fix what the provider's maintainer can do about it.
	Title string `json:"title"`
	Fix   string `json:"fix"`
	// Unavoidable is set when no change to the provider can remove the findings.
	Unavoidable bool `json:"unavoidable,omitempty"`
}

// Location is a line in one of the user's files.
type Location struct {
	// File uses forward slashes, and is relative to the folder in which the
	// command ran.
	File string `json:"file"`
	Line int    `json:"line"`
}

// Attribute is the change of one attribute. Before and After are left out when
// the value is sensitive, and After when it is unknown.
type Attribute struct {
	Path              string          `json:"path"`
	Before            json.RawMessage `json:"before,omitempty"`
	After             json.RawMessage `json:"after,omitempty"`
	Unknown           bool            `json:"unknown,omitempty"`
	Sensitive         bool            `json:"sensitive,omitempty"`
	ForcesReplacement bool            `json:"forces_replacement,omitempty"`
	// Note is a remark such as "the same JSON in another form".
	Note string `json:"note,omitempty"`
}

// CrashCause tells apart the ways in which a process can die.
type CrashCause string

// The causes of a crash.
const (
	// CausePanic is a Go panic or fatal error in a provider.
	CausePanic CrashCause = "panic"
	// CauseExit is a provider that ended with no stack.
	CauseExit CrashCause = "exit"
	// CauseKilled is a process ended by a signal from outside.
	CauseKilled CrashCause = "killed"
	// CauseOutOfMemory is a process that died for lack of memory.
	CauseOutOfMemory CrashCause = "out-of-memory"
	// CauseEngine is a panic in Terraform or OpenTofu itself.
	CauseEngine CrashCause = "engine"
)

// Crash describes the death of a provider or of the engine. What is not known
// is empty.
type Crash struct {
	// Provider is a source such as "hashicorp/aws", a bare name when a log
	// tells no more, or "terraform" or "tofu" when the engine died.
	Provider string `json:"provider"`
	Version  string `json:"version"`
	Message  string `json:"message"`
	// Function, File and Line are the first frame in the provider's own code.
	Function string     `json:"function"`
	File     string     `json:"file"`
	Line     int        `json:"line"`
	Cause    CrashCause `json:"cause,omitempty"`
	// Call is the provider call in flight, such as "ReadResource".
	Call  string `json:"call,omitempty"`
	Stack string `json:"stack,omitempty"`
	// Candidates were in flight when no single culprit could be told.
	Candidates []string `json:"candidates,omitempty"`
	// Bystanders failed only because the process died.
	Bystanders []string `json:"bystanders,omitempty"`
	// Seen lists the places in logs that hold this crash.
	Seen []Location `json:"seen,omitempty"`
}

// fingerprint is the same on every machine, so it holds no value, and no ID but that of an unmanaged object.
func (f *Finding) fingerprint() string {
	parts := append([]string{string(f.Kind), string(f.Stage), f.Resource}, slices.Sorted(slices.Values(f.Paths))...)
	if f.Crash != nil {
		// A log often gives the provider's name without its namespace.
		name := f.Crash.Provider[strings.LastIndex(f.Crash.Provider, "/")+1:]
		parts = []string{string(f.Kind), name, f.Crash.Function}
	}
	if o := f.Object; o != nil {
		// The address changes when another object gets the same name, and the object exists in one account only.
		parts = []string{string(f.Kind), o.Provider, o.Type, cmp.Or(o.ID, f.Resource)}
	}
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:8])
}

// Fails reports whether the finding fails a run whose threshold is failOn.
func (f *Finding) Fails(failOn Severity) bool {
	if f.Expected != "" || f.Change == Fixed || f.Change == Unchanged {
		return false
	}
	return f.Severity != Warning || failOn == Warning
}
