package install

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/hashicorp/go-version"
)

// versionReply is what a program's version command tells about it.
type versionReply struct {
	Engine
	// executable is the file that really ran. It differs from Path when Path is a
	// wrapper, and is empty when the engine's log does not name it.
	executable string
	// addsOutput is set when the program prints more than the engine does.
	addsOutput bool
	err        error
}

var (
	versionBanner = regexp.MustCompile(`(?m)^(Terraform|OpenTofu) v(\S+)`)
	// Both engines log their own command line at the level INFO.
	loggedExecutable = regexp.MustCompile(`CLI args: \[\]string\{("(?:[^"\\]|\\.)*")`)
	logLine          = regexp.MustCompile(`(?m)^\S+ \[(INFO|WARN)\].*\n`)
	workflowCommand  = regexp.MustCompile(`(?m)^::`)
)

// askVersion runs the version command in dir, since a "terraform" may be a link
// to OpenTofu or a script.
func askVersion(ctx context.Context, path, dir string) versionReply {
	env := []string{"CHECKPOINT_DISABLE=1", "TF_CLI_ARGS=", "TF_CLI_ARGS_version=", "TF_LOG=INFO", "TF_LOG_PATH="}
	cmd := command(ctx, dir, env, path, "version")
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return versionReply{err: fmt.Errorf("%s version: %w", path, commandError(ctx, err, append(out, logLine.ReplaceAll(stderr.Bytes(), nil)...)))}
	}
	banner := versionBanner.FindSubmatch(out)
	if banner == nil {
		return versionReply{err: fmt.Errorf("%s is neither Terraform nor OpenTofu", path)}
	}
	v, err := version.NewSemver(string(banner[2]))
	if err != nil {
		return versionReply{err: fmt.Errorf("%s: %w", path, err)}
	}
	reply := versionReply{
		Engine:     Engine{Kind: engineNames[strings.ToLower(string(banner[1]))], Version: v, Path: path},
		addsOutput: !bytes.HasPrefix(out, banner[0]) || workflowCommand.Match(out),
	}
	if logged := loggedExecutable.FindSubmatch(stderr.Bytes()); logged != nil {
		if name, err := strconv.Unquote(string(logged[1])); err == nil && filepath.IsAbs(name) {
			reply.executable = name
		}
	}
	return reply
}

// inspectEngine finds the engine that a program runs when it is started in dir.
// A wrapper is kept if it works in a private copy, as it may add credentials or
// arguments. Otherwise the result is the engine behind it.
func (c *Cache) inspectEngine(ctx context.Context, program, dir string) (Engine, error) {
	path, err := exec.LookPath(program)
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		return Engine{}, fmt.Errorf("cannot run the engine: %w", err)
	}
	elsewhere, err := c.versions.get(ctx, path, nil, func() (versionReply, error) { return askVersion(ctx, path, c.root), ctx.Err() })
	if err != nil {
		return Engine{}, err
	}
	if sameFile(elsewhere.executable, path) {
		return elsewhere.Engine, nil
	}
	here := askVersion(ctx, path, dir)
	if here.err != nil {
		return Engine{}, here.err
	}
	problem := wrapperProblem(here, elsewhere)
	if problem == "" {
		return here.Engine, nil
	}
	behind := askVersion(ctx, here.executable, dir)
	if behind.err != nil || behind.String() != here.String() {
		return Engine{}, fmt.Errorf("%s %s, and the engine behind it was not found: name that with --engine", path, problem)
	}
	behind.Note = fmt.Sprintf("%s %s, so the engine behind it was run: %s.", path, problem, behind.Path)
	return behind.Engine, nil
}

// wrapperProblem says why a wrapper cannot be run in a private copy, or is empty.
func wrapperProblem(here, elsewhere versionReply) string {
	switch {
	case elsewhere.err != nil || here.String() != elsewhere.String():
		return "chooses its release by the current folder"
	case here.addsOutput:
		return "is a wrapper that adds to the engine's output"
	case strings.HasSuffix(strings.TrimSuffix(here.executable, ".exe"), "-bin"):
		// setup-terraform and setup-opentofu rename the engine so. Their wrappers do
		// not pass on an interrupt, which the engine needs in order to save its state.
		return "is the wrapper of a GitHub Action"
	}
	return ""
}
