package engine

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"time"

	tfjson "github.com/hashicorp/terraform-json"
)

// command builds a command that terraform-exec cannot run as we need it.
func (r *Reader) command(ctx context.Context, args ...string) (*exec.Cmd, error) {
	cmd := exec.CommandContext(ctx, r.config.Binary, args...)
	cmd.Dir = r.config.Dir
	cmd.Env = []string{"TF_IN_AUTOMATION=1"}
	for name, value := range r.env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	if r.config.ErrorLog != "" {
		cmd.Env = append(cmd.Env, "TF_LOG_PROVIDER=ERROR", "TF_LOG_PATH="+r.config.ErrorLog)
	}
	if r.config.Reattach != nil {
		reattach, err := json.Marshal(r.config.Reattach)
		if err != nil {
			return nil, err
		}
		cmd.Env = append(cmd.Env, "TF_REATTACH_PROVIDERS="+string(reattach))
	}
	return cmd, nil
}

// Schemas gives the schemas of those resource and data source types that keep
// accepts, keyed by provider source. terraform-exec cannot reattach for this.
func (r *Reader) Schemas(ctx context.Context, keep func(typeName string) bool) (map[string]*tfjson.ProviderSchema, error) {
	defer r.observe("providers schema", time.Now())
	cmd, err := r.command(ctx, "providers", "schema", "-json", "-no-color")
	if err != nil {
		return nil, err
	}
	var stderr bytes.Buffer
	cmd.Stderr, cmd.WaitDelay = &stderr, readGrace
	out, err := cmd.Output()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	} else if err != nil {
		return nil, fmt.Errorf("reading the providers' schemas: %s", newOutcome(err, stderr.String()).Explain())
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
