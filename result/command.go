package result

// The values of Report.Command.
const (
	CommandRun      = "run"
	CommandUpgrade  = "upgrade"
	CommandBisect   = "bisect"
	CommandCheck    = "check"
	CommandGenerate = "generate"
	CommandDiscover = "discover"
	CommandAdopt    = "adopt"
	CommandAudit    = "audit"
	CommandShrink   = "shrink"
	CommandMutate   = "mutate"
	CommandTriage   = "triage"
	CommandCleanup  = "cleanup"
)

// Verifies is false for the commands that give no verdict. For them, finding nothing to do is the good outcome.
func (r *Report) Verifies() bool { return r.Command != CommandTriage && r.Command != CommandCleanup }
