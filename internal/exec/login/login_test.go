//go:build unix

package login

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/zclconf/go-cty/cty"
)

func TestMain(m *testing.M) {
	if status, isStandIn := StandIn(); isStandIn {
		os.Exit(status)
	}
	os.Exit(m.Run())
}

// machine has a program "sign-in", which counts its runs and prints $REPLY_TEXT.
type machine struct {
	t     *testing.T
	dir   string
	cache *Cache
}

func newMachine(t *testing.T) machine {
	t.Helper()
	m := machine{t: t, dir: t.TempDir()}
	t.Setenv("PATH", m.dir+":"+os.Getenv("PATH"))
	const script = "#!/bin/sh\necho >>runs\nprintf %s \"$REPLY_TEXT\"\n"
	m.must(os.WriteFile(filepath.Join(m.dir, "sign-in"), []byte(script), 0o700))
	m.must(os.WriteFile(filepath.Join(m.dir, "kubeconfig"), []byte("exec:\n  command: sign-in\n"), 0o600))
	self, err := os.Executable()
	m.must(err)
	m.cache, err = Start(self)
	m.must(err)
	t.Cleanup(m.cache.Close)
	return m
}

func (m machine) must(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatal(err)
	}
}

// provider runs a script in a process of its own, and gives the output.
func (m machine) provider(script string, env ...string) string {
	// The last command keeps the shell from becoming the one before it.
	cmd := exec.Command("/bin/sh", "-c", script+"; true")
	env = append(slices.Clip(env), "PATH="+os.Getenv("PATH"), "KUBECONFIG=kubeconfig", "TF_PLUGIN_MAGIC_COOKIE=x")
	cmd.Dir, cmd.Env = m.dir, m.cache.Env(env, m.dir, nil, nil)
	out, err := cmd.CombinedOutput()
	if err != nil {
		m.t.Error(err)
	}
	return string(out)
}

func (m machine) wantRuns(want int) {
	m.t.Helper()
	if runs, _ := os.ReadFile(filepath.Join(m.dir, "runs")); len(runs) != want {
		m.t.Errorf("the program ran %d times, want %d", len(runs), want)
	}
}

const (
	aws    = `{"Version":1,"AccessKeyId":"id"}`
	viaSDK = "sh -c sign-in"
)

func TestWhichRepliesAreUsedAgain(t *testing.T) {
	expiring := func(format string, in time.Duration) string {
		return fmt.Sprintf(format, time.Now().Add(in).Format(time.RFC3339))
	}
	const awsUntil = `{"AccessKeyId":"id","Expiration":%q}`
	const kubeUntil = `{"kind":"ExecCredential","status":{"expirationTimestamp":%q}}`
	const viaKube = "KUBERNETES_EXEC_INFO={} sign-in"
	for name, c := range map[string]struct {
		script, reply string
		// second is added to the environment of the second provider.
		second []string
		runs   int
	}{
		"AWS credentials":              {script: viaSDK, reply: aws, runs: 1},
		"that last":                    {script: viaSDK, reply: expiring(awsUntil, time.Hour), runs: 1},
		"that are about to expire":     {script: viaSDK, reply: expiring(awsUntil, expiryMargin/2), runs: 2},
		"a Kubernetes token":           {script: viaKube, reply: expiring(kubeUntil, time.Hour), runs: 1},
		"that has expired":             {script: viaKube, reply: expiring(kubeUntil, -time.Hour), runs: 2},
		"other output":                 {script: viaSDK, reply: `{"answer":42}`, runs: 2},
		"a program that reads a pipe":  {script: "echo | " + viaSDK, reply: aws, runs: 2},
		"another use of a plugin":      {script: "sign-in", reply: aws, runs: 2},
		"another profile":              {script: viaSDK, reply: aws, second: []string{"AWS_PROFILE=other"}, runs: 2},
		"another proxy":                {script: viaSDK, reply: aws, second: []string{"https_proxy=x", "TF_LOG=1"}, runs: 1},
		"a provider that asks again":   {script: viaSDK + " >/dev/null; " + viaSDK, reply: aws, runs: 2},
		"a failure with no terminal":   {script: "sh -c 'sign-in; exit 3'", runs: 2},
		"a root module of its own":     {script: rootVariable + "=$$ " + viaSDK, reply: aws, runs: 2},
		"a status, which is passed on": {script: "sh -c 'sign-in; exit 3' >/dev/null; printf $?", reply: "3", runs: 2},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			for _, more := range [][]string{nil, c.second} {
				if got := m.provider(c.script, append(more, "REPLY_TEXT="+c.reply)...); got != c.reply {
					t.Errorf("got %q", got)
				}
			}
			m.wantRuns(c.runs)
		})
	}
}

func TestProvidersThatAskAtOnceShareOneLogin(t *testing.T) {
	m := newMachine(t)
	var providers sync.WaitGroup
	for range 5 {
		providers.Go(func() {
			if got := m.provider(viaSDK, "REPLY_TEXT="+aws); got != aws {
				t.Errorf("got %q", got)
			}
		})
	}
	providers.Wait()
	m.wantRuns(1)
}

func TestKubeconfigsThatAProviderBlockNames(t *testing.T) {
	variables := map[string]cty.Value{"one": cty.StringVal("~/one"), "all": cty.ListVal([]cty.Value{cty.StringVal("/a")})}
	for argument, want := range map[string]string{
		`config_path = pathexpand("~/.kube/prod")`:  "/home/.kube/prod",
		`config_path = "${path.module}/kubeconfig"`: "/root/kubeconfig",
		"config_paths = [\n\"/a\",\n\"b\",\n]":      "/root/b",
		`config_path = var.one`:                     "/home/one",
		`config_paths = var.all`:                    "/a",
		`"config_path": "${var.one}"`:               "/home/one",
	} {
		file := filepath.Join(t.TempDir(), "main.tf")
		if err := os.WriteFile(file, []byte(argument), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := kubeconfigs([]string{"HOME=/home"}, "/root", []string{file}, variables); !slices.Contains(got, want) {
			t.Errorf("%s: got %q, want %s among them", argument, got, want)
		}
	}
}

func TestPluginCommand(t *testing.T) {
	for text, want := range map[string]string{
		"      command: kubelogin\n":         "kubelogin",
		`{"command":"aws","args":[]}`:        "aws",
		`exec { command = "gke-auth.sh" }`:   "gke-auth.sh",
		"command: ./login\ncommand: bin/own": "",
	} {
		var got []string
		for _, match := range pluginCommand.FindAllStringSubmatch(text, -1) {
			got = append(got, match[1])
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q: got %q", text, got)
		}
	}
}
