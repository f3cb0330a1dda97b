//go:build slow

package estatetest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
	"github.com/tfroundtrip/tfroundtrip/internal/testenv/estate"
	"github.com/tfroundtrip/tfroundtrip/result"
)

const providerFile = "provider.tf"

// trial is one estate, with what the program said of it and what plain Terraform did.
type trial struct {
	*estate.Estate
	dir string
	// made is all that the setup made for it, and states is what each environment's state holds.
	made   state
	states map[estate.Env]state
	// original and final are the root module's files before and after the program ran.
	original, final map[string]string

	exit           int
	output         string
	report         result.Report
	cpu            time.Duration
	denied, writes []string

	// unedited and planned are each environment's plans of the original and the final files.
	unedited, planned map[estate.Env]changes
	// next is Dev's plan after its apply.
	next    changes
	applied bool
	// setupErr says that the estate itself is wrong, and err that Terraform failed on the final files.
	setupErr, err error
}

func (tr *trial) edited() bool {
	return tr.Command != estate.Discover && !maps.Equal(tr.original, tr.final)
}

// batch is estates that share one moto, and that Terraform runs as one root module. They have the
// same provider block and workspace. The program still runs on each alone, in the estate's own folder.
type batch struct {
	terraform
	moto    testenv.MotoServer
	program string
	trials  []*trial
}

func runBatch(t *testing.T, program string, trials []*trial) {
	moto := oneCallAtATime(t, testenv.Moto(t))
	b := batch{startTerraform(t, moto), moto, program, trials}
	b.setUp()
	var programs errgroup.Group
	programs.SetLimit(2)
	for _, tr := range b.sound(func(*trial) bool { return true }) {
		programs.Go(func() error { return b.runProgram(tr) })
	}
	must(t, programs.Wait())
	b.planEdits()
	b.apply()
}

// sound gives the wanted trials on which Terraform has not failed.
func (b batch) sound(wanted func(*trial) bool) []*trial {
	return slices.DeleteFunc(slices.Clone(b.trials), func(tr *trial) bool {
		return tr.setupErr != nil || tr.err != nil || !wanted(tr)
	})
}

func (b batch) newRoot(workspace string) root {
	r := root{terraform: b.terraform, dir: b.t.TempDir(), workspace: workspace}
	writeFile(b.t, filepath.Join(r.dir, providerFile), b.trials[0].Provider)
	return r
}

// setUp makes every estate's objects in one apply, and then writes each estate's folder.
func (b batch) setUp() {
	r := b.newRoot("default")
	for _, tr := range b.trials {
		writeFile(b.t, filepath.Join(r.dir, tr.Prefix()+"setup.tf"), tr.Setup)
	}
	failed := r.run("apply", "-auto-approve")
	if _, err := os.Stat(statePath(r.dir, r.workspace)); err != nil {
		b.t.Fatal(errors.Join(slices.Collect(maps.Values(failed))...))
	}
	all := readState(b.t, statePath(r.dir, r.workspace))
	for _, tr := range b.trials {
		if tr.setupErr = failed[tr.Seed]; tr.setupErr != nil {
			continue
		}
		for _, resource := range all {
			if estate.SeedsIn(resource.Name)[0] == tr.Seed {
				tr.addResource(resource)
			}
		}
		tr.original = tr.Files(func(address, name string) string {
			return fmt.Sprint(tr.made.attributes(b.t, address)[name])
		})
		tr.original[providerFile] = tr.Provider
		for name, text := range tr.original {
			writeFile(b.t, filepath.Join(tr.dir, name), text)
		}
		for env, workspace := range tr.Workspaces {
			if env == estate.Dev || workspace != tr.Workspaces[estate.Dev] {
				writeState(b.t, statePath(tr.dir, workspace), tr.states[env])
			}
		}
	}
}

func (tr *trial) addResource(r stateResource) {
	tr.made = append(tr.made, r)
	if slices.Contains(tr.Unmanaged, r.address()) {
		return
	}
	env := estate.Dev
	if name, ok := strings.CutPrefix(r.Name, estate.ProdPrefix); ok {
		env, r.Name = estate.Prod, name
	}
	tr.states[env] = append(tr.states[env], r)
}

// runProgram runs tfroundtrip on one estate, as its user would.
func (b batch) runProgram(tr *trial) error {
	moto, err := url.Parse(b.moto.URL)
	if err != nil {
		return err
	}
	g := &gate{moto: proxyTo(moto), seed: tr.Seed, share: tr.DeniedShare}
	if tr.DeniedObject != "" {
		g.object = fmt.Sprint(tr.made.attributes(b.t, tr.DeniedObject)["id"])
	}
	server := httptest.NewServer(g)
	defer server.Close()

	scratch := b.t.TempDir()
	reportFile := filepath.Join(scratch, "report.json")
	args := append(strings.Fields(string(tr.Command)), "--engine", engineName, "--output", "json="+reportFile)
	if tr.VarFiles {
		args = append(args, "--var-file", "dev.tfvars")
	}
	cmd := exec.CommandContext(b.ctx, b.program, args...)
	var output bytes.Buffer
	cmd.Dir, cmd.Stdout, cmd.Stderr = tr.dir, &output, &output
	cmd.Env = slices.Concat(b.moto.Env, []string{
		"AWS_ENDPOINT_URL=" + server.URL, "TF_WORKSPACE=" + tr.Workspaces[estate.Dev],
		"TFROUNDTRIP_SOURCE=conda-forge", "TFROUNDTRIP_CACHE_DIR=" + testenv.CacheDir(b.t),
		"TFROUNDTRIP_STATE_DIR=" + scratch,
	})
	if err := cmd.Run(); cmd.ProcessState == nil {
		return err
	}
	server.Close()
	tr.exit, tr.output, tr.denied, tr.writes = cmd.ProcessState.ExitCode(), output.String(), g.denied, g.writes
	tr.cpu = cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()

	data, err := os.ReadFile(reportFile)
	if err == nil {
		err = json.Unmarshal(data, &tr.report)
	}
	if err != nil {
		return fmt.Errorf("%s: exit status %d and no report: %w\n%s", tr, tr.exit, err, tr.output)
	}
	tr.final, err = readRootModule(tr.dir)
	return err
}

func readRootModule(dir string) (map[string]string, error) {
	paths, err := filepath.Glob(filepath.Join(dir, "*.tf*"))
	if err != nil {
		return nil, err
	}
	files := map[string]string{}
	for _, path := range paths {
		if name := filepath.Base(path); !strings.HasPrefix(name, "terraform.tfstate") {
			data, err := os.ReadFile(path)
			if err != nil {
				return nil, err
			}
			files[name] = string(data)
		}
	}
	return files, nil
}

// merge writes one root module with the files and the states of several estates.
func (b batch) merge(trials []*trial, env estate.Env, files func(*trial) map[string]string) root {
	r := b.newRoot(trials[0].Workspaces[env])
	var resources state
	for _, tr := range trials {
		resources = append(resources, tr.states[env]...)
		if files(tr)[providerFile] != tr.Provider {
			b.t.Fatalf("%s: the provider block was edited, so the estate cannot share a root", tr)
		}
		// Of the var-files, each overrides those before it.
		var shared, automatic, own []string
		for _, name := range slices.Sorted(maps.Keys(files(tr))) {
			if name == providerFile {
				continue
			}
			merged := tr.Prefix() + strings.Replace(name, ".auto.", ".", 1)
			writeFile(b.t, filepath.Join(r.dir, merged), files(tr)[name])
			switch option := "-var-file=" + merged; {
			case name == "terraform.tfvars":
				shared = append(shared, option)
			case strings.HasSuffix(name, ".auto.tfvars"):
				automatic = append(automatic, option)
			case name == string(env)+".tfvars" && tr.VarFiles:
				own = append(own, option)
			}
		}
		r.options = slices.Concat(r.options, shared, automatic, own)
	}
	writeState(b.t, statePath(r.dir, r.workspace), resources)
	return r
}

// planFinal plans the files as the program left them. It leaves out each estate whose plan fails,
// and returns the root with the saved plan of the others.
func (b batch) planFinal(env estate.Env, wanted func(*trial) bool) (root, []*trial) {
	for {
		trials := b.sound(wanted)
		if len(trials) == 0 {
			return root{}, nil
		}
		r := b.merge(trials, env, func(tr *trial) map[string]string { return tr.final })
		planned, failed := r.plan()
		for _, tr := range trials {
			tr.planned[env], tr.err = planned[tr.Seed], failed[tr.Seed]
		}
		if len(failed) == 0 {
			return r, trials
		}
	}
}

// planEdits plans each estate that --fix has edited: Dev without the edit, and Prod without and with it.
func (b batch) planEdits() {
	for _, env := range []estate.Env{estate.Dev, estate.Prod} {
		for _, workspace := range []string{"default", string(env)} {
			wanted := func(tr *trial) bool { return tr.edited() && tr.Workspaces[env] == workspace }
			trials := b.sound(wanted)
			if len(trials) == 0 {
				continue
			}
			planned, failed := b.merge(trials, env, func(tr *trial) map[string]string { return tr.original }).plan()
			must(b.t, errors.Join(slices.Collect(maps.Values(failed))...))
			for _, tr := range trials {
				tr.unedited[env] = planned[tr.Seed]
			}
			if env == estate.Prod {
				b.planFinal(env, wanted)
			}
		}
	}
}

// apply applies Dev, and plans again. Where discover has said that it missed something, the apply
// would create objects that exist, so that estate is only planned.
func (b batch) apply() {
	incomplete := func(tr *trial) bool { return tr.Command == estate.Discover && tr.exit == result.ExitUnverified }
	b.planFinal(estate.Dev, incomplete)

	r, trials := b.planFinal(estate.Dev, func(tr *trial) bool { return !incomplete(tr) })
	if len(trials) == 0 {
		return
	}
	failed := r.run("apply", planFile)
	next, failedNext := r.plan()
	// One estate's error leaves no plan of the others, so their imports are then planned alone.
	if len(failedNext) > 0 {
		var targets []string
		for _, tr := range trials {
			for address, change := range tr.planned[estate.Dev] {
				if change.Importing != nil && failedNext[tr.Seed] == nil {
					targets = append(targets, "-target="+address)
				}
			}
		}
		r.options = append(r.options, targets...)
		var failedAgain map[int]error
		next, failedAgain = r.plan()
		must(b.t, errors.Join(slices.Collect(maps.Values(failedAgain))...))
	}
	for _, tr := range trials {
		tr.applied, tr.next, tr.err = true, next[tr.Seed], errors.Join(failed[tr.Seed], failedNext[tr.Seed])
	}
}
