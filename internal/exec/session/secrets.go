package session

import (
	"context"

	"github.com/hashicorp/hcl/v2"
	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfroundtrip/tfroundtrip/internal/base/secret"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/limited"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/sensitive"
)

// learnConfigSecrets remembers what the configuration itself calls sensitive.
func (s *Session) learnConfigSecrets() {
	for _, module := range s.Config.Each() {
		for _, value := range module.Sensitive {
			s.Secrets.AddValue(value)
		}
		for _, variable := range module.Variables {
			if variable.Sensitive {
				s.Secrets.AddValue(variable.Default)
			}
		}
		for _, block := range module.ProviderBlocks {
			for name, argument := range block.Arguments {
				if value, diags := limited.Value(argument.Expr, &hcl.EvalContext{}); !diags.HasErrors() && secret.IsCredential(name) {
					s.Secrets.AddCredential(value)
				}
			}
		}
	}
}

// LearnSecrets looks for the secrets that the errors of a failed command may
// quote. Those are otherwise learnt only from plans that are shown.
func (s *Session) LearnSecrets(ctx context.Context) {
	if s.loadSchemas(ctx) != nil {
		return
	}
	sensitive.Find(s.Config, s.schemas).AddTo(s.Secrets, nil)
	for _, addr := range s.Config.Addresses() {
		r := s.Config.Resource(addr)
		names := map[string]bool{}
		for _, schema := range s.schemas {
			for _, typed := range []*tfjson.Schema{schema.ResourceSchemas[r.Type], schema.DataSourceSchemas[r.Type]} {
				if typed != nil {
					sensitiveNames(typed.Block, names)
				}
			}
		}
		for _, value := range r.Constants(func(name string) bool { return names[name] }) {
			s.Secrets.AddValue(value)
		}
	}
	if run, err := s.Plan(ctx, plan.Request{NoRefresh: true}); err == nil && run.File != "" {
		_, _ = s.Show(ctx, run) // Showing it is what learns them.
	}
}

func sensitiveNames(block *tfjson.SchemaBlock, into map[string]bool) {
	for name, attribute := range block.Attributes {
		into[name] = into[name] || attribute.Sensitive || attribute.WriteOnly
	}
	for _, nested := range block.NestedBlocks {
		sensitiveNames(nested.Block, into)
	}
}
