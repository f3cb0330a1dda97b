//go:build slow && linux

package host_test

import (
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tfroundtrip/tfroundtrip/internal/base/crash"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/host"
	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
)

func awsConfig(t testing.TB, engine, version string, types ...string) host.Config {
	aws := installed(t, engine, "hashicorp/aws", version)
	aws.Env = testenv.Moto(t).Env
	return host.Config{Providers: []host.Provider{aws}, Types: types}
}

func TestAliasesCreateAndImportInTheirOwnRegions(t *testing.T) {
	const twoRegions = `
provider "aws" {
  region = "eu-west-1"
}
provider "aws" {
  alias  = "tokyo"
  region = "ap-northeast-1"
}
resource "aws_cloudwatch_log_group" "dublin" {
  name = "same"
}
resource "aws_cloudwatch_log_group" "tokyo" {
  provider = aws.tokyo
  name     = "same"
}`
	const imports = `
import {
  to = aws_cloudwatch_log_group.dublin
  id = "same"
}
import {
  to = aws_cloudwatch_log_group.tokyo
  id = "same"
}`
	for _, engine := range []string{terraform, tofu} {
		t.Run(engine, func(t *testing.T) {
			r := newRig(t, engine, awsConfig(t, engine, "6.46.0", "aws_cloudwatch_log_group"), "main.tf", twoRegions)
			r.apply()
			r.Restart()
			r.forgetState()
			r.write("import.tf", imports)
			plan := r.plan()
			r.wantEmpty(plan, 2)
			for _, c := range plan.ResourceChanges {
				region := map[string]string{"dublin": "eu-west-1", "tokyo": "ap-northeast-1"}[c.Name]
				if arn := c.Change.After.(map[string]any)["arn"].(string); !strings.Contains(arn, region) {
					t.Errorf("%s is %s, want it in %s", c.Address, arn, region)
				}
			}
		})
	}
}

func TestRealImportPanic(t *testing.T) {
	source, err := os.ReadFile("../../../testdata/cases/aws/import-panic/main.tf")
	if err != nil {
		t.Fatal(err)
	}
	r := newRig(t, tofu, awsConfig(t, tofu, "6.42.0", "aws_default_vpc"), "main.tf", string(source))
	r.apply()
	r.Restart()
	id := r.plan().PriorState.Values.RootModule.Resources[0].AttributeValues["id"].(string)
	r.forgetState()
	r.write("import.tf", "import {\n to = aws_default_vpc.default\n id = \""+id+"\"\n}")
	r.failing("plan")
	died := r.oneCrash()
	want := crash.Call{Method: "ImportResourceState", TypeName: "aws_default_vpc", ImportID: id, Role: crash.Culprit}
	if !strings.HasSuffix(died.Report.File, "importer/parameterized.go") || died.Report.Line != 99 || died.Calls[0] != want {
		t.Errorf("crash = %+v", died)
	}
}

func cpuTime(who int) time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(who, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkAWSRoundTrip runs init, apply, Restart, plan, show, an import plan,
// show and destroy with a warm schema cache. moto's time is not counted.
func BenchmarkAWSRoundTrip(b *testing.B) {
	const fixture = "resource \"aws_cloudwatch_log_group\" \"a\" {\n name = \"a\"\n}\n"
	config := awsConfig(b, terraform, "6.46.0", "aws_cloudwatch_log_group")
	config.SchemaDir = b.TempDir()
	var own, children time.Duration
	roundTrip := func() {
		ownBefore, childrenBefore := cpuTime(syscall.RUSAGE_SELF), cpuTime(syscall.RUSAGE_CHILDREN)
		r := newRig(b, terraform, config, "main.tf", fixture)
		r.apply()
		r.Restart()
		r.plan()
		state := r.read("terraform.tfstate")
		r.forgetState()
		r.write("import.tf", "import {\n to = aws_cloudwatch_log_group.a\n id = \"a\"\n}")
		r.wantEmpty(r.plan(), 1)
		r.write("import.tf", "")
		r.write("terraform.tfstate", state)
		r.destroy()
		r.Close()
		own += cpuTime(syscall.RUSAGE_SELF) - ownBefore
		children += cpuTime(syscall.RUSAGE_CHILDREN) - childrenBefore
	}
	roundTrip()
	own, children = 0, 0
	for b.Loop() {
		roundTrip()
	}
	b.ReportMetric(float64(own.Milliseconds())/float64(b.N), "host-cpu-ms/op")
	b.ReportMetric(float64(children.Milliseconds())/float64(b.N), "children-cpu-ms/op")
}
