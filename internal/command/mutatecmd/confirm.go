package mutatecmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/internal/attempt"
	"github.com/tfroundtrip/tfroundtrip/internal/base/crash"
	"github.com/tfroundtrip/tfroundtrip/internal/command/runcmd"
	"github.com/tfroundtrip/tfroundtrip/internal/record/archive"
	"github.com/tfroundtrip/tfroundtrip/internal/search/mutate"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// report adds the finding for a crash, with the first trigger that the engine confirms.
func (m *Mutation) report(ctx context.Context, a *attempt.Attempt, found mutate.Crash) error {
	found.Report.Version = a.Session.Versions()[found.Report.Provider]
	finding, trigger := crash.Finding(found.Report, result.StageImport, ""), found.Triggers[0]
	for _, candidate := range found.Triggers {
		if ctx.Err() != nil {
			break
		}
		seen, err := m.confirm(ctx, a, found.Report, candidate)
		if err != nil {
			return err
		}
		if seen != nil {
			finding, trigger = *seen, candidate
			trigger.Mutation.Confirmed = true
			break
		}
	}
	mutation, change := trigger.Mutation, mutate.Describe(trigger.Mutation)
	if !mutation.Confirmed && found.Report.Cause != result.CausePanic {
		// Without a stack, a busy machine or a lack of memory may have been the cause.
		a.Result.Mutations.Inconclusive++
		a.Session.Note(fmt.Sprintf("%s stopped answering once, when %s. It did not do so under the engine.", found.Report.Provider, change))
		return nil
	}

	verb := "crashes"
	if found.Report.Cause == result.CauseHang {
		verb = "hangs"
	}
	finding.Summary = fmt.Sprintf("%s %s when %s", found.Report.Provider, verb, change)
	finding.Help = "A real API may never give this reply. If it can, the provider should accept it or return an error."
	if !mutation.Confirmed {
		finding.Help += " The crash was seen in a direct call to the provider, and was not confirmed under the engine."
	}
	if m.Out != "" {
		dir := filepath.Join(m.Out, a.Spec.Scenario.Name, folderName(found.Report))
		if err := m.save(a, dir, trigger); err != nil {
			return err
		}
		mutation.Recording = filepath.ToSlash(dir)
		finding.Help += " `tfroundtrip run` shows it with the recording in " + mutation.Recording + "."
	}
	// Which calls the crash cut off says nothing of the mutation.
	finding.Crash.Bystanders = nil
	finding.Mutation, finding.Location, finding.Expected = &mutation, nil, ""
	if finding.Resource == "" {
		nameByType(&finding, a.Tally.Addresses(), trigger.ResourceType)
	}
	a.Tally.Add(finding)
	return nil
}

// nameByType gives a crash its resource, or its candidates. Neither a direct call nor
// the engine's error in an import has an address.
func nameByType(f *result.Finding, addresses []string, resourceType string) {
	addresses = slices.DeleteFunc(addresses, func(addr string) bool {
		_, resource := address.Split(addr)
		return !strings.HasPrefix(resource, resourceType+".")
	})
	f.Crash.Candidates = addresses
	if len(addresses) == 1 {
		f.Resource, f.Crash.Candidates = addresses[0], nil
	}
}

var notInFolderName = regexp.MustCompile(`[^A-Za-z0-9_]+`)

func folderName(c result.Crash) string {
	name := cmp.Or(c.Function[strings.LastIndex(c.Function, "/")+1:], string(c.Cause))
	if c.Line > 0 {
		name += "-" + strconv.Itoa(c.Line)
	}
	return strings.Trim(notInFolderName.ReplaceAllString(name, "-"), "-")
}

func (m *Mutation) save(a *attempt.Attempt, dir string, trigger mutate.Trigger) error {
	origin := m.Folder.Origin
	origin.Description = "Changed by mutate: " + mutate.Describe(trigger.Mutation)
	return m.Take.CopyWith(dir, origin, m.Exchanges.With(trigger.Substitutes), a.Session.Versions())
}

// confirm replays a changed recording under the engine. It returns the finding if the
// same crash or hang comes again, and otherwise nil.
func (m *Mutation) confirm(ctx context.Context, a *attempt.Attempt, want result.Crash, trigger mutate.Trigger) (*result.Finding, error) {
	// A private copy never reads from a work folder, so the recording must lie elsewhere.
	temp, err := os.MkdirTemp("", "tfroundtrip-mutated-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(temp)
	dir := filepath.Join(temp, "recording")
	if err := m.save(a, dir, trigger); err != nil {
		return nil, err
	}
	folder, err := archive.Open(dir)
	if err != nil {
		return nil, err
	}
	spec, changed := a.Spec, attempt.Recorded{Folder: folder, Requirements: m.Requirements}
	own := a.With(func(s *attempt.Settings) { s.Timeout, s.Keep = 2*m.HangLimit+3*m.replayTook, false })
	spec.Scenario = &scenario.Scenario{Name: spec.Scenario.Name, Recording: true}
	timedOut := false
	replayed := own.Run(ctx, spec, &changed, func(ctx context.Context, a *attempt.Attempt) error {
		err := runcmd.ReplaySteps(ctx, a, &changed)
		timedOut = errors.Is(ctx.Err(), context.DeadlineExceeded)
		return err
	})
	if want.Cause == result.CauseHang && timedOut && ctx.Err() == nil {
		return &result.Finding{Kind: result.KindCrash, Severity: result.Error, Stage: result.StageImport, Crash: &want}, nil
	}
	for _, f := range replayed.Findings {
		if f.Crash != nil && mutate.SamePlace(*f.Crash, want) {
			return &f, nil
		}
	}
	return nil, nil
}
