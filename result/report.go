// Package result holds what tfroundtrip reports: findings, statuses and
// fingerprints. Its JSON form is a stored format; readers must tolerate new
// fields and new values.
package result

// FormatVersion is the version of the JSON reports that this release writes.
const FormatVersion = "1.0"

// Report is the outcome of one command.
type Report struct {
	FormatVersion string `json:"format_version"`
	ToolVersion   string `json:"tool_version,omitempty"`
	// Command is the workflow that made the report, such as "run" or "upgrade".
	Command string `json:"command,omitempty"`
	// FailOn is the lowest severity that fails; empty means Error.
	FailOn Severity `json:"fail_on,omitempty"`
	// ImportsOnly is set when knock-on warnings and other changes fail too.
	ImportsOnly bool `json:"imports_only,omitempty"`
	// NoChanges is set when every change in the plan was judged.
	NoChanges bool `json:"no_changes,omitempty"`
	// Against is the git reference whose plan the findings were compared with.
	Against string `json:"against,omitempty"`
	// AllowEmpty is set when having nothing to import is a clean result.
	AllowEmpty bool `json:"allow_empty,omitempty"`
	// Interrupted is set when the command was stopped before it had finished.
	Interrupted bool       `json:"interrupted,omitempty"`
	DurationMS  int64      `json:"duration_ms,omitempty"`
	Shard       *Shard     `json:"shard,omitempty"`
	Scenarios   []Scenario `json:"scenarios"`
	// Coverage has a row for each resource type of a run or an audit.
	Coverage []Coverage `json:"coverage,omitempty"`
	// Groups describes the values of Finding.Group, the most harmful first.
	Groups []Group `json:"groups,omitempty"`
	// Notes are remarks about the run as a whole.
	Notes   []string `json:"notes,omitempty"`
	Upgrade *Upgrade `json:"upgrade,omitempty"`
	Bisect  *Bisect  `json:"bisect,omitempty"`
	// FirstChanged is the answer of a bisect; empty when there is no single one.
	FirstChanged string `json:"first_changed,omitempty"`
}

// Shard says which part of a suite a report covers.
type Shard struct {
	// Index counts from 1.
	Index int `json:"index"`
	Count int `json:"count"`
	// Suite is a digest of the whole split, equal in all shards of one run.
	Suite string `json:"suite"`
}

// Upgrade names the provider releases that were compared, as they were asked for.
// Scenario.Upgrade has the versions that ran.
type Upgrade struct {
	Provider string `json:"provider"`
	From     string `json:"from"`
	To       string `json:"to"`
}

// Bisect is the course of a search over releases.
type Bisect struct {
	Provider string `json:"provider"`
	From     string `json:"from"`
	To       string `json:"to"`
	// Releases counts the releases from From to To, both included.
	Releases int `json:"releases"`
	// Steps are in the order in which they were tried.
	Steps []BisectStep `json:"steps"`
	// LastUnchanged is the newest release seen to behave as From does.
	LastUnchanged string `json:"last_unchanged,omitempty"`
	// Gap is set when the version numbers skip from LastUnchanged to the next release that
	// the source has. The change may then be in a release between the two.
	Gap bool `json:"gap,omitempty"`
	// Candidates are set when skipped releases hide which one changed first.
	Candidates []string `json:"candidates,omitempty"`
}

// BisectStep is the verdict on one release.
type BisectStep struct {
	Version string        `json:"version"`
	Verdict BisectVerdict `json:"verdict"`
	// Reason says why a release was skipped.
	Reason string `json:"reason,omitempty"`
	// Confirmation marks a second look at one side of the boundary.
	Confirmation bool  `json:"confirmation,omitempty"`
	DurationMS   int64 `json:"duration_ms,omitempty"`
}

// BisectVerdict compares a release with the start of the range.
type BisectVerdict string

// The verdicts of a bisect step.
const (
	BisectUnchanged BisectVerdict = "unchanged"
	BisectChanged   BisectVerdict = "changed"
	BisectSkipped   BisectVerdict = "skipped"
)

// Status is the verdict on a scenario or a resource.
type Status string

// Errored and Skipped come with a reason.
const (
	Passed  Status = "passed"
	Failed  Status = "failed"
	Errored Status = "errored"
	Skipped Status = "skipped"
)

// Scenario is the outcome of one folder on one engine. Name and Engine
// together identify it in a report.
type Scenario struct {
	Name string `json:"name"`
	// Path is a root module's folder within its repository, with forward slashes.
	// It tells apart roots that have the same name.
	Path        string   `json:"path,omitempty"`
	Description string   `json:"description,omitempty"`
	Tags        []string `json:"tags,omitempty"`
	Status      Status   `json:"status"`
	Reason      string   `json:"reason,omitempty"`
	// Engine is, for example, "terraform@1.7.5".
	Engine string `json:"engine"`
	// Providers maps a source such as "hashicorp/aws" to the version that ran.
	Providers map[string]string `json:"providers"`
	Upgrade   *Upgrade          `json:"upgrade,omitempty"`
	Resources []Resource        `json:"resources"`
	Findings  []Finding         `json:"findings"`
	// Discovered has a row for each planned create whose object was looked for.
	Discovered []Discovery `json:"discovered,omitempty"`
	// Inventory is set by adopt.
	Inventory *Inventory `json:"inventory,omitempty"`
	// Mutations is set by mutate.
	Mutations *MutationSearch `json:"mutations,omitempty"`
	// Leftovers were created and are not known to be destroyed.
	Leftovers []Leftover `json:"leftovers,omitempty"`
	// OtherChanges are the planned changes that no import brings about.
	OtherChanges []OtherChange `json:"other_changes,omitempty"`
	// UnrelatedChanges has the addresses of OtherChanges.
	UnrelatedChanges []string `json:"unrelated_changes,omitempty"`
	// Notes say what was done differently or left out, such as a fallback to
	// the plain engine.
	Notes []string `json:"notes,omitempty"`
	// PlanFailed is set when the engine refuses the root module's own plan. No baseline makes such a root pass.
	PlanFailed bool `json:"plan_failed,omitempty"`
	// Attempts is set when the scenario ran more than once.
	Attempts int `json:"attempts,omitempty"`
	// Flaky is set when the attempts disagreed.
	Flaky bool `json:"flaky,omitempty"`
	// StartMS counts from the start of the command.
	StartMS    int64    `json:"start_ms,omitempty"`
	DurationMS int64    `json:"duration_ms,omitempty"`
	Timings    *Timings `json:"timings,omitempty"`
}

// Resource is the verdict on one resource instance.
type Resource struct {
	Address string `json:"address"`
	Status  Status `json:"status"`
	Reason  string `json:"reason,omitempty"`
	// ImportMethod is "id" (an import block), "command" or "identity".
	ImportMethod string `json:"import_method,omitempty"`
}

// OtherChange is a planned change of a resource that no import affects.
type OtherChange struct {
	Address string `json:"address"`
	// Action is "create", "update", "replace", "delete" or "forget", or the engine's
	// own words for an action that this release does not know.
	Action string `json:"action"`
}

// Leftover is an object that may still exist.
type Leftover struct {
	Address string `json:"address"`
	ID      string `json:"id,omitempty"`
	Reason  string `json:"reason"`
}

// Timings say where a scenario's time went.
type Timings struct {
	Stages []Span `json:"stages"`
	// Commands has one entry for each engine command, in order.
	Commands []Span  `json:"commands,omitempty"`
	Calls    []Calls `json:"provider_calls,omitempty"`
}

// Span is a named stretch of time, counted from the start of its scenario.
type Span struct {
	Name string `json:"name"`
	// Stage is, for an engine command, the name of the stage that ran it.
	Stage      string `json:"stage,omitempty"`
	StartMS    int64  `json:"start_ms"`
	DurationMS int64  `json:"duration_ms"`
}

// Calls sums up the calls of one method of one provider.
type Calls struct {
	Provider string `json:"provider"`
	Method   string `json:"method"`
	Count    int    `json:"count"`
	// Reused counts the calls that were answered from an earlier reply.
	Reused     int   `json:"reused,omitempty"`
	DurationMS int64 `json:"duration_ms"`
}
