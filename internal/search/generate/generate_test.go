package generate

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/diff"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
	"github.com/tfroundtrip/tfroundtrip/internal/testenv/plantest"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclgen"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/result"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// open gives a generator on the stored plans of the AWS provider for a root module, and its import blocks.
func open(t *testing.T, dir string) (*Generator, []tfconfig.Import) {
	t.Helper()
	if os.Getenv("TFROUNDTRIP_UPDATE_PLANS") != "" {
		createInMoto(t, dir)
	}
	root, state := plantest.Open(t, dir)
	blocks, err := Missing(root)
	must(t, err)
	return &Generator{Root: root, Tally: &verify.Tally{}, State: state, Stage: func(string) {}, Layout: OneFile("out.tf")}, blocks
}

// createInMoto runs a folder's setup.py, and points this process at its objects.
func createInMoto(t *testing.T, dir string) {
	t.Helper()
	prefix, err := testenv.Cache(t).Packages(t.Context(), testenv.MotoPackages)
	must(t, err)
	testenv.Provider(t, testenv.Engine(t, "terraform@1.15.5"), "hashicorp/aws", "6.46.0")
	testenv.Faulty(t, testenv.FaultyBuild{})
	for _, pair := range append(testenv.Moto(t).Env, "AWS_DEFAULT_REGION=us-east-1") {
		name, value, _ := strings.Cut(pair, "=")
		t.Setenv(name, value)
	}
	setup := exec.Command(filepath.Join(prefix, "bin", "python"), filepath.Join(dir, "setup.py"))
	setup.Stderr = os.Stderr
	ids, err := setup.Output()
	must(t, err)
	must(t, os.WriteFile(filepath.Join(dir, "ids.json"), ids, 0o644))
}

func TestOnlyOneThingInTwoPlacesOverlaps(t *testing.T) {
	g, blocks := open(t, "testdata/overlaps")
	targets, err := g.targets(t.Context(), blocks)
	must(t, err)
	resources, err := g.importObjects(t.Context(), targets)
	if must(t, err); len(resources) != len(blocks) {
		t.Fatalf("%d of %d objects were imported: %+v", len(resources), len(blocks), g.Tally)
	}
	var got []string
	index := indexChildren(lo.Map(resources, func(r *resource, _ int) object { return r.object() }))
	for _, parent := range resources {
		for name, children := range index.inside(parent.object()) {
			for _, child := range lo.Uniq(children) {
				got = append(got, parent.Address+"."+name+" "+child)
			}
		}
	}
	want := []string{
		"aws_iam_role.worker.inline_policy aws_iam_role_policy.send",
		"aws_iam_role.worker.managed_policy_arns aws_iam_role_policy_attachment.worker",
		"aws_internet_gateway.out.vpc_id aws_internet_gateway_attachment.out",
		"aws_network_acl.main.ingress aws_network_acl_rule.in",
		"aws_route_table.public.route aws_route.internet",
		"aws_security_group.db.ingress aws_security_group_rule.from_web",
		"aws_security_group.web.ingress aws_vpc_security_group_ingress_rule.ssh",
		"aws_sqs_queue.inbox.policy aws_sqs_queue_policy.inbox",
	}
	if difference := cmp.Diff(want, slices.Sorted(slices.Values(got))); difference != "" {
		t.Errorf("(-want +got):\n%s", difference)
	}
}

func TestWhatIsWritten(t *testing.T) {
	g, blocks := open(t, "testdata/cases")
	generated, err := g.Run(t.Context(), blocks)
	must(t, err)
	written := generated.Files["out.tf"]
	text := strings.Join(strings.Fields(string(written)), " ")
	for what, want := range map[string]string{
		"a name that another object has by chance": `resource "aws_iam_policy" "worker" { name = "worker" policy = jsonencode({`,
		"a reference":                  `policy_arn = aws_iam_policy.worker.arn role = "worker" }`,
		"a password in a map":          `{ DB_PASSWORD = var.aws_lambda_function_app_environment_0_variables_DB_PASSWORD LOG_LEVEL = "info" }`,
		"a short token in a pair":      `name = "API_TOKEN" value = var.aws_ecs_task_definition_app_container_definitions_API_TOKEN`,
		"a secret inside base64gzip":   `user_data = var.aws_launch_template_web_user_data }`,
		"a short secret":               `value = var.aws_ssm_parameter_replicas_value`,
		"no conflict, default or leak": `availability_zone = "us-east-1a" cidr_block = "10.0.2.0/24" }`,
	} {
		if !strings.Contains(text, want) {
			t.Errorf("%s: the file lacks %s", what, want)
		}
	}
	if strings.Contains(text, `"made`) || strings.Contains(text, "is left to") {
		t.Error("the file holds a secret, or leaves an argument to another resource")
	}
	for _, block := range blocks {
		if status := g.Tally.Resource(block.To); status.Status != result.Passed {
			t.Errorf("got %+v", status)
		}
	}
	if t.Failed() {
		t.Logf("the file:\n%s", written)
	}
}

func TestAReplacedFileKeepsItsMode(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out.tf")
	late, err := Reserve(path, false)
	must(t, err)
	must(t, os.WriteFile(path, []byte("old"), 0o600))
	if late.Write([]byte("new")) == nil {
		t.Error("a file that appeared in the meantime was replaced without force")
	}
	out, err := Reserve(path, true)
	must(t, err)
	must(t, out.Write([]byte("new")))
	text, err := os.ReadFile(path)
	must(t, err)
	if info, err := os.Stat(path); err != nil || string(text) != "new" || runtime.GOOS != "windows" && info.Mode() != 0o600 {
		t.Errorf("got %q, %v, %v", text, info, err)
	}
}

func TestALabelThatTheProviderAddsIsExplained(t *testing.T) {
	r := &resource{referent: hclgen.Referent{Provider: "hashicorp/google"}}
	path := diff.Path{{Name: "terraform_labels"}, {Kind: diff.Key, Name: "goog-terraform-provisioned"}}
	finding, remark := r.remainingChange(plan.Delta{Action: plan.Update, Changes: []diff.Change{{Path: path}}})
	if want := "add_terraform_attribution_label = false"; !strings.Contains(finding.Help, want) || !strings.Contains(remark, want) {
		t.Errorf("got %q and %q", finding.Help, remark)
	}
}
