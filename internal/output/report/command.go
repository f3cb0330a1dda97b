package report

import "github.com/tfroundtrip/tfroundtrip/result"

// commandStyle is how one command's report differs from that of run. The zero value differs in nothing.
type commandStyle struct {
	// onRoots is set when the command works on root modules, and not on scenarios.
	onRoots bool
	// mergeable is set when its reports can be merged with those of other such commands.
	mergeable bool
	// byType is set when its scenarios are resource types, so that the table of coverage is its overview.
	byType bool
	// skipsAreCommon is set when a folder with nothing to verify is worth no remark.
	skipsAreCommon bool
	// isBugReport is set when its findings are written up for a provider's maintainers.
	isBugReport bool
	// statusWords replace the statuses that would mislead.
	statusWords map[result.Status]string
	// counts, if set, gives the counts of the last line.
	counts func(*result.Report, totals) string
}

func styleOf(r *result.Report) commandStyle {
	switch r.Command {
	case "", result.CommandRun:
		return commandStyle{mergeable: true}
	case result.CommandCheck:
		return commandStyle{onRoots: true, mergeable: true, skipsAreCommon: true}
	case result.CommandGenerate, result.CommandDiscover:
		return commandStyle{onRoots: true, mergeable: true}
	case result.CommandAdopt:
		return commandStyle{onRoots: true, counts: adoptCounts}
	case result.CommandAudit:
		return commandStyle{byType: true, counts: auditCounts}
	case result.CommandMutate:
		return commandStyle{counts: mutateCounts}
	case result.CommandTriage:
		words := map[result.Status]string{result.Skipped: "no crash", result.Failed: "crashed"}
		return commandStyle{isBugReport: true, statusWords: words, counts: triageCounts}
	case result.CommandCleanup:
		return commandStyle{statusWords: map[result.Status]string{result.Passed: "destroyed"}, counts: cleanupCounts}
	}
	return commandStyle{}
}
