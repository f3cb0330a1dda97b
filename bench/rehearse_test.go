//go:build bench && linux

package bench

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// addedMark ends each line that driftingRoot adds.
const addedMark = "# added"

// driftingRoot creates the ten fixtures' objects, and returns one root module that
// imports them all with an argument added to each.
func driftingRoot(b *testing.B, moto testenv.MotoServer) string {
	b.Helper()
	_, paths := fixtures(b)
	root, terraform := b.TempDir(), testenv.Engine(b, engine)
	write := func(name, text string) { must(b, os.WriteFile(filepath.Join(root, name), []byte(text), 0o600)) }
	read := func(path string) string {
		text, err := os.ReadFile(path)
		must(b, err)
		return string(text)
	}
	var applied, drifting string
	for _, path := range paths {
		resource := read(filepath.Join(path, "main.tf"))
		added := map[string]string{"iam_group": `path = "/moved/"`, "vpc": "enable_dns_hostnames = true"}[filepath.Base(path)]
		applied += resource
		drifting += strings.Replace(resource, "{\n", "{\n"+cmp.Or(added, `tags = { team = "new" }`)+" "+addedMark+"\n", 1)
	}
	write("providers.tf", read(filepath.Join(paths[0], "providers.tf")))
	write("main.tf", applied)
	binary := testenv.Provider(b, terraform, "hashicorp/aws", awsVersion).Binary
	write("dev.tfrc", fmt.Sprintf("provider_installation {\n dev_overrides {\n \"hashicorp/aws\" = %q\n}\n}\n", filepath.Dir(binary)))
	apply := exec.Command(terraform.Path, "apply", "-auto-approve")
	apply.Dir, apply.Env = root, append(slices.Clip(moto.Env), "TF_CLI_CONFIG_FILE=dev.tfrc")
	if out, err := apply.CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}

	stateFile := filepath.Join(root, "terraform.tfstate")
	state, err := tfstate.Read(stateFile)
	must(b, err)
	for _, object := range state.Objects() {
		drifting += fmt.Sprintf("import {\n to = %s\n id = %q\n}\n", object.Address(), object.ID())
	}
	write("main.tf", drifting)
	must(b, os.Remove(stateFile))
	return root
}

// timeCheck requires ten drifts, and that so many of them were rehearsed as writes.
func timeCheck(b *testing.B, t tool, root string, writes int, flags ...string) (seconds float64) {
	b.Helper()
	cmd := exec.Command(t.binary, append([]string{"check", root, "--format", "json", "--source", "conda-forge", "--cache-dir", t.cache, "--engine", engine}, flags...)...)
	cmd.Env = append(slices.Clip(t.env), "TFROUNDTRIP_STATE_DIR="+b.TempDir())
	start := time.Now()
	out, _ := cmd.Output() // The report tells how it went.
	seconds = time.Since(start).Seconds()
	var report result.Report
	must(b, json.Unmarshal(out, &report))
	drifts := slices.DeleteFunc(report.Scenarios[0].Findings, func(f result.Finding) bool { return f.Kind != result.KindDrift })
	for _, f := range drifts {
		if f.Effect != nil && f.Effect.Verdict == result.EffectWrite {
			writes--
		}
	}
	if len(drifts) != 10 || writes != 0 {
		b.Fatalf("want ten drifts and their writes, got:\n%s", out)
	}
	return seconds
}

// BenchmarkRehearsal times check with and without --rehearse, by turns, and takes the medians.
func BenchmarkRehearsal(b *testing.B) {
	moto := testenv.Moto(b)
	t, root := newTool(b, moto.Env), driftingRoot(b, moto)
	for name, flags := range map[string][]string{"default": nil, "no searches": {"--no-probe", "--no-advice"}} {
		b.Run(name, func(b *testing.B) {
			var plain, rehearsed []float64
			for range 4 {
				plain = append(plain, timeCheck(b, t, root, 0, flags...))
				rehearsed = append(rehearsed, timeCheck(b, t, root, 10, append(flags, "--rehearse")...))
			}
			// The first of each warms the caches.
			median := func(seconds []float64) float64 { return slices.Sorted(slices.Values(seconds[1:]))[1] }
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(plain), "check-s")
			b.ReportMetric(median(rehearsed), "rehearsed-s")
			b.ReportMetric(median(rehearsed)/median(plain)-1, "added")
		})
	}
}
