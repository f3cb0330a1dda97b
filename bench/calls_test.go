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

// BenchmarkCallsToTheCloud counts the requests that check and one plain plan send for one root of ten resources.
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

	terraform := func(args ...string) {
		cmd := exec.Command(testenv.Engine(b, engine).Path, args...)
		cmd.Dir, cmd.Env = root, append(slices.Clip(env), "TF_CLI_CONFIG_FILE=dev.tfrc")
		if out, err := cmd.CombinedOutput(); err != nil {
			b.Fatalf("%v\n%s", err, out)
		}
	}
	path := filepath.Join(root, "main.tf")
	compare := func(name string, config []byte, exit int, limit float64) {
		must(b, os.WriteFile(path, config, 0o600))
		calls.Store(0)
		terraform("plan")
		byPlan := float64(calls.Swap(0))
		report := t.measureCommand(b, "check", root).report
		byCheck := float64(calls.Load())
		if report.ExitCode() != exit {
			b.Fatalf("%s: want exit %d: %+v", name, exit, report)
		}
		b.ReportMetric(byCheck/byPlan, "ratio/"+name)
		b.Logf("%s: check made %v calls, and the plan %v", name, byCheck, byPlan)
		if byPlan == 0 || byCheck > limit*byPlan {
			b.Errorf("%s: the limit is %v times as many", name, limit)
		}
	}
	b.ReportMetric(0, "ns/op")
	drifting, err := os.ReadFile(path)
	must(b, err)
	addedLine := regexp.MustCompile(`(?m)^.* ` + addedMark + `\n`)
	clean := addedLine.ReplaceAll(drifting, nil)

	compare("all-drift", drifting, result.ExitFindings, 1.2)
	compare("clean", clean, result.ExitClean, 1)

	// Here the first resource is a drifting import, and the other nine are in state.
	terraform("apply", "-auto-approve")
	first := regexp.MustCompile(`resource "(\w+)" "(\w+)"`).FindSubmatch(drifting)
	terraform("state", "rm", string(first[1])+"."+string(first[2]))
	end := addedLine.FindIndex(drifting)[1]
	compare("one-drifts", slices.Concat(drifting[:end], addedLine.ReplaceAll(drifting[end:], nil)), result.ExitFindings, 1.2)
}
