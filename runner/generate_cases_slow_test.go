//go:build slow

package runner_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

// generateCase runs generate on a case, requires exit status 0, and gives the file and the notes.
func generateCase(t *testing.T, root *ownedRoot, name string) (text, notes string) {
	t.Helper()
	out := filepath.Join(root.Dir, name)
	report, err := runner.Generate(t.Context(), runner.GenerateOptions{Dir: root.Dir, Out: out}, root.Options)
	must(t, err)
	wantErrors(t, report, 0)
	written, err := os.ReadFile(out)
	must(t, err)
	return string(written), strings.Join(report.Scenarios[0].Notes, "\n")
}

func TestGenerateNamesUnmanagedChildren(t *testing.T) {
	root := awsCase(t, testenv.Moto(t), "../testdata/generate/incomplete")
	// This child has an import block, so it is managed.
	writeFiles(t, root.Dir, "-- policy.tf --\nimport {\n  to = aws_s3_bucket_policy.b\n  id = \"gen-case\"\n}\n")
	_, notes := generateCase(t, root, "gen.tf")
	for _, want := range []string{
		"aws_iam_role.r has parts that stay unmanaged: aws_iam_role_policy (ID gen-case:admin).",
		"aws_s3_bucket.b has parts that stay unmanaged: aws_s3_bucket_server_side_encryption_configuration (ID gen-case), " +
			"aws_s3_bucket_versioning (ID gen-case).",
	} {
		if !slices.Contains(strings.Split(notes, "\n"), want) {
			t.Errorf("the notes lack %q:\n%s", want, notes)
		}
	}
}

func TestGenerateAFunctionWithoutItsCode(t *testing.T) {
	root := awsCase(t, testenv.Moto(t), "../testdata/generate/lambda")
	text, _ := generateCase(t, root, "gen.tf")
	if strings.Contains(text, "made-up-value") || !strings.Contains(text, "aws_iam_role.r.arn") || !strings.Contains(text, "is a placeholder") {
		t.Errorf("the file:\n%s", text)
	}
	// The function's update only marks a value as sensitive, so the apply must send no code.
	applied := root.Plain(t, "apply", "-auto-approve", "-no-color",
		"-var=aws_lambda_function_f_environment_0_variables_DB_PASSWORD=made-up-value")
	if !strings.Contains(applied, "2 imported, 0 added") || strings.Contains(applied, "not-imported") || strings.Contains(applied, "+ publish") {
		t.Errorf("the apply:\n%s", applied)
	}
}
