package auditcmd

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfroundtrip/tfroundtrip/internal/attempt"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/importid"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/search/audit"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// readVerdicts fills in the outcomes from the tally, once the objects are destroyed.
func (b *variantBatch) readVerdicts(a *attempt.Attempt) {
	for _, c := range b.all {
		o, addr := &c.Outcome, c.Address()
		if b.applied != nil && b.applied.Resources[addr] != nil {
			describe(a, b.applied.Resources[addr], o)
		}
		if form := cmp.Or(b.IDs.Proven[addr].Form, c.ImportForm); form != importid.OwnID {
			o.ImportForm = form
		}
		finding, noID := b.IDs.Failed[addr]
		switch verdict := a.Tally.Resource(addr); {
		case b.ServiceDied:
			*o = audit.Outcome{}
		case slices.Contains(a.Tally.NoImporter, addr):
			o.NoImporter = true
		case verdict.Status == result.Passed:
			o.Imported, o.ImportID, o.ImportedBy = true, a.ImportID(addr), a.ImportForm(b.applied.Resources[addr])
		case noID && c.ImportForm == "":
			finding.Detail = a.Session.Secrets.Scrub(finding.Detail)
			o.Findings, o.ImportForm = append(o.Findings, finding), importid.OwnID
		case verdict.Status == result.Errored || c.Alone() && o.Created:
			// The help on a guessed ID names a block that only this run has.
			reason, _, _ := strings.Cut(verdict.Reason, "\n"+verify.ScenarioBlockHelp(verify.Target{Address: addr}))
			o.Unverified = a.Session.Secrets.Scrub(reason)
		}
	}
}

// describe notes what the search needs of an applied resource.
func describe(a *attempt.Attempt, r *tfjson.StateResource, o *audit.Outcome) {
	o.Values = map[string]string{}
	for name, value := range r.AttributeValues {
		switch value.(type) {
		case string, bool, json.Number:
			o.Values[name] = a.Session.Secrets.Scrub(fmt.Sprint(value))
		}
	}
	identity := r.AttributeValues["id"]
	if identity == nil {
		identity = r.AttributeValues
	}
	o.Object = fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, identity)))
}
