//go:build slow

package estatetest

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
	"github.com/tfroundtrip/tfroundtrip/internal/testenv/estate"
)

const engineName = "terraform@1.15.5"

// terraform is plain Terraform with the plain AWS provider. The provider runs in its own debug mode,
// which spares each command the seconds that it takes to start.
type terraform struct {
	t *testing.T
	// ctx ends before the test's time limit, whose panic would leave the servers running.
	ctx  context.Context
	path string
	env  []string
}

func startTerraform(t *testing.T, moto testenv.MotoServer) terraform {
	ctx := t.Context()
	if deadline, ok := t.Deadline(); ok {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, deadline.Add(-30*time.Second))
		t.Cleanup(cancel)
	}
	engine := testenv.Engine(t, engineName)
	env := slices.Concat(moto.Env, []string{"GOGC=400", "TF_IN_AUTOMATION=1"})
	provider := exec.CommandContext(ctx,
		testenv.Provider(t, engine, "hashicorp/aws", estate.ProviderVersion).Binary, "-debug")
	// The provider's socket is in TMPDIR, where a test's own folder may have too long a path for one.
	sockets, err := os.MkdirTemp("", "estates") //nolint:usetesting // See above.
	must(t, err)
	t.Cleanup(func() { os.RemoveAll(sockets) })
	provider.Env = slices.Concat(env, []string{"TF_LOG_SDK=off", "TF_LOG_PROVIDER_AWS=off", "TMPDIR=" + sockets})
	output, err := provider.StdoutPipe()
	must(t, err)
	must(t, provider.Start())
	t.Cleanup(func() { _ = provider.Wait() })

	for lines := bufio.NewScanner(output); lines.Scan(); {
		if _, value, ok := strings.Cut(lines.Text(), "TF_REATTACH_PROVIDERS="); ok {
			go func() { _, _ = io.Copy(io.Discard, output) }()
			return terraform{t, ctx, engine.Path, append(env, "TF_REATTACH_PROVIDERS="+strings.Trim(value, "'"))}
		}
	}
	t.Fatal("the AWS provider did not start")
	return terraform{}
}

// root is a folder in which Terraform runs many estates at once.
type root struct {
	terraform
	dir, workspace string
	// options are given to each plan.
	options []string
}

func (r root) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(r.ctx, r.path, args...)
	cmd.Dir, cmd.Env = r.dir, slices.Concat(r.env, []string{"TF_WORKSPACE=" + r.workspace})
	return cmd
}

// run runs plan or apply, and returns the errors by seed. An error of no estate fails the test.
func (r root) run(command string, args ...string) map[int]error {
	cmd := r.command(slices.Concat([]string{command, "-json", "-input=false", "-parallelism=30"}, args)...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	start := time.Now()
	output, exitErr := cmd.Output()
	r.t.Logf("terraform %s in the workspace %s took %s", command, r.workspace, time.Since(start).Round(time.Second))

	failed := map[int]error{}
	for line := range bytes.Lines(output) {
		var event struct {
			Diagnostic struct {
				tfjson.Diagnostic
				Address string
			}
		}
		must(r.t, json.Unmarshal(line, &event))
		d := event.Diagnostic
		if d.Severity != tfjson.DiagnosticSeverityError {
			continue
		}
		place := d.Address
		if place == "" && d.Range != nil {
			place = d.Range.Filename
		}
		err := fmt.Errorf("terraform %s: %s: %s: %s", command, place, d.Summary, d.Detail)
		seeds := estate.SeedsIn(err.Error())
		if len(seeds) == 0 {
			r.t.Fatal(err)
		}
		failed[seeds[0]] = errors.Join(failed[seeds[0]], err)
	}
	if exitErr != nil && len(failed) == 0 {
		r.t.Fatalf("terraform %s: %v\n%s", command, exitErr, &stderr)
	}
	return failed
}

const planFile = "plan.bin"

// plan saves a plan, and returns either its changes or the errors, by seed.
func (r root) plan() (map[int]changes, map[int]error) {
	if failed := r.run("plan", append([]string{"-out=" + planFile}, r.options...)...); len(failed) > 0 {
		return nil, failed
	}
	output, err := r.command("show", "-json", planFile).Output()
	must(r.t, err)
	var plan tfjson.Plan
	must(r.t, json.Unmarshal(output, &plan))
	bySeed := map[int]changes{}
	for _, change := range plan.ResourceChanges {
		seed := estate.SeedsIn(change.Address)[0]
		if bySeed[seed] == nil {
			bySeed[seed] = changes{}
		}
		bySeed[seed][change.Address] = change.Change
	}
	return bySeed, nil
}

// state is the resources of a state file.
type state []stateResource

type stateResource struct {
	Mode      string                       `json:"mode"`
	Type      string                       `json:"type"`
	Name      string                       `json:"name"`
	Provider  string                       `json:"provider"`
	Instances []map[string]json.RawMessage `json:"instances"`
}

type stateFile struct {
	Version          int    `json:"version"`
	TerraformVersion string `json:"terraform_version"`
	Serial           int    `json:"serial"`
	Lineage          string `json:"lineage"`
	Resources        state  `json:"resources"`
}

func (r stateResource) address() string { return r.Type + "." + r.Name }

// attributes are those of the resource's one instance.
func (s state) attributes(t *testing.T, address string) object {
	i := slices.IndexFunc(s, func(r stateResource) bool { return r.address() == address })
	if i < 0 {
		t.Fatalf("the setup did not make %s", address)
	}
	var values object
	must(t, json.Unmarshal(s[i].Instances[0]["attributes"], &values))
	return values
}

func statePath(dir, workspace string) string {
	if workspace == "default" {
		return filepath.Join(dir, "terraform.tfstate")
	}
	return filepath.Join(dir, "terraform.tfstate.d", workspace, "terraform.tfstate")
}

func readState(t *testing.T, path string) state {
	data, err := os.ReadFile(path)
	must(t, err)
	var file stateFile
	must(t, json.Unmarshal(data, &file))
	return file.Resources
}

func writeState(t *testing.T, path string, resources state) {
	data, err := json.MarshalIndent(stateFile{4, "1.15.5", 1, "estates", append(state{}, resources...)}, "", "  ")
	must(t, err)
	writeFile(t, path, string(data))
}

func writeFile(t *testing.T, path, text string) {
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(text), 0o644))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
