//go:build linux

package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
)

const (
	prompt    = "One-time code: "
	secretKey = "key-from-the-login"
)

// loginScripts ask for a code in the two ways that login programs do, and accept only the right one.
const loginScripts = `-- on-tty.sh --
printf '` + prompt + `' >/dev/tty
read -r code </dev/tty
[ "$code" = 123456 ] || exit 1
printf '{"Version":1,"AccessKeyId":"testing","SecretAccessKey":"%s-the-login"}' key-from
-- on-stdin.sh --
printf '` + prompt + `' >&2
read -r code
[ "$code" = 123456 ] || exit 1
printf '{"Version":1,"AccessKeyId":"testing","SecretAccessKey":"%s-the-login"}' key-from
`

// atTerminal runs the command on a pseudo-terminal, and types keys at each prompt. It
// requires an exit status and a number of prompts, and returns all that was shown.
func (s *stage) atTerminal(keys string, status, prompts int, args ...string) string {
	t := s.t
	t.Helper()
	cmd := exec.Command(binary, args...)
	cmd.Dir, cmd.Env = s.dir, s.env
	terminal, err := pty.Start(cmd)
	s.must(err)
	defer terminal.Close()
	defer time.AfterFunc(5*time.Minute, func() { _ = cmd.Process.Kill() }).Stop()
	var shown []byte
	answered := 0
	for buffer := make([]byte, 4096); err == nil; {
		var n int
		n, err = terminal.Read(buffer)
		shown = append(shown, buffer[:n]...)
		for ; answered < bytes.Count(shown, []byte(prompt)); answered++ {
			_, _ = terminal.WriteString(keys)
		}
	}
	_ = cmd.Wait() // The status is looked at below.
	if cmd.ProcessState.ExitCode() != status || answered != prompts {
		t.Fatalf("%v: want exit %d and %d prompts, got %s and %d\n%s",
			args, status, prompts, cmd.ProcessState, answered, shown)
	}
	modes, err := unix.IoctlGetTermios(int(terminal.Fd()), unix.TCGETS)
	s.must(err)
	if modes.Lflag&unix.ECHO == 0 || modes.Lflag&unix.ICANON == 0 {
		t.Error("the terminal was left without echo or line editing")
	}
	s.waitForNoProcess()
	for name, text := range s.files(".") {
		if strings.Contains(text, secretKey) {
			t.Errorf("%s holds the credentials", name)
		}
	}
	return string(shown)
}

// loginStage has an import that drifts, and a provider that runs a login command as it is configured.
func loginStage(t *testing.T, login string) (_ *stage, flags []string) {
	t.Helper()
	s := newStage(t, loginScripts+faultyHeader+`-- fixture/main.tf --
resource "faulty_thing" "a" { name = "a" }
-- fixture/imports.tf --
import {
  to = faulty_thing.a
  id = "thing-a"
}
-- fixture/terraform.tfvars --
store = "$DIR/store"
-- store/thing-a.json --
{"id": "thing-a", "name": "a", "region": "local", "value": "set by hand"}
-- bin/faulty-login --
#!/bin/sh
`+login+"\n")
	s.must(os.Chmod(filepath.Join(s.dir, "bin", "faulty-login"), 0o755))
	s.env = append(s.env, "PATH="+filepath.Join(s.dir, "bin")+":"+os.Getenv("PATH"))
	return s, []string{
		"fixture", "--engine", testenv.Engine(t, "terraform@1.15.5").String(),
		"--provider", "faulty=" + testenv.Faulty(t, testenv.FaultyBuild{}),
	}
}

// credentialProcess runs a script as the AWS SDKs do.
const credentialProcess = `exec sh -c 'sh $DIR/on-tty.sh'`

func TestALoginAsksOnce(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		login  string
		args   []string
		status int
	}{
		"any program, under the host":     {"sh $DIR/on-tty.sh", []string{"check"}, 2},
		"without the host":                {credentialProcess, []string{"check", "--no-host"}, 2},
		"a fix, and the check after that": {credentialProcess, []string{"check", "--fix"}, 0},
		"a rehearsal":                     {credentialProcess, []string{"check", "--rehearse"}, 2},
		"a Kubernetes exec plugin":        {"KUBERNETES_EXEC_INFO={} exec sh $DIR/on-tty.sh", []string{"check", "--fix"}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, flags := loginStage(t, c.login)
			shown := s.atTerminal("123456\r", c.status, 1, slices.Concat(c.args, flags)...)
			if !strings.Contains(shown, prompt+"123456\r") {
				t.Errorf("something came between the prompt and the answer:\n%q", shown)
			}
		})
	}
}

func TestCtrlCAtAPrompt(t *testing.T) {
	t.Parallel()
	for _, args := range [][]string{{"check"}, {"check", "--no-host"}} {
		t.Run(strings.Join(args, " "), func(t *testing.T) {
			t.Parallel()
			s, flags := loginStage(t, credentialProcess)
			if shown := s.atTerminal("\x03", 1, 1, slices.Concat(args, flags)...); !strings.Contains(shown, "Stopping.") {
				t.Errorf("got:\n%s", shown)
			}
		})
	}
}

func TestGitAsksForAPassphrase(t *testing.T) {
	t.Parallel()
	s, flags := loginStage(t, "")
	// This ssh hides what is typed, and runs git's command on this machine.
	s.write(`-- ssh.sh --
stty -echo </dev/tty
sh $DIR/on-tty.sh >/dev/null || exit 1
stty echo </dev/tty
exec git upload-pack $DIR/module
-- module/main.tf --
output "it" { value = 1 }
-- fixture/module.tf --
module "m" { source = "git::ssh://git@localhost/module?ref=main" }
`)
	s.env = append(s.env, "GIT_SSH_VARIANT=simple", "GIT_SSH_COMMAND=sh "+filepath.Join(s.dir, "ssh.sh"))
	git := exec.Command("sh", "-c",
		"git init -qb main && git add . && git -c user.name=t -c user.email=t@example.com commit -qm module")
	git.Dir, git.Env = filepath.Join(s.dir, "module"), s.env
	s.must(git.Run())
	check := slices.Concat([]string{"check", "--no-advice", "--no-probe"}, flags)
	if shown := s.atTerminal("123456\r", 2, 1, check...); strings.Contains(shown, "123456") {
		t.Errorf("the passphrase was shown:\n%s", shown)
	}
	s.atTerminal("\x03", 1, 1, check...)
}
