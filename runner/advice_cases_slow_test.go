//go:build slow

package runner_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
	"github.com/tfroundtrip/tfroundtrip/result"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

// awsCase copies a case, and makes its objects in moto with its setup.py.
func awsCase(t *testing.T, moto testenv.MotoServer, dir string) *ownedRoot {
	t.Helper()
	root := newOwnedRoot(t, dir, recentEngine, "aws", "6.46.0", moto.Env)
	prefix, err := testenv.Cache(t).Packages(t.Context(), testenv.MotoPackages)
	must(t, err)
	setup := exec.CommandContext(t.Context(), filepath.Join(prefix, "bin", "python"), filepath.Join(root.Dir, "setup.py"))
	setup.Dir, setup.Env = root.Dir, moto.Env
	if out, err := setup.CombinedOutput(); err != nil {
		t.Fatalf("setup.py: %v\n%s", err, out)
	}
	return root
}

// wantAllClean requires that the engine alone imports so many objects, and plans nothing else for them.
func wantAllClean(t *testing.T, root *ownedRoot, count int) {
	t.Helper()
	root.Plain(t, "get")
	actions := plainChanges(t, root.Plain)
	for addr, action := range actions {
		if action != "import no-op" || len(actions) != count {
			t.Errorf("the engine alone plans %q for %s, among %d resources", action, addr, len(actions))
		}
	}
}

func TestAdviceOnAWS(t *testing.T) {
	moto := testenv.Moto(t)
	for _, c := range []struct {
		name, resource string
		class          result.AdviceClass
		words          []string
	}{
		{"drops-intended-rule", "aws_ec2_managed_prefix_list.admins", result.Overrides, []string{`gives up the block entry[1] = { cidr = "192.168.7.0/24"`, "import first"}},
		{"drops-intended-group", "aws_efs_mount_target.data", result.Overrides, []string{"var.live.backup_group, which", "+  security_groups = [var.live.app_group]\n"}},
		{"sg-inline", "aws_security_group.web", result.Overrides, []string{"remove the block ingress[1]", "192.168.7.0/24"}},
		{"default-tags", "aws_cloudwatch_log_group.app", "", []string{"comes from default_tags in the provider block", "provider configuration without default_tags"}},
		{"false-exclusive", "aws_subnet.app", "", []string{"comes from default_tags in the provider block"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			report := awsCase(t, moto, adviceCase(c.name)).Check(t)
			wantClass(t, report, c.resource, c.class, c.words...)
			if text := asJSON(t, report); len(describe(report, result.Error)) != 1 || strings.Contains(text, "ignore_changes") || strings.Contains(findingOn(t, report, c.resource).Help, "maintainers") {
				t.Errorf("want one error, with no ignore_changes and no blame:\n%s", text)
			}
		})
	}

	t.Run("module-inputs", func(t *testing.T) {
		root := awsCase(t, moto, adviceCase("module-inputs"))
		keepsUnchanged(t, filepath.Join(root.Dir, "modules"))
		wantErrors(t, root.Fix(t, runner.FixOptions{Overrides: true}).Report, 0)
		wantFile(t, filepath.Join(root.Dir, "terraform.tfvars"), "log_days = 90\n\nworkers = {\n  billing = { timeout = 120 }\n  mailer  = { delay = 5 }\n}\n")
		wantLines(t, filepath.Join(root.Dir, "main.tf"), `    mailer  = "marketing"`, "    poll      = 20")
		wantAllClean(t, root, 4)
	})

	t.Run("twenty inputs of five modules", func(t *testing.T) {
		root := awsCase(t, moto, adviceCase("module-shapes"))
		keepsUnchanged(t, filepath.Join(root.Dir, "modules"))
		wantErrors(t, root.Fix(t, runner.FixOptions{Overrides: true}).Report, 0)
		wantFile(t, filepath.Join(root.Dir, "terraform.tfvars"), "keep_days = 7\n")
		wantAllClean(t, root, 7)
	})
}

func TestAdviceShowsNoLineOfAVaultSecret(t *testing.T) {
	root := newOwnedRoot(t, adviceCase("vault-secret-in-advice"), recentEngine, "vault", testenv.VaultProviderVersion, testenv.Vault(t).Env)
	report := runFolder(t, root.Dir, root.Options)
	wantClass(t, report, "vault_kv_secret_v2.mail", result.Overrides, "data_json. No diff is shown")
	wantClass(t, report, "vault_kv_secret_v2.neighbour", result.Overrides, "delete_all_versions")
	if text := asJSON(t, report); strings.Contains(text, "LEAKED") {
		t.Errorf("a secret is in the report:\n%s", text)
	}
}
