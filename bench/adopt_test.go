//go:build bench && linux

package bench

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// BenchmarkAdopt adopts the 2,000 objects of ten teams into an empty root module, and compares
// that with a check of the files that it wrote.
func BenchmarkAdopt(b *testing.B) {
	const teams, objectsPerTeam = 10, 200
	testenv.Provider(b, testenv.Engine(b, engine), "hashicorp/aws", awsVersion)
	moto := testenv.Moto(b)
	for team := range teams {
		makeEstate(b, moto, team)
	}
	t, dir := newTool(b, moto.Env), b.TempDir()
	providerOnly, _, _ := strings.Cut(estate, "resource ")
	must(b, os.WriteFile(filepath.Join(dir, "main.tf"), []byte(providerOnly), 0o644))
	measure := func(command string, args ...string) measurement {
		m := t.measureCommand(b, command, append(args, "--timeout", "2h", dir)...)
		s := m.report.Scenarios[0]
		if s.Status != result.Passed || len(s.Resources) < teams*objectsPerTeam {
			b.Fatalf("%s: %s with %d resources: %s", command, s.Status, len(s.Resources), s.Reason)
		}
		b.Logf("%s of %d objects: %.1f s, %.1f s of its own CPU time, %.0f MB; stages: %v",
			command, len(s.Resources), m.seconds, m.cpuSeconds, m.peakMB, s.Timings.Stages)
		return m
	}
	// moto fails the listings of the services that it lacks, so only the estate's types are asked for.
	var types []string
	for _, name := range []string{"vpc", "subnet", "security_group", "iam_role", "cloudwatch_log_group", "sns_topic"} {
		types = append(types, "--type", "aws_"+name)
	}
	adopt, check := measure("adopt", types...), measure("check")
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(adopt.seconds, "adopt-s")
	b.ReportMetric(check.seconds, "check-s")
	b.ReportMetric(adopt.seconds/check.seconds, "ratio")
	b.ReportMetric(adopt.peakMB, "MB")
}
