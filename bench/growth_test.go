//go:build bench && linux

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
)

// reportAs gives the CPU time and the peak memory of one size of an input.
func (m measurement) reportAs(b *testing.B, size string) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(m.cpuSeconds, "cpu-s/"+size)
	b.ReportMetric(m.peakMB, "peak-MB/"+size)
}

func writeFile(b *testing.B, dir, name, text string) string {
	b.Helper()
	must(b, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	return filepath.Join(dir, name)
}

// BenchmarkImportsWithSecrets checks a plan in which each import drifts, and has two secrets.
func BenchmarkImportsWithSecrets(b *testing.B) {
	t := newTool(b, os.Environ())
	for _, size := range []int{1000, 10000} {
		var changes []string
		for i := range size {
			changes = append(changes, fmt.Sprintf(`{"address": "a.b%d", "mode": "managed", "type": "a", "name": "b%[1]d", "provider_name": "p",
				"change": {"actions": ["update"], "importing": {"id": "%[1]d"}, "after_sensitive": {"pw": true},
				"before": {"id": "%[1]d", "x": "old%[1]d", "pw": "secret-%[1]d-old"},
				"after": {"id": "%[1]d", "x": "new%[1]d", "pw": "secret-%[1]d-new"}}}`, i))
		}
		plan := `{"format_version": "1.2", "errored": false, "resource_changes": [` + strings.Join(changes, ",") + "]}"
		m := t.measureArgs(b, "check", "--format", "json", "--plan", writeFile(b, b.TempDir(), "plan.json", plan))
		if found := len(m.report.Scenarios[0].Findings); found != size {
			b.Fatalf("got %d findings, want %d", found, size)
		}
		m.reportAs(b, fmt.Sprint(size))
	}
}

// BenchmarkDrifts checks a root module, with advice, in which each import has a block of its own and drifts.
func BenchmarkDrifts(b *testing.B) {
	t := newTool(b, os.Environ())
	provider := "--provider=faulty=" + testenv.Faulty(b, testenv.FaultyBuild{})
	for _, size := range []int{200, 2000} {
		dir, store := b.TempDir(), b.TempDir()
		var config strings.Builder
		fmt.Fprintf(&config, "terraform {\n  required_providers {\n    faulty = { source = %q }\n  }\n}\n", testenv.FaultySource)
		fmt.Fprintf(&config, "provider \"faulty\" {\n  store = %q\n}\n", store)
		for i := range size {
			fmt.Fprintf(&config, "import {\n  to = faulty_thing.t%d\n  id = \"thing-t%[1]d\"\n}\n", i)
			fmt.Fprintf(&config, "resource \"faulty_thing\" \"t%d\" {\n  name   = \"t%[1]d\"\n  value  = \"old\"\n  secret = \"secret-%[1]d-x\"\n}\n", i)
			object := `{"id": "thing-t%d", "name": "t%[1]d", "region": "local", "value": "new-%[1]d", "secret": "secret-%[1]d-x"}`
			writeFile(b, store, fmt.Sprintf("thing-t%d.json", i), fmt.Sprintf(object, i))
		}
		writeFile(b, dir, "main.tf", config.String())
		m := t.measureCommand(b, "check", provider, dir)
		if s := m.report.Scenarios[0]; len(s.Findings) != size {
			b.Fatalf("want %d drifts: %.2000s", size, fmt.Sprint(s))
		}
		m.reportAs(b, fmt.Sprint(size))
	}
}

// BenchmarkStateOf50MB checks one import beside 1,000 resources that do not change.
func BenchmarkStateOf50MB(b *testing.B) {
	t := newTool(b, os.Environ())
	const instances = 1000
	text := strings.Repeat("some text, 25 bytes long ", 1000)
	var stored []string
	for i := range instances {
		stored = append(stored, fmt.Sprintf(`{"index_key": %d, "attributes": {"id": "old-%[1]d",
			"input": {"type": "string", "value": "%[1]d%[2]s"}, "output": {"type": "string", "value": "%[1]d%[2]s"}}}`, i, text))
	}
	dir := b.TempDir()
	writeFile(b, dir, "terraform.tfstate", `{"version": 4, "serial": 1, "lineage": "bench", "resources": [{"mode": "managed",
		"type": "terraform_data", "name": "old", "provider": "provider[\"terraform.io/builtin/terraform\"]",
		"instances": [`+strings.Join(stored, ",")+"]}]}")
	writeFile(b, dir, "main.tf", fmt.Sprintf(`import {
  to = terraform_data.new
  id = "new"
}
resource "terraform_data" "new" {}
resource "terraform_data" "old" {
  count = %d
  input = "${count.index}%s"
}
`, instances, text))
	m := t.measureCommand(b, "check", dir)
	if s := m.report.Scenarios[0]; m.report.ExitCode() != 0 || len(s.OtherChanges) > 0 {
		b.Fatalf("want a clean import and no other change: %.2000s", fmt.Sprint(s))
	}
	m.reportAs(b, "50MB")
}
