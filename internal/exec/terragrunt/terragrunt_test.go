//go:build unix

package terragrunt

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// startFake runs a shell script in the place of Terragrunt. In it, $3 is the engine that we give it.
func startFake(t *testing.T, script string) (_ *Plan, work string, _ error) {
	t.Helper()
	unit, work := t.TempDir(), t.TempDir()
	write(t, filepath.Join(unit, ConfigFile), "")
	program := filepath.Join(unit, "terragrunt")
	if err := os.WriteFile(program, []byte("#!/bin/sh\n"+script), 0o700); err != nil {
		t.Fatal(err)
	}
	p, err := Start(t.Context(), program, unit, "echo", work)
	return p, work, err
}

func TestThePlanIsPausedAndItsEnvironmentStaysOffTheDisk(t *testing.T) {
	p, work, err := startFake(t, `"$3" output '{"id": {"value": 1}}' >outputs
env 'TF_VAR_with-dash=two
lines' "$3" plan -no-color '-var=a=b c' && touch resumed`)
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(p.Args, []string{"-var=a=b c"}) || !slices.Contains(p.Env, "TF_VAR_with-dash=two\nlines") {
		t.Errorf("got the arguments %q, or lost the variable", p.Args)
	}
	if string(p.outputs[p.Dir]["id"].Value) != "1" {
		t.Errorf("got the outputs %v", p.outputs)
	}
	if entries, _ := os.ReadDir(work); len(entries) != 1 || entries[0].Name() != standInName {
		t.Errorf("the work folder holds %v", entries)
	}
	resumed := filepath.Join(p.Dir, "resumed")
	if _, err := os.Stat(resumed); err == nil {
		t.Error("the plan was not paused")
	}
	err = p.Resume()
	if _, statErr := os.Stat(resumed); err != nil || statErr != nil {
		t.Errorf("got %v and %v", err, statErr)
	}
}

func TestTerragruntEndsWithoutAPlan(t *testing.T) {
	if _, _, err := startFake(t, "true"); !errors.Is(err, ErrExcluded) {
		t.Errorf("after a success: got %v", err)
	}
	for script, want := range map[string]string{
		"echo no such input >&2; exit 1": "no such input",
		// Terragrunt may take a failed init for a dependency with no outputs, and continue.
		`echo 'terraform {
  backend "gcs" {}
}' >main.tf; "$3" init; "$3" plan`: "would initialise the gcs backend",
	} {
		if _, _, err := startFake(t, script); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
