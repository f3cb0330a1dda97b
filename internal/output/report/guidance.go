package report

import "github.com/tfroundtrip/tfroundtrip/result"

// guidance is what can be said of a finding without its own summary and help.
type guidance struct {
	meaning, why, todo string
}

const (
	duplicateTodo = "To rename the resource, use a moved block instead of the import block. " +
		"To take the object over, drop its other address with a removed block that has destroy = false."
	reportToProvider   = "report it to the provider's maintainers"
	unmeantTodo        = "If this change is not meant, correct the configuration before you apply. If it is, accept it with an expect block."
	perpetualTodo      = "Write the value as the API returns it, or " + reportToProvider + ". Import is not at fault."
	stayOnOlderRelease = "Stay on the older release for now; `tfroundtrip bisect` names the release that did it."
)

var kindGuidance = map[result.Kind]guidance{
	result.KindDrift: {
		"The plan after import is not empty.",
		"The first apply after importing would update the resource. With --rehearse, tfroundtrip shows what that update would send.",
		"Make the configuration match what was imported, or accept the change with an expect block.",
	},
	result.KindReplace: {
		"The plan after import would destroy and recreate the resource.",
		"The first apply after importing would destroy the real object and whatever it holds.",
		"Do not apply such a plan. Make the attributes that force replacement match what was imported. " +
			"If no configuration can, list them in ignore_changes.",
	},
	result.KindExclusive: {
		"The imported state holds attributes that the provider refuses together.",
		"The provider refuses a configuration that matches this state, and every other configuration that was tried still plans a change.",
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
		"The provider refused the import.",
		"Until an import succeeds, Terraform cannot manage the object, or take it back after its state is lost.",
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
		"The plan missed a change that was made outside Terraform.",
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
	result.KindDuplicate: {
		"The imported object is at another address too.",
		"Two addresses would manage one object. Each could undo the other's changes, and removing either would destroy it for both.",
		duplicateTodo,
	},
	result.KindKnockOn: {
		"A resource that depends on an import would change.",
		"Applying the import applies this change too. Even a create can alter an object that exists.",
		"Read this change as you would in any plan. If it is not meant, take it out, or apply the import on its own first.",
	},
	result.KindSkippedImport: {
		"The import block is skipped, because its address is in the state already.",
		"The apply would succeed with no warning, and the object that you meant to import would stay unmanaged.",
		"Correct the block's ID or its address. To manage both objects, give each a resource of its own.",
	},
	result.KindAlreadyExists: {
		"The plan would create an object that exists already.",
		"The apply would fail half-way, make a second object, or overwrite the one that exists.",
		"Add an import block for it. `tfroundtrip discover` writes them.",
	},
	result.KindUnmanaged: {
		"An object exists, and no state that was read holds it.",
		"No plan shows a change to it, and nothing would make it again.",
		"Run `tfroundtrip adopt` without --dry-run to write its configuration. " +
			"If another root module manages it, name that root's folder with --managed-in.",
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
			"The next apply would update the resource.",
			"See that after_apply changes only what the scenario means it to. Import is not at fault.",
		},
		result.KindReplace: {
			"The plan after the outside change would destroy and recreate the resource.",
			"The next apply would destroy the real object and whatever it holds.",
			"See that after_apply changes only what the scenario means it to. Import is not at fault.",
		},
	},
	result.StagePlan: {
		result.KindDrift: {
			"The plan is not empty.",
			"The next apply would update the resource.",
			unmeantTodo,
		},
		result.KindReplace: {
			"The plan would destroy and recreate the resource.",
			"The next apply would destroy the real object and whatever it holds.",
			unmeantTodo,
		},
	},
	result.StageUpgrade: {
		result.KindDrift: {
			"The new provider release plans a change to an unchanged configuration.",
			"The first apply after the upgrade would update the resource.",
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
	exclusiveWarning = guidance{
		kindGuidance[result.KindExclusive].meaning,
		"Configuration that is copied or generated from this state will be refused.",
		"Set only one of them. A configuration that plans no changes exists, and `tfroundtrip generate` writes one.",
	}
	destroyedDuplicate = guidance{
		"The imported object is at another address too, where the plan destroys it.",
		"The apply would destroy the very object that it imports.",
		"Do not apply such a plan. " + duplicateTodo,
	}
	changedDuplicate = guidance{
		"Another resource in the plan changes the imported object.",
		"The import looks clean, but the same apply would remove or overwrite what it imports.",
		"Do not apply such a plan. Let only one resource manage the object.",
	}
	possibleDuplicate = guidance{
		"Another change in the plan may concern the imported object.",
		"If it does, the apply would destroy or change what it imports. The plan does not show that it is another object.",
		"Apply the import and the other change one after the other, or accept this with an expect block.",
	}
	destroyedKnockOn = guidance{
		"A resource that depends on an import would be destroyed or replaced.",
		"Applying the import would destroy this resource's real object and whatever it holds.",
		"Do not apply such a plan. Fix the import's own findings first. If it has none, see which imported value this resource reads.",
	}
	emptyImport = guidance{
		"The import block imports nothing, so the plan creates its target.",
		"If the object exists, the apply would fail half-way, make a second object, or overwrite it.",
		"Give the for_each its values. If the object is meant to be new, accept this with an expect block.",
	}
	finishedImport = guidance{
		kindGuidance[result.KindSkippedImport].meaning,
		"The block does nothing.",
		"Delete the block, unless another workspace still needs it.",
	}
	// actionGuidance is for a drift whose plan is not an update.
	actionGuidance = map[string]guidance{
		"output": {
			"An output would change.",
			"No object changes, but whatever reads this output gets another value.",
			"See which attribute the output reads, and whether anything depends on its exact value.",
		},
		"forget": {
			"The plan would remove the resource from the state.",
			"The real object would remain, and nothing would manage it.",
			"Look for a removed block or a destroy = false that covers this address.",
		},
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
		result.CauseHang: {
			"A provider did not answer a call, or repeated a request without end.",
			"The command would wait until somebody stops it.",
			kindGuidance[result.KindCrash].todo,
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
	g := plainGuidance(f)
	if f.Origin == result.OriginOutside && f.Action != "output" {
		g.todo = "To keep what was done outside Terraform, make the configuration match it. To undo it, apply this plan."
	} else if f.Origin == result.OriginUpgrade && f.Action != "output" {
		g.todo = "Read the changelog of what was upgraded. Keep the older release until the change is avoided, or accept it with an expect block."
	}
	switch {
	case f.Kind == result.KindDrift && f.Effect != nil:
		g.why = effectWhy(f.Effect)
		if f.Effect.Verdict == result.EffectStateOnly && !f.Effect.Perpetual {
			g.todo = "Make the configuration match what was imported, or let the apply record it. With --allow-state-only this is a warning."
			if f.Stage == result.StagePlan {
				g.todo = "Let the apply record it. With --allow-state-only this is a warning."
			}
		}
	case f.Kind == result.KindDrift && f.Action == "delete":
		g.why = "The next apply would destroy the real object and whatever it holds."
	case f.Kind == result.KindDrift && f.Action == "create":
		g.why = "The next apply would create a new object."
	}
	if len(f.Cause) > 0 && (f.Kind == result.KindDrift || f.Kind == result.KindReplace) {
		g.todo = "Do not apply this plan yet. Fix what causes the change, or apply that on its own first, and check again."
	}
	return g
}

// plainGuidance goes by kind, severity, action and stage.
func plainGuidance(f *result.Finding) guidance {
	warning := f.Severity == result.Warning
	switch {
	case f.Kind == result.KindExclusive && warning:
		return exclusiveWarning
	case f.Kind == result.KindSkippedImport && f.Action == "create":
		return emptyImport
	case f.Kind == result.KindSkippedImport && warning:
		return finishedImport
	case f.Kind == result.KindDuplicate && len(f.Paths) > 0:
		return possibleDuplicate
	case f.Kind == result.KindDuplicate && f.Severity == result.Error && (f.Action == "create" || f.Action == "update"):
		return changedDuplicate
	case f.Kind == result.KindDuplicate && f.Severity == result.Error:
		return destroyedDuplicate
	case f.Kind == result.KindKnockOn && f.Severity == result.Error:
		return destroyedKnockOn
	}
	if g, ok := actionGuidance[f.Action]; ok && f.Kind == result.KindDrift {
		return g
	}
	if g, ok := stageGuidance[f.Stage][f.Kind]; ok {
		return g
	}
	if g, ok := kindGuidance[f.Kind]; ok {
		return g
	}
	return unknownKind
}
