package runner

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/compare"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/planfile"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// PlanOptions say what CheckPlans judges.
type PlanOptions struct {
	// Paths are saved plans, or the output of show -json for them. "-" is standard input.
	Paths []string
	// Dir is the folder whose scenario.hcl has the expect and ignore blocks. It defaults
	// to a plan's own folder if that has the file, and else to the current one.
	Dir string
	// FailOn is as in Options, and the others are as in CheckOptions.
	FailOn                             result.Severity
	ImportsOnly, NoChanges, AllowEmpty bool
	// Baseline is as in Suite.
	Baseline *result.Report
}

// CheckPlans judges plans that have been made already, each as a scenario of its own.
// It needs no engine and no credentials.
func CheckPlans(options PlanOptions) (*result.Report, error) {
	if err := (Options{FailOn: options.FailOn}).validate(); err != nil {
		return nil, err
	} else if len(options.Paths) == 0 {
		return nil, errors.New("no plan was given")
	}
	report := &result.Report{
		Command: result.CommandCheck, FailOn: options.FailOn,
		ImportsOnly: options.ImportsOnly, NoChanges: options.NoChanges, AllowEmpty: options.AllowEmpty,
	}
	for i, path := range options.Paths {
		if slices.Contains(options.Paths[:i], path) {
			return nil, fmt.Errorf("the plan %s is given twice", path)
		}
		saved, err := planfile.Read(path)
		if err != nil {
			return nil, err
		}
		rules, err := scenario.LoadRules(options.rulesDir(path))
		if err != nil {
			return nil, err
		}
		judged := verify.Scope{All: options.NoChanges}.JudgeSavedPlan(saved, rules)
		judged.Name = options.name(path)
		report.Scenarios = append(report.Scenarios, judged)
	}
	report.Settle()
	if options.Baseline != nil {
		compare.Baseline(report, options.Baseline)
	}
	return report, nil
}

func (o PlanOptions) rulesDir(path string) string {
	if o.Dir != "" {
		return o.Dir
	} else if scenario.HasFile(filepath.Dir(path)) {
		return filepath.Dir(path)
	}
	return "."
}

// name is the file's own name, unless another plan has that too.
func (o PlanOptions) name(path string) string {
	if path == planfile.Stdin {
		return "standard input"
	} else if slices.ContainsFunc(o.Paths, func(other string) bool { return other != path && filepath.Base(other) == filepath.Base(path) }) {
		return filepath.ToSlash(path)
	}
	return filepath.Base(path)
}
