package report

import (
	"testing"

	"github.com/tfroundtrip/tfroundtrip/result"
)

func inventoried() *result.Report {
	unmanaged := func(name string, change result.Change) result.Finding {
		return result.Finding{
			Kind: result.KindUnmanaged, Severity: result.Error, Stage: result.StageImport, Change: change,
			Resource: "acme_queue." + name, Summary: "id-of-" + name + " exists",
			Object: &result.Object{Type: "acme_queue", Provider: "acme", ID: "id-of-" + name},
		}
	}
	return settled(result.Report{Command: result.CommandAdopt, Scenarios: []result.Scenario{{
		Name: "account", Engine: "terraform@1.15.5",
		Findings: []result.Finding{unmanaged("jobs", result.New), unmanaged("known", result.Unchanged)},
		Inventory: &result.Inventory{
			DryRun:    true,
			Providers: []result.ListedProvider{{Name: "acme", Types: 90, Listed: 12}},
			States:    []result.ReadState{{Root: "account", Workspace: "default", Objects: 3}},
			Types:     []result.TypeCount{{Type: "acme_net", SetAside: 1}, {Type: "acme_queue", Unmanaged: 2, Managed: 3}},
			SetAside:  []result.Object{{Type: "acme_net", Provider: "acme", ID: "net-1", Reason: "the cloud made it"}},
			Failures:  []result.ListingFailure{{Provider: "acme", Type: "acme_disk", Reason: "access denied"}},
			Gaps: []result.ListingGap{
				{Type: "acme_key", Partly: true}, {Type: "acme_queue_alias", Parent: "acme_queue"},
				{Type: "acme_queue_rule", Parent: "acme_queue"},
			},
		},
	}}})
}

func TestEveryFormatShowsAnInventory(t *testing.T) {
	r := inventoried()
	for _, format := range Formats() {
		t.Run(string(format), func(t *testing.T) {
			text := rendered(t, format, r, Options{})
			wantAll(t, text, "id-of-jobs", "the cloud made it", "access denied")
			if format != JSON {
				wantAll(t, text, "12 of the 90 resource types of acme")
			}
		})
	}
	golden(t, "inventory.txt", rendered(t, Text, r, Options{}))
}
