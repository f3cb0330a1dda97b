package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
)

// binary is the real command, built for these tests.
var binary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "tfroundtrip-bin-")
	if err == nil {
		binary = filepath.Join(dir, "tfroundtrip")
		build := exec.Command("go", "build", "-o", binary, ".")
		build.Stderr = os.Stderr
		err = build.Run()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "building the command:", err)
		os.Exit(1)
	}
	status := m.Run()
	os.RemoveAll(dir)
	os.Exit(status)
}

// commandEnv is a whole environment for the command, with nothing of the
// machine's but its programs and the shared cache.
func commandEnv(t *testing.T, home string) []string {
	t.Helper()
	return []string{
		"PATH=" + filepath.Dir(binary) + string(os.PathListSeparator) + os.Getenv("PATH"), "HOME=" + home,
		"TFROUNDTRIP_SOURCE=conda-forge", "TFROUNDTRIP_CACHE_DIR=" + testenv.CacheDir(t), "FAULTY=" + testenv.Faulty(t, testenv.FaultyBuild{}),
		"HTTPS_PROXY=http://127.0.0.1:9", "HTTP_PROXY=http://127.0.0.1:9", "NO_PROXY=127.0.0.1,localhost",
	}
}

func TestScripts(t *testing.T) {
	t.Parallel()
	// The scripts have no network, so what they need is fetched here.
	engine := testenv.Engine(t, "terraform@1.15.5")
	testenv.Provider(t, engine, "hashicorp/random", "3.4.3")
	testenv.Provider(t, engine, "hashicorp/random", "3.6.1")
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script", RequireExplicitExec: true, RequireUniqueNames: true,
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, commandEnv(t, filepath.Join(env.WorkDir, "home"))...)
			env.Vars = append(env.Vars, "ENGINE=--engine=terraform@1.15.5", "TERRAFORM="+engine.Path, "CHECKPOINT_DISABLE=1",
				"PLATFORM="+runtime.GOOS+"_"+runtime.GOARCH)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}

// exits runs the command, and requires an exact exit status: exits 2 run DIR.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	status := 0
	var exit *exec.ExitError
	if err := ts.Exec(binary, args[1:]...); errors.As(err, &exit) {
		status = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}
