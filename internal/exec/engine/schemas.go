package engine

import (
	"context"
	"encoding/json"
	"fmt"

	tfjson "github.com/hashicorp/terraform-json"
)

// Schemas gives the schemas of those resource and data source types that keep
// accepts, keyed by provider source.
func (r *Reader) Schemas(ctx context.Context, keep func(typeName string) bool) (map[string]*tfjson.ProviderSchema, error) {
	out, err := r.output(ctx, nil, "providers schema", "-json")
	if err != nil {
		return nil, err
	}

	// Decoding all types of a large provider would take most of our memory.
	var all struct {
		Providers map[string]struct {
			Config      *tfjson.Schema             `json:"provider"`
			Resources   map[string]json.RawMessage `json:"resource_schemas"`
			DataSources map[string]json.RawMessage `json:"data_source_schemas"`
		} `json:"provider_schemas"`
	}
	if err := json.Unmarshal(out, &all); err != nil {
		return nil, fmt.Errorf("reading the providers' schemas: %w", err)
	}
	schemas := map[string]*tfjson.ProviderSchema{}
	for source, p := range all.Providers {
		kept := &tfjson.ProviderSchema{ConfigSchema: p.Config}
		if kept.ResourceSchemas, err = decodeSchemas(p.Resources, keep); err != nil {
			return nil, err
		}
		if kept.DataSourceSchemas, err = decodeSchemas(p.DataSources, keep); err != nil {
			return nil, err
		}
		schemas[source] = kept
	}
	return schemas, nil
}

func decodeSchemas(raw map[string]json.RawMessage, keep func(string) bool) (map[string]*tfjson.Schema, error) {
	schemas := map[string]*tfjson.Schema{}
	for name, data := range raw {
		if !keep(name) {
			continue
		}
		schemas[name] = &tfjson.Schema{}
		if err := json.Unmarshal(data, schemas[name]); err != nil {
			return nil, fmt.Errorf("reading the schema of %s: %w", name, err)
		}
	}
	return schemas, nil
}
