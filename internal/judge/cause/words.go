package cause

import (
	"cmp"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/result"
)

// wording speaks to the provider's maintainer. In the title of a shape, ARGUMENT stands for the argument.
type wording struct{ title, fix string }

const suppress = "Keep the configured form when both mean the same: use a DiffSuppressFunc in SDKv2, or a custom " +
	"type with semantic equality in the framework."

var shapeWords = map[shape]wording{
	shapeMissing: {
		"ARGUMENT is not read back",
		"Check that Create sends it, and that Read takes it from the same field of the answer. " +
			"If the API ignores it in this configuration, refuse it in validation.",
	},
	shapeDefault: {
		"ARGUMENT does not get its default",
		"Terraform gives a default to the plan, and never to an imported state. " +
			"Set the argument in Read, or to its default in the importer.",
	},
	shapeExtra: {
		"ARGUMENT has a value that the configuration does not set",
		"If the API chooses the value, mark the argument Computed as well as Optional.",
	},
	shapeNotEmptied: {
		"ARGUMENT cannot be set to an empty value",
		"Send the empty value, which GetOk and omitempty leave out. " +
			"If the API puts a default in its place, refuse the empty value in validation.",
	},
	shapeEmpty: {
		"ARGUMENT is null on one side and empty on the other",
		"When the API returns nothing, let Read keep the null or the empty value that the state has, and give " +
			"the importer the schema's default.",
	},
	shapeDuration: {"ARGUMENT is the same duration in another form", suppress},
	shapeTime:     {"ARGUMENT is the same time in another form", suppress},
	shapeJSON:     {"ARGUMENT is the same JSON in another form", suppress},
	shapeSpelling: {"ARGUMENT differs only in case, spaces or a slash", suppress},
	shapeOrder:    {"ARGUMENT has the same elements in another order", "Make it a set, or let Read keep the order that the state has."},
	shapeAdded: {
		"ARGUMENT has more elements than were configured",
		"Let Read leave out the elements that the API or another argument adds, or suppress that difference.",
	},
	shapeOther: {
		"ARGUMENT has another value than the configured one",
		"Check that the value is sent, and that Read takes it from the same field. " +
			"If the API changes it, suppress the difference. If the API ignores it, refuse it in validation.",
	},
	shapeUnknown: {
		"ARGUMENT becomes unknown",
		"Let Read set it, and let the plan keep it: use UseStateForUnknown in the framework, or narrow the " +
			"CustomizeDiff in SDKv2.",
	},
	shapeSensitive: {
		"ARGUMENT is sensitive, and differs",
		"Run the fixture to see the values, which this report hides. " +
			"Let Read take from the API what it returns, and keep the rest from the state.",
	},
	shapeSecret: {
		"a secret is not read back",
		"If the API never returns the secret, let Read keep what the state has.",
	},
	shapeWriteOnlyVersion: {
		"the version of a write-only argument is missing",
		"The version exists only in Terraform. " +
			"Say in the Import section of the documentation that the first apply sends the secret again.",
	},
}

// importFixes replace the fixes above for a fault that only an import shows.
var importFixes = map[shape]string{
	shapeMissing: "Set it in Read, from the API's answer or from the ID. " +
		"If the API does not keep it, let the importer set the default, and say so in the documentation.",
	shapeOther: "Set it in Read from the API's answer, and not from the earlier state or a default, since an " +
		"import has no earlier state.",
	shapeSensitive: "Set in Read as much of it as the API returns. " +
		"If the API returns none of it, say so in the Import section of the documentation.",
	shapeSecret: "If the API does return the secret, set it in Read. Otherwise no provider can import it: " +
		"say so in the Import section of the documentation, or offer a write-only argument.",
}

const (
	replaceFix = " Where the value cannot be known after an import, do not force replacement when the old value is null: " +
		"use RequiresReplaceIf in the framework, or a DiffSuppressFunc in SDKv2."
	updateFix = "Creating the object with this value works. Send it in Update too. " +
		"If the API cannot change it, make it force replacement."
	upgradeFix = "Keep the earlier default and behavior, or add a state upgrader. " +
		"If the change is meant, it belongs in a major release and its upgrade guide."
)

// effects say what the user sees, as the start of a title.
var effects = map[result.Kind]map[result.Stage]string{
	result.KindDrift: {
		result.StageImport:  "Update after import",
		result.StageReplan:  "Perpetual diff",
		result.StageUpgrade: "Update after the upgrade",
	},
	result.KindReplace: {
		result.StageImport:  "Replaced after import",
		result.StageReplan:  "Replaced on every apply",
		result.StageUpgrade: "Replaced after the upgrade",
	},
}

var kindWords = map[result.Kind]wording{
	result.KindDrift: {
		"The plan would create or delete the object again",
		"Check that Read finds the object by the ID that Create or the importer gave it.",
	},
	result.KindReplace: {
		"An update that was made in place now replaces the object",
		"Remove the ForceNew or RequiresReplace that was added. " +
			"If the API cannot make the update, say so in the changelog.",
	},
	result.KindCrash: {
		"The provider crashes",
		"Start at the line that the crash names. " +
			"A common cause is a type assertion on nil, for an empty block or a value that is left out.",
	},
	result.KindProviderError: {
		"Terraform refuses what the provider returns",
		"The state after an apply must hold the planned values. " +
			"Keep the configured value in Create and Update, and let Read accept all that they write.",
	},
	result.KindImportFailed: {
		"The import fails",
		"Give the type an importer that accepts the ID in the documentation, and that sets every attribute that " +
			"Read needs to find the object.",
	},
	result.KindInvalidConfig: {
		"The new release refuses a configuration that the old one accepted",
		"Accept it again, with a deprecation warning. " +
			"If the change is meant, it belongs in a major release and its upgrade guide.",
	},
	result.KindSchemaChange: {"The schema changed", upgradeFix},
	result.KindStaleRule: {
		"An entry of ImportStateVerifyIgnore hides no known difference",
		"Remove the entry and run the test, so that it would catch a later fault in that attribute.",
	},
}

func (c cause) describe() result.Group {
	w, effect := kindWords[c.kind], effects[c.kind][c.stage]
	switch {
	case c.kind == result.KindProviderError && c.stage == result.StageDestroy:
		w = wording{"The object cannot be destroyed", "Check that Delete accepts the state that Create and Update write."}
	case c.kind == result.KindProviderError && c.stage == result.StageUpgrade:
		w = wording{"The new release cannot read the old state", "Check the type's schema version and its state upgraders."}
	case c.afterUpdate:
		w = wording{effect + ": an update of ARGUMENT has no effect", updateFix}
	case c.shape != "" && c.stage == result.StageUpgrade:
		w = wording{effect + ": the plan changes ARGUMENT", upgradeFix}
	case c.shape != "":
		w = wording{cmp.Or(effect, string(c.kind)) + ": " + shapeWords[c.shape].title, shapeWords[c.shape].fix}
		if c.stage == result.StageImport {
			w.fix = cmp.Or(importFixes[c.shape], w.fix)
		}
		if c.stage == result.StageImport && c.kind == result.KindReplace {
			w.fix += replaceFix
		}
	case c.subject != "":
		w.title += " in " + c.subject
	case w.title == "":
		w = wording{string(c.kind) + " at the " + string(c.stage) + " stage", "Read the message of each finding."}
	}
	title := strings.Replace(w.title, "ARGUMENT", cmp.Or(c.subject, "an argument"), 1)
	return result.Group{Name: c.name(), Title: title, Fix: w.fix, Unavoidable: c.unavoidable()}
}
