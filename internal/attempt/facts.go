package attempt

import (
	"context"

	tfjson "github.com/hashicorp/terraform-json"

	"path/filepath"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/importid"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// Releases gives the versions of the providers that are not local builds, by source.
func (a *Attempt) Releases() map[string]string {
	releases := map[string]string{}
	for _, p := range a.Session.Providers {
		if choice := a.Session.Choice(p); choice != "" && !filepath.IsAbs(choice) {
			releases[tfconfig.Name(p.Source)] = choice
		}
	}
	return releases
}

// ImportID gives the ID by which an instance was imported, with any secret masked.
func (a *Attempt) ImportID(addr string) string {
	return a.Session.Secrets.Scrub(a.provenIDs[address.Key(addr)])
}

// ImportForm says how that ID is made of the attributes of the instance, or is empty if that is not known.
func (a *Attempt) ImportForm(r *tfjson.StateResource) importid.Form {
	if r == nil {
		return ""
	} else if a.Tally.Resource(r.Address).ImportMethod == verify.ByIdentity {
		return importid.Identity
	}
	form := importid.FormOf(a.provenIDs[address.Key(r.Address)], r)
	if a.Session.Secrets.Scrub(string(form)) != string(form) {
		return ""
	}
	return form
}

// AllSchemas starts the providers, and gives the schemas of all their types by source.
func (a *Attempt) AllSchemas(ctx context.Context) (map[string]*tfjson.ProviderSchema, error) {
	a.allTypes = true
	if err := a.StartProviders(ctx); err != nil {
		return nil, err
	}
	return a.Session.Schemas(ctx)
}
