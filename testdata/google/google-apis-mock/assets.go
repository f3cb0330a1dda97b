package main

import "slices"

// addAssetSearch serves the search for the topics and subscriptions of a project:
// https://cloud.google.com/asset-inventory/docs/reference/rest/v1/TopLevel/searchAllResources
func (s *server) addAssetSearch() {
	s.handle("GET /cloudasset/v1/projects/{project}", func(r request) (object, *apiError) {
		if r.verb != "searchAllResources" {
			return nil, invalid("The mock does not know %q.", r.verb)
		}
		const service = "pubsub.googleapis.com/"
		wanted, results := r.URL.Query()["asset_types"], []object{}
		for kind, collection := range map[string]string{"Topic": "/topics", "Subscription": "/subscriptions"} {
			if len(wanted) > 0 && !slices.Contains(wanted, service+kind) {
				continue
			}
			for _, found := range s.children(r.name + collection) {
				results = append(results,
					object{"name": "//" + service + found["name"].(string), "assetType": service + kind})
			}
		}
		return object{"results": results}, nil
	})
}
