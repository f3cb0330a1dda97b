package login

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/term"
)

// standInArgument is followed by the cache's folder, a program's name and its arguments.
const standInArgument = "__login"

// cannotRun is a shell's exit status for a program that it cannot find.
const cannotRun = 127

// incidental matches the variables that we, the engine or a shell set anew for each process.
var incidental = regexp.MustCompile(`^(TF_\w*|TFROUNDTRIP_\w*|PLUGIN_\w*|(?i:\w*_proxy\w*)|` +
	`\w*(_CA_|CAPATH|CACERT|SSL_)\w*|` +
	`GOGC|GOMEMLIMIT|GOMAXPROCS|GOTRACEBACK|GODEBUG|CHECKPOINT_DISABLE|GPG_TTY|PWD|OLDPWD|SHLVL|_)=`)

// loopbackServer matches a server on this machine, which the recorder replaces by a port of its own.
var loopbackServer = regexp.MustCompile(`(127\.0\.0\.1|localhost|\[::1\])(:\d+)?`)

// StandIn does the work of a stand-in, if this process was started as one.
func StandIn() (status int, isStandIn bool) {
	if len(os.Args) < 4 || os.Args[1] != standInArgument {
		return 0, false
	}
	dir, argv, env := os.Args[2], os.Args[3:], os.Environ()
	// From here on the real program is found, also by the login program's own children.
	path := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(d string) bool { return d == binDir(dir) })
	_ = os.Setenv("PATH", strings.Join(path, ":"))
	program, err := exec.LookPath(argv[0])
	if err == nil && isLogin(argv) {
		return logIn(dir, &exec.Cmd{Path: program, Args: argv}), true
	}
	if err == nil {
		err = syscall.Exec(program, argv, env)
	}
	fmt.Fprintln(os.Stderr, err)
	return cannotRun, true
}

// isLogin tells a login from other uses of the same program. A credential_process
// inherits the standard input of its provider or backend. A provisioner has neither a
// terminal nor a provider's variables, and an external data source reads a pipe.
func isLogin(argv []string) bool {
	if os.Getenv("KUBERNETES_EXEC_INFO") != "" {
		return true
	}
	input, err := os.Stdin.Stat()
	if err != nil || len(argv) != 3 || argv[0] != "sh" || argv[1] != "-c" {
		return false
	}
	return isInteractive() || input.Mode()&os.ModeCharDevice != 0 && os.Getenv("TF_PLUGIN_MAGIC_COOKIE") != ""
}

func isInteractive() bool { return term.IsTerminal(int(os.Stdin.Fd())) }

func logIn(dir string, cmd *exec.Cmd) (status int) {
	conn, err := net.Dial("unix", filepath.Join(dir, socketName))
	if err != nil {
		return run(cmd).Status
	}
	defer conn.Close()
	out := json.NewEncoder(conn)
	_ = out.Encode(request{Key: key(cmd.Args, os.Getenv(rootVariable), os.Environ()), Caller: os.Getppid()})
	var kept *reply
	if json.NewDecoder(conn).Decode(&kept) == nil && kept != nil {
		_, _ = os.Stdout.Write(kept.Stdout)
		return kept.Status
	}
	fresh := run(cmd)
	// A failure shows no credentials, so only the terminal tells that it was a login's.
	if fresh.Status == 0 || isInteractive() {
		_ = out.Encode(fresh)
	}
	return fresh.Status
}

func key(argv []string, root string, env []string) string {
	env = slices.DeleteFunc(slices.Sorted(slices.Values(env)), incidental.MatchString)
	settings := loopbackServer.ReplaceAllString(fmt.Sprintf("%q", env), "loopback")
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q %s", argv, root, settings)))
}

func run(cmd *exec.Cmd) reply {
	var stdout bytes.Buffer
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, io.MultiWriter(&stdout, os.Stdout), os.Stderr
	// An agent that the program leaves running may hold its output open.
	cmd.WaitDelay = time.Second
	// Many programs ask on standard error, which the user would not see.
	if isInteractive() {
		cmd.Stderr = io.MultiWriter(os.Stdin, os.Stderr)
	}
	if err := cmd.Run(); cmd.ProcessState == nil {
		fmt.Fprintln(os.Stderr, err)
		return reply{Status: cannotRun}
	}
	return reply{Stdout: stdout.Bytes(), Status: cmd.ProcessState.ExitCode()}
}
