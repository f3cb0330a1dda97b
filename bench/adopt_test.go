//go:build bench && linux

package bench

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// makeTeam makes 200 objects: a VPC with 59 subnets, 60 policies, and 40 roles that have an inline policy each.
func makeTeam(b *testing.B, moto testenv.MotoServer, team int) {
	b.Helper()
	call := func(service, format string, args ...any) string {
		versions := map[string]string{"ec2": "2016-11-15", "iam": "2010-05-08"}
		return callMoto(b, moto, service, "", "Version="+versions[service]+"&Action="+fmt.Sprintf(format, args...))
	}
	vpc := regexp.MustCompile(`vpc-[0-9a-f]{8,}`).FindString(call("ec2", "CreateVpc&CidrBlock=10.%d.0.0/16", team))
	for i := range 60 {
		name := fmt.Sprintf("team-%d-%d", team, i)
		policy := url.QueryEscape(`{"Version":"2012-10-17","Statement":[` +
			`{"Effect":"Allow","Action":"s3:GetObject","Resource":"arn:aws:s3:::` + name + `/*"}]}`)
		call("iam", "CreatePolicy&PolicyName=%s&PolicyDocument=%s", name, policy)
		if i < 59 {
			call("ec2", "CreateSubnet&VpcId=%s&CidrBlock=10.%d.%d.0/24", vpc, team, i)
		}
		if i < 40 {
			call("iam", "CreateRole&RoleName=%s&AssumeRolePolicyDocument=%s", name, url.QueryEscape(trustPolicy))
			call("iam", "PutRolePolicy&RoleName=%s&PolicyName=read&PolicyDocument=%s", name, policy)
		}
	}
}

// BenchmarkAdopt adopts the 2,000 objects of ten teams into an empty root module, and compares
// that with a check of the files that it wrote.
func BenchmarkAdopt(b *testing.B) {
	const teams, objectsPerTeam = 10, 200
	testenv.Provider(b, testenv.Engine(b, engine), "hashicorp/aws", awsVersion)
	moto := testenv.Moto(b)
	for team := range teams {
		makeTeam(b, moto, team)
	}
	t, dir := newTool(b, moto.Env), b.TempDir()
	providerOnly, _, _ := strings.Cut(estate, "resource ")
	must(b, os.WriteFile(filepath.Join(dir, "main.tf"), []byte(providerOnly), 0o644))
	measure := func(command string, args ...string) measurement {
		before := childrenCPU(b)
		m := t.measureCommand(b, command, append(args, "--timeout", "2h", dir)...)
		s := m.report.Scenarios[0]
		b.Logf("%s of %d objects: %.1f s, %.1f s of CPU time of which %.1f s its own, %.0f MB; stages: %v",
			command, len(s.Resources), m.seconds, childrenCPU(b)-before, m.cpuSeconds, m.peakMB, s.Timings.Stages)
		if s.Status != result.Passed || len(s.Resources) < teams*objectsPerTeam {
			b.Fatalf("%s: %s: %s %+v", command, s.Status, s.Reason, s.Inventory)
		}
		return m
	}
	// moto fails the listings of the services that it lacks, so only the estate's types are asked for.
	var types []string
	for _, name := range []string{"vpc", "subnet", "iam_role", "iam_policy"} {
		types = append(types, "--type", "aws_"+name)
	}
	adopt, check := measure("adopt", types...), measure("check")
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(adopt.seconds, "adopt-s")
	b.ReportMetric(check.seconds, "check-s")
	b.ReportMetric(adopt.seconds/check.seconds, "ratio")
	b.ReportMetric(adopt.peakMB, "MB")
}
