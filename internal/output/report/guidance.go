package report

import "github.com/tfroundtrip/tfroundtrip/result"

// guidance is what can be said of a finding from its kind and stage alone.
type guidance struct {
	meaning, why, todo string
}

const (
	reportToProvider   = "report it to the provider's maintainers"
	perpetualTodo      = "Write the value as the API returns it, or " + reportToProvider + ". Import is not at fault."
	stayOnOlderRelease = "Stay on the older release for now; `tfroundtrip bisect` names the release that did it."
)

var kindGuidance = map[result.Kind]guidance{
	result.KindDrift: {
		"The plan after import is not empty.",
		"The first apply after importing would change the real object.",
		"Make the configuration match what was imported. If the provider does not read the value back, " + reportToProvider + ".",
	},
	result.KindReplace: {
		"The plan after import would destroy and recreate the resource.",
		"The first apply after importing would destroy the real object and whatever it holds.",
		"Do not apply such a plan. Make the attributes that force replacement match what was imported; " +
			"if the provider cannot import them, list them in ignore_changes and " + reportToProvider + ".",
	},
	result.KindExclusive: {
		"The imported state holds attributes that the provider refuses together.",
		"The provider refuses a configuration that matches this state, and no other that was tried plans empty.",
		"Try a newer provider release, and " + reportToProvider + " if it is still there. Until then, an import comes with a change.",
	},
	result.KindInvalidState: {
		"The imported state holds a value that the provider refuses as configuration.",
		"Configuration that is copied or generated from this state will be refused.",
		"Leave the value out of the configuration; `tfroundtrip generate` does so.",
	},
	result.KindStateMismatch: {
		"The imported state differs from the applied state, though the plan is empty.",
		"Whatever refers to these attributes gets other values after an import.",
		"See whether anything refers to them. In a scenario, an ignore block silences this.",
	},
	result.KindImportFailed: {
		"The provider refused an import by an ID that is known to be right.",
		"The object cannot be imported, nor recovered if its state is lost.",
		"Read the provider's message. If the object exists and the credentials can read it, " + reportToProvider + ".",
	},
	result.KindCrash: {
		"A provider died.",
		"Every call in flight is lost with the process, and an object that was being created may be missing from the state.",
		"Try a newer provider release, and " + reportToProvider + " if it is still there.",
	},
	result.KindProviderError: {
		"The provider broke the protocol, or failed on state that it wrote itself.",
		"The engine stops here, and the state may no longer describe the real object.",
		"This is a fault in the provider: try a newer release, and " + reportToProvider + " if it is still there.",
	},
	result.KindUndetectedChange: {
		"The plan missed a change that was made behind Terraform's back.",
		"An empty plan does not show that the object matches its configuration.",
		"See that after_apply really made the change and that ignore_changes does not hide it; then " + reportToProvider + ".",
	},
	result.KindInvalidConfig: {
		"The new provider release refuses the configuration.",
		"After the upgrade no plan can be made until the configuration is changed.",
		"Change the configuration as the provider's message and upgrade guide say, or stay on the older release.",
	},
	result.KindSchemaChange: {
		"The schema of a resource type in use changed.",
		"Configuration that sets or reads these attributes may stop working, now or in a later release.",
		"Look for these attributes in your configuration, and read the provider's changelog.",
	},
	result.KindStaleRule: {
		"An expect or ignore block matched nothing.",
		"The rule is mistyped or out of date, and could hide a later fault.",
		"Remove the block if its finding is gone, or correct its resource and paths.",
	},
}

var stageGuidance = map[result.Stage]map[result.Kind]guidance{
	result.StageReplan: {
		result.KindDrift: {
			"The plan straight after apply is not empty: a perpetual diff.",
			"Every plan will show this change, imported or not, and real changes hide among such noise.",
			perpetualTodo,
		},
		result.KindReplace: {
			"The plan straight after apply would destroy and recreate the resource: a perpetual diff.",
			"Every apply will destroy the real object, imported or not.",
			perpetualTodo,
		},
	},
	result.StageChange: {
		result.KindDrift: {
			"The plan after the outside change is not empty.",
			"The next apply would change the real object.",
			"See that after_apply changes only what the scenario means it to. Import is not at fault.",
		},
		result.KindReplace: {
			"The plan after the outside change would destroy and recreate the resource.",
			"The next apply would destroy the real object and whatever it holds.",
			"See that after_apply changes only what the scenario means it to. Import is not at fault.",
		},
	},
	result.StageUpgrade: {
		result.KindDrift: {
			"The new provider release plans a change to an unchanged configuration.",
			"The first apply after the upgrade would change the real object.",
			"Read the provider's changelog, and set the attribute to its present value if the change is unwanted. " +
				"`tfroundtrip bisect` names the release that did it.",
		},
		result.KindReplace: {
			"The new provider release would destroy and recreate the resource.",
			"The first apply after the upgrade would destroy the real object and whatever it holds.",
			stayOnOlderRelease,
		},
		result.KindProviderError: {
			"The new provider release fails on state that the older one wrote.",
			"After the upgrade no plan can be made for this state.",
			stayOnOlderRelease,
		},
	},
}

var (
	outputDrift = guidance{
		"An output would change.",
		"No object changes, but whatever reads this output gets another value.",
		"See which attribute the output reads, and whether anything depends on its exact value.",
	}
	exclusiveWarning = guidance{
		kindGuidance[result.KindExclusive].meaning,
		"Configuration that is copied or generated from this state will be refused.",
		"Set only one side; a configuration that plans empty exists. `tfroundtrip generate` writes one.",
	}
	unknownKind = guidance{meaning: "This release of tfroundtrip does not know this kind of finding."}

	crashGuidance = map[result.CrashCause]guidance{
		result.CauseEngine: {
			"The engine itself died.",
			"The command stopped midway, and the state may lack what it had done.",
			"Try a newer release of the engine, and report it to the engine's maintainers if it is still there.",
		},
		result.CauseOutOfMemory: {
			"A process died for lack of memory.",
			kindGuidance[result.KindCrash].why,
			"Give the machine more memory, or run less at once.",
		},
		result.CauseKilled: {
			"A process was killed from outside.",
			kindGuidance[result.KindCrash].why,
			"Look for what sent the signal, such as a memory limit or a job's time limit.",
		},
	}
)

func guidanceFor(f *result.Finding) guidance {
	if f.Crash != nil {
		if g, ok := crashGuidance[f.Crash.Cause]; ok {
			return g
		}
	}
	if f.Kind == result.KindDrift && f.Action == "output" {
		return outputDrift
	}
	if f.Kind == result.KindExclusive && f.Severity == result.Warning {
		return exclusiveWarning
	}
	if g, ok := stageGuidance[f.Stage][f.Kind]; ok {
		return g
	}
	if g, ok := kindGuidance[f.Kind]; ok {
		return g
	}
	return unknownKind
}
