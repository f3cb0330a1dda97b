//go:build slow

package runner_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers/parts"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// The cases are explained in testdata/overlap/README.md.
func TestOverlapsAgreeWithTheApply(t *testing.T) {
	for provider, c := range map[string]struct {
		version string
		env     func(*testing.T) []string
	}{
		"aws":   {"6.46.0", func(t *testing.T) []string { return testenv.Moto(t).Env }},
		"vault": {testenv.VaultProviderVersion, func(t *testing.T) []string { return testenv.Vault(t).Env }},
	} {
		t.Run(provider, func(t *testing.T) {
			source := filepath.Join("..", "testdata", "overlap", provider)
			root := newOwnedRoot(t, source, recentEngine, provider, c.version, c.env(t))
			root.Options.NoProbe, root.Options.NoAdvice = true, true
			root.Plain(t, "apply", "-auto-approve")
			imports := switchToImports(t, root)

			report := root.Check(t)
			root.Plain(t, "plan", "-out", "plan.bin")
			if os.Getenv("TFROUNDTRIP_UPDATE_PLANS") != "" {
				storePlan(t, root.Plain(t, "show", "-json", "plan.bin"), filepath.Join(source, "plan.json"))
			}
			root.Plain(t, "apply", "plan.bin")
			after := root.Plain(t, "plan", "-json")

			for _, addr := range imports {
				reported := slices.ContainsFunc(report.Scenarios[0].Findings, func(f result.Finding) bool {
					return f.Resource == addr && f.Kind == result.KindDuplicate && f.Severity == result.Error
				})
				changed := slices.ContainsFunc(strings.Split(after, "\n"), func(event string) bool {
					return strings.Contains(event, `"type":"planned_change"`) && strings.Contains(event, `"addr":"`+addr+`"`)
				})
				if harmed := strings.Contains(addr, ".harmed_"); reported != harmed || changed != harmed {
					t.Errorf("%s: reported by check: %t; changed by the apply: %t", addr, reported, changed)
				}
			}
			if t.Failed() {
				t.Log(asJSON(t, report))
			}
			wantDescribedAttributes(t, root, provider)
		})
	}
}

// switchToImports turns an applied root into one that imports, and returns the imports' addresses.
func switchToImports(t *testing.T, root *ownedRoot) (imports []string) {
	t.Helper()
	var state struct {
		Outputs struct {
			IDs struct{ Value json.RawMessage }
		}
	}
	data, err := os.ReadFile(filepath.Join(root.Dir, "terraform.tfstate"))
	must(t, err)
	must(t, json.Unmarshal(data, &state))
	blocks, err := os.ReadFile(filepath.Join(root.Dir, "imports.tf.txt"))
	must(t, err)
	remove := []string{"state", "rm"}
	for _, match := range regexp.MustCompile(`to = (.*)`).FindAllStringSubmatch(string(blocks), -1) {
		imports = append(imports, match[1])
		// Those with a count are not in the first state.
		if !strings.HasSuffix(match[1], "[0]") {
			remove = append(remove, match[1])
		}
	}
	root.Plain(t, remove...)
	writeFiles(t, root.Dir, "-- imports.tf --\n"+string(blocks)+
		"-- terraform.tfvars.json --\n"+`{"after": true, "ids": `+string(state.Outputs.IDs.Value)+"}")
	return imports
}

// storePlan keeps the parts of a plan that the verdict reads.
func storePlan(t *testing.T, shown, path string) {
	t.Helper()
	var fields map[string]json.RawMessage
	must(t, json.Unmarshal([]byte(shown), &fields))
	for _, name := range []string{"planned_values", "prior_state", "resource_drift", "relevant_attributes", "timestamp"} {
		delete(fields, name)
	}
	data, err := json.Marshal(fields)
	must(t, err)
	must(t, os.WriteFile(path, append(data, '\n'), 0o644))
}

// wantDescribedAttributes requires that the provider has each type and attribute that its description reads.
func wantDescribedAttributes(t *testing.T, root *ownedRoot, provider string) {
	t.Helper()
	var schemas tfjson.ProviderSchemas
	must(t, json.Unmarshal([]byte(root.Plain(t, "providers", "schema", "-json")), &schemas))
	types := schemas.Schemas["registry.terraform.io/hashicorp/"+provider].ResourceSchemas
	for name, attributes := range parts.For(provider).Attributes() {
		if types[name] == nil {
			t.Errorf("the provider has no type %s", name)
			continue
		}
		for _, attribute := range attributes {
			if block := types[name].Block; block.Attributes[attribute] == nil && block.NestedBlocks[attribute] == nil {
				t.Errorf("%s has no attribute %s", name, attribute)
			}
		}
	}
}

func TestSmallOverlapCasesOnAWS(t *testing.T) {
	moto := testenv.Moto(t)
	check := func(root *ownedRoot) *result.Report {
		root.Options.NoProbe, root.Options.NoAdvice = true, true
		return root.Check(t)
	}
	wantVerdict(t, check(awsCase(t, moto, verdictCase("false-duplicate-s3"))), 0)
	wantVerdict(t, check(awsCase(t, moto, verdictCase("import-undone-by-parent"))), 2,
		"error duplicate aws_vpc_security_group_ingress_rule.https", "other update aws_security_group.web")

	root := newOwnedRoot(t, verdictCase("type-migration/before"), recentEngine, "aws", "6.46.0", moto.Env)
	root.Plain(t, "apply", "-auto-approve")
	ruleID := root.Plain(t, "output", "-raw", "rule_id")
	must(t, os.Remove(filepath.Join(root.Dir, "old.tf")))
	imports, err := os.ReadFile(verdictCase("type-migration/after/new.tf"))
	must(t, err)
	writeFiles(t, root.Dir, string(imports)+"-- terraform.tfvars --\nrule_id = \""+ruleID+"\"\n")
	report := check(root)
	wantVerdict(t, report, 2, "error duplicate aws_vpc_security_group_ingress_rule.postgres")
	_, advised, _ := strings.Cut(report.Scenarios[0].Findings[0].Help, "\n")
	writeFiles(t, root.Dir, "-- removed.tf --\n"+advised)
	wantVerdict(t, check(root), 0, "other forget aws_security_group_rule.postgres")
}

func TestAPartlyUnknownBlockIsInTheDrift(t *testing.T) {
	source := verdictCase("drift-hides-partly-unknown-block")
	root := awsCase(t, testenv.Moto(t), source)
	rules, err := os.ReadFile(filepath.Join(source, "scenario.hcl"))
	must(t, err)
	writeFiles(t, root.Dir, "-- scenario.hcl --\n"+string(rules))
	report := root.Check(t)
	wantErrors(t, report, 2,
		"drift import aws_route53_zone.internal force_destroy vpc", "stale-rule import aws_route53_zone.internal force_destroy")
	wantText(t, report, "some parts are known only after apply")
}

func TestAForEachOverTheImportedResourceImportsNothing(t *testing.T) {
	root := newOwnedRoot(t, verdictCase("self-reference"), "tofu@1.11.5", "vault", testenv.VaultProviderVersion, testenv.Vault(t).Env)
	wantVerdict(t, root.Check(t), 1, `warning skipped-import vault_policy.all["reader"]`, `other create vault_policy.all["reader"]`)
}
