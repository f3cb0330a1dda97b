package verify

import (
	"maps"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/result"
)

// TypeSchemaChanges gives a warning if a type's schema has changed in a way that can break any configuration.
func TypeSchemaChanges(name string, old, current *tfjson.SchemaBlock) []result.Finding {
	changes := map[string]string{}
	compareBlocks("", old, current, changes)
	if len(changes) == 0 {
		return nil
	}
	paths := slices.Sorted(maps.Keys(changes))
	lines := lo.Map(paths, func(path string, _ int) string { return path + " " + changes[path] })
	return []result.Finding{{
		Kind: result.KindSchemaChange, Severity: result.Warning, Stage: result.StageUpgrade, Resource: name, Change: result.New,
		Paths: paths, Summary: "the schema of the type has changed", Detail: strings.Join(lines, "\n"),
	}}
}
