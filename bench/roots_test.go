//go:build bench && linux

package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
	"github.com/tfroundtrip/tfroundtrip/result"
)

const (
	manyRoots      = 20
	importsPerRoot = 3
)

// smallRoot has three resources, whose names end in its number.
const smallRoot = `
resource "aws_sns_topic" "t%[1]d" { name = "events-%[1]d" }
resource "aws_cloudwatch_log_group" "g%[1]d" { name = "logs-%[1]d" }
resource "aws_iam_policy" "p%[1]d" {
  name   = "read-%[1]d"
  policy = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = "sns:Get*", Resource = "*" }] })
}
`

const smallRootImports = `
import {
  to = aws_sns_topic.t%[1]d
  id = "arn:aws:sns:us-east-1:123456789012:events-%[1]d"
}
import {
  to = aws_cloudwatch_log_group.g%[1]d
  id = "logs-%[1]d"
}
import {
  to = aws_iam_policy.p%[1]d
  id = "arn:aws:iam::123456789012:policy/read-%[1]d"
}
`

// BenchmarkManyRoots compares check --recursive with init and plan in each root.
// Neither side downloads anything: init takes the provider from a local mirror.
func BenchmarkManyRoots(b *testing.B) {
	moto, terraform := testenv.Moto(b), testenv.Engine(b, engine)
	provider, mirror := testenv.Provider(b, terraform, "hashicorp/aws", awsVersion), b.TempDir()
	link := filepath.Join(mirror, provider.Source.String(), awsVersion, runtime.GOOS+"_"+runtime.GOARCH)
	must(b, os.MkdirAll(filepath.Dir(link), 0o755))
	must(b, os.Symlink(provider.Dir, link))
	initAnd := func(dir, want string, args ...string) error {
		var out []byte
		for _, args := range [][]string{{"init", "-plugin-dir", mirror}, args} {
			cmd := exec.Command(terraform.Path, append(args, "-no-color")...)
			cmd.Dir, cmd.Env = dir, moto.Env
			var err error
			if out, err = cmd.CombinedOutput(); err != nil {
				return fmt.Errorf("%v: %w\n%s", args, err, out)
			}
		}
		if !strings.Contains(string(out), want) {
			return fmt.Errorf("want %q in:\n%s", want, out)
		}
		return nil
	}

	estate, dirs, creator := writeRoots(b)
	must(b, initAnd(creator, "Apply complete", "apply", "-auto-approve"))

	t := newTool(b, moto.Env)
	checkRoots(b, t, 1, dirs[0]) // This fills the cache of schemas.
	ours := checkRoots(b, t, manyRoots, "--recursive", estate)

	var plain errgroup.Group
	limit, _ := strconv.Atoi(parallel)
	plain.SetLimit(limit)
	start := time.Now()
	for _, dir := range dirs {
		plain.Go(func() error { return initAnd(dir, "3 to import, 0 to add, 0 to change", "plan") })
	}
	must(b, plain.Wait())
	theirs := time.Since(start).Seconds()

	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ours, "check-s")
	b.ReportMetric(theirs, "init-and-plan-s")
	b.ReportMetric(theirs/ours, "times-faster")
}

// writeRoots writes the roots below estate, and in creator one root that has all their resources.
func writeRoots(b *testing.B) (estate string, dirs []string, creator string) {
	b.Helper()
	header := fmt.Sprintf("terraform {\n  required_providers {\n    aws = { source = \"hashicorp/aws\", version = %q }\n  }\n}\n", awsVersion)
	estate, creator = b.TempDir(), b.TempDir()
	all := []byte(header)
	for i := range manyRoots {
		dir := filepath.Join(estate, fmt.Sprint("root-", i))
		must(b, os.Mkdir(dir, 0o755))
		must(b, os.WriteFile(filepath.Join(dir, "main.tf"), fmt.Appendf([]byte(header), smallRoot+smallRootImports, i), 0o644))
		dirs, all = append(dirs, dir), fmt.Appendf(all, smallRoot, i)
	}
	must(b, os.WriteFile(filepath.Join(creator, "main.tf"), all, 0o644))
	return estate, dirs, creator
}

// checkRoots requires that all imports of so many roots are verified and clean.
func checkRoots(b *testing.B, t tool, roots int, args ...string) (seconds float64) {
	b.Helper()
	m := t.measureCommand(b, "check", append([]string{"--parallel", parallel}, args...)...)
	isWrong := func(s result.Scenario) bool { return s.Status != result.Passed || len(s.Resources) != importsPerRoot }
	if len(m.report.Scenarios) != roots || slices.ContainsFunc(m.report.Scenarios, isWrong) {
		b.Fatalf("want %d clean roots: %+v", roots, m.report)
	}
	return m.seconds
}
