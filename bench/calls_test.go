//go:build bench && linux

package bench

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// BenchmarkCallsToTheCloud counts the requests that check and one plain plan send for the same ten imports.
func BenchmarkCallsToTheCloud(b *testing.B) {
	moto := testenv.Moto(b)
	target, err := url.Parse(moto.URL)
	must(b, err)
	var calls atomic.Int64
	proxy := httputil.NewSingleHostReverseProxy(target)
	counter := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		calls.Add(1)
		proxy.ServeHTTP(w, r)
	}))
	defer counter.Close()
	env := append(slices.Clip(moto.Env), "AWS_ENDPOINT_URL="+counter.URL)
	t, root := newTool(b, env), driftingRoot(b, moto)

	compare := func(name string, exit int, limit float64) {
		plan := exec.Command(testenv.Engine(b, engine).Path, "plan")
		plan.Dir, plan.Env = root, append(slices.Clip(env), "TF_CLI_CONFIG_FILE=dev.tfrc")
		if out, err := plan.CombinedOutput(); err != nil {
			b.Fatalf("%v\n%s", err, out)
		}
		byPlan := float64(calls.Swap(0))
		report := t.measureCommand(b, "check", root).report
		byCheck := float64(calls.Swap(0))
		if report.ExitCode() != exit || len(report.Scenarios[0].Resources) != 10 {
			b.Fatalf("%s: want exit %d for ten imports: %+v", name, exit, report)
		}
		b.ReportMetric(byPlan, "plan-calls/"+name)
		b.ReportMetric(byCheck, "check-calls/"+name)
		b.ReportMetric(byCheck/byPlan, "ratio/"+name)
		if byPlan == 0 || byCheck > limit*byPlan {
			b.Errorf("%s: check made %v calls and the plan %v; the limit is %v times as many", name, byCheck, byPlan, limit)
		}
	}
	b.ReportMetric(0, "ns/op")
	compare("drifts", result.ExitFindings, 1.2)

	path := filepath.Join(root, "main.tf")
	config, err := os.ReadFile(path)
	must(b, err)
	must(b, os.WriteFile(path, regexp.MustCompile(`(?m)^.* `+addedMark+`\n`).ReplaceAll(config, nil), 0o600))
	compare("clean", result.ExitClean, 1.0)
}
