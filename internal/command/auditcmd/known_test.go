package auditcmd

import (
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/search/audit"
	"github.com/tfroundtrip/tfroundtrip/internal/search/checkout"
	"github.com/tfroundtrip/tfroundtrip/result"
)

func TestEntriesArePrefixesOfFlattenedPaths(t *testing.T) {
	for name, c := range map[string]struct {
		stage          result.Stage
		entries, paths []string
		known          bool
	}{
		"a prefix of the name":   {result.StageImport, []string{"name"}, []string{"name_prefix"}, true},
		"an element":             {result.StageImport, []string{"rule.0.key"}, []string{"rule[0].key"}, true},
		"another element":        {result.StageImport, []string{"rule.0.key"}, []string{"rule[1].key"}, false},
		"only the count":         {result.StageImport, []string{"tags.%"}, []string{`tags["a"]`}, false},
		"only one of its paths":  {result.StageImport, []string{"b"}, []string{"a", "b"}, false},
		"an empty entry":         {result.StageImport, []string{""}, []string{"a"}, false},
		"a diff with no import":  {result.StageReplan, []string{"a"}, []string{"a"}, false},
		"a finding with no path": {result.StageImport, []string{"a"}, nil, false},
	} {
		entries := lo.Map(c.entries, func(prefix string, _ int) checkout.Ignore { return checkout.Ignore{Prefix: prefix} })
		if _, known := ignoredBy(entries, &result.Finding{Kind: result.KindDrift, Stage: c.stage, Paths: c.paths}); known != c.known {
			t.Errorf("%s: known is %v", name, known)
		}
	}
}

func TestAnEntryIsUnneededOnlyIfThatIsProved(t *testing.T) {
	schema := &tfjson.SchemaBlock{Attributes: map[string]*tfjson.SchemaAttribute{}, NestedBlocks: map[string]*tfjson.SchemaBlockType{"rule": {}}}
	r := audit.Result{
		Compared: []string{"size", "name", "ttl", "token", "tags", "rule", "rule.port"}, Differs: []string{"ttl", "token_accessor"},
	}
	for _, path := range []string{"size", "name", "name_prefix", "ttl", "token", "tags", "uncompared", "rule", "rule.port", "rule.key"} {
		untried := path == "name_prefix" || path == "rule.key"
		r.Coverage.Arguments = append(r.Coverage.Arguments, result.ArgumentCoverage{Path: path, Status: lo.Ternary(untried, result.ArgumentUntried, result.ArgumentVerified)})
		schema.Attributes[path] = &tfjson.SchemaAttribute{}
	}
	schema.Attributes["computed"] = &tfjson.SchemaAttribute{}
	for entry, want := range map[string]bool{
		"size": true, "tags.%": true, "rule.0.port": true, "removed": true, "": true,
		"name": false, "ttl": false, "token": false, "uncompared": false, "computed": false, "rule": false, "rule.0.computed": false, "id": false,
	} {
		if why := whyUnneeded(entry, schema, r); (why != "") != want {
			t.Errorf("%q: %q", entry, why)
		}
	}
}
