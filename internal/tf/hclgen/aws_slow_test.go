//go:build slow

package hclgen_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/hashicorp/terraform-exec/tfexec"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclgen"
)

// ingress and route look like blocks, but the schema has them as sets of objects.
const awsFixture = `
resource "aws_vpc" "it" {
  cidr_block = "10.0.0.0/16"
}
resource "aws_internet_gateway" "it" {
  vpc_id = aws_vpc.it.id
}
resource "aws_route_table" "it" {
  vpc_id = aws_vpc.it.id
  route {
    cidr_block = "0.0.0.0/0"
    gateway_id = aws_internet_gateway.it.id
  }
}
resource "aws_security_group" "it" {
  vpc_id = aws_vpc.it.id
  name   = "it"
  tags   = { "for" = "$${x}" }
  ingress {
    from_port   = 0
    to_port     = 80
    protocol    = "tcp"
    cidr_blocks = ["10.0.0.0/8"]
  }
}
resource "aws_iam_policy" "it" {
  name   = "it"
  policy = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = "s3:*", Resource = "arn:aws:s3:::$${aws:username}" }] })
}
`

func TestStateWrittenAsConfigurationPlansEmpty(t *testing.T) {
	engine, dir := testenv.Engine(t, "terraform@1.15.5"), t.TempDir()
	provider := testenv.Provider(t, engine, "hashicorp/aws", "5.46.0")
	write := func(name, text string) string {
		return must(filepath.Join(dir, name), os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	env := map[string]string{"TF_CLI_CONFIG_FILE": write("cli.tfrc",
		fmt.Sprintf("provider_installation {\n dev_overrides {\n \"hashicorp/aws\" = %q\n }\n}\n", filepath.Dir(provider.Binary)))}
	for _, entry := range testenv.Moto(t).Env {
		name, value, _ := strings.Cut(entry, "=")
		env[name] = value
	}
	tf := must(tfexec.NewTerraform(dir, engine.Path))
	must(tf, tf.SetEnv(tfexec.CleanEnv(env)))
	write("main.tf", awsFixture)
	must(tf, tf.Apply(t.Context()))

	schemas := must(tf.ProvidersSchema(t.Context())).Schemas
	file := hclwrite.NewEmptyFile()
	for _, r := range must(tf.Show(t.Context())).Values.RootModule.Resources {
		body := must(hclgen.FromState(r.AttributeValues, schemas[r.ProviderName].ResourceSchemas[r.Type].Block))
		// The provider refuses this 0 without its companion; finding that out is the probe's job.
		body.Without("ipv6_netmask_length").Write(file.Body().AppendNewBlock("resource", []string{r.Type, r.Name}).Body(), hclgen.Style{JSONEncode: true})
	}
	write("main.tf", string(file.Bytes()))
	var plan strings.Builder
	tf.SetStdout(&plan)
	if changes, err := tf.Plan(t.Context()); changes || err != nil {
		t.Errorf("%v\n%s\n%s", err, &plan, file.Bytes())
	}
}
