// Package planfile reads a plan with no engine: its JSON form, or the saved plan itself.
package planfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxBytes is far above the plan of tens of thousands of resources.
const maxBytes = 1 << 30

// Plan is a plan in the form of show -json, whichever form it was read from.
type Plan struct {
	*tfjson.Plan
	// Errored is set when planning failed, so that resources may be missing.
	Errored bool
	// Saved is set for a saved plan. It has only resource changes and the dependencies
	// in its prior state. It may lack the marks of values that a schema makes sensitive,
	// so no value may be shown.
	Saved bool
	// state and changesOutputs are known only of a saved plan.
	state          stateFile
	changesOutputs bool
}

// Stdin is the path that stands for standard input.
const Stdin = "-"

// ephemeralMode marks the entries that OpenTofu 1.11 makes for ephemeral resources.
const ephemeralMode = "ephemeral"

// Read reads a saved plan, or the output of show -json. It leaves out ephemeral
// resources, which change nothing.
func Read(path string) (*Plan, error) {
	file, name := os.Stdin, "standard input"
	if path != Stdin {
		opened, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer opened.Close()
		file, name = opened, path
	}
	data, err := io.ReadAll(io.LimitReader(file, maxBytes+1))
	if err != nil {
		return nil, err
	}
	var plan *Plan
	switch {
	case len(data) > maxBytes:
		err = fmt.Errorf("it is larger than %d MiB, the most that is read", maxBytes>>20)
	case len(data) == 0:
		err = errors.New("it is empty")
	case bytes.HasPrefix(data, []byte("PK\x03\x04")):
		plan, err = readSaved(data)
	default:
		plan, err = readJSON(data)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	plan.ResourceChanges = slices.DeleteFunc(plan.ResourceChanges, func(rc *tfjson.ResourceChange) bool { return rc != nil && rc.Mode == ephemeralMode })
	return plan, nil
}

func readJSON(data []byte) (*Plan, error) {
	plan, head, err := decodeShown(transform.NewReader(bytes.NewReader(data), unicode.BOMOverride(transform.Nop)))
	const want = "this is neither a saved plan nor the output of `show -json PLAN`"
	if err != nil {
		return nil, fmt.Errorf("%s: %w", want, err)
	} else if !head.hasPlannedValues && head.errored == nil {
		return nil, errors.New(want)
	}
	if err := plan.Validate(); err != nil {
		return nil, err
	}
	if head.errored == nil {
		// Terraform 1.5 does not say that a plan failed.
		return &Plan{Plan: plan, Errored: plan.Config != nil && lacksResource(plan, "", plan.Config.RootModule)}, nil
	}
	return &Plan{Plan: plan, Errored: *head.errored}, nil
}

// lacksResource reports whether a plan lacks a resource that is sure to have an instance.
func lacksResource(plan *tfjson.Plan, prefix string, module *tfjson.ConfigModule) bool {
	if module == nil {
		return false
	}
	for _, r := range module.Resources {
		single := r.Mode == tfjson.ManagedResourceMode && r.CountExpression == nil && r.ForEachExpression == nil
		if single && !slices.ContainsFunc(plan.ResourceChanges, func(rc *tfjson.ResourceChange) bool { return rc.Address == prefix+r.Address }) {
			return true
		}
	}
	for name, call := range module.ModuleCalls {
		if call.CountExpression == nil && call.ForEachExpression == nil && lacksResource(plan, prefix+"module."+name+".", call.Module) {
			return true
		}
	}
	return false
}
