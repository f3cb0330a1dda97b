package runner

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/internal/attempt"
	"github.com/tfroundtrip/tfroundtrip/internal/record/archive"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// Record asks Run or Check for a recording, which Run can then replay.
type Record struct {
	// Dir must be new, empty or a recording of the same thing. Several scenarios
	// each get Dir/NAME. Empty records nothing.
	Dir string
	// AnonymizeAccounts replaces AWS account numbers.
	AnonymizeAccounts bool
	// Also lists more releases whose calls Run records, on the same objects.
	Also []Release
}

// Release names a provider, and a version, "latest" or the path of a local build.
type Release struct{ Provider, Version string }

func (r Record) validate(options Options) error {
	switch {
	case r.Dir == "" && (r.AnonymizeAccounts || len(r.Also) > 0):
		return errors.New("--anonymize-accounts and --record-also need --record")
	case r.Dir == "":
	case options.NoHost:
		return errors.New("recording needs the provider host; leave out --no-host")
	case len(options.Engines) > 1:
		return errors.New("a recording is made on one engine, and can be replayed on several")
	}
	return nil
}

// recording gives what makes the recording of one job, or nil if none is wanted.
func (r Record) recording(j *job, command string) *attempt.Recording {
	if r.Dir == "" {
		return nil
	}
	recording := attempt.NewRecording(r.Dir, command, j.Scenario)
	recording.AnonymizeAccounts = r.AnonymizeAccounts
	for _, also := range r.Also {
		recording.Also = append(recording.Also, result.Upgrade{Provider: also.Provider, To: also.Version})
	}
	return recording
}

// planRecordings gives each job its folder, before anything is created.
func (sel *selection) planRecordings(options Options) error {
	record := sel.suite.Record
	if err := record.validate(options); err != nil || record.Dir == "" {
		return err
	}
	for _, also := range record.Also {
		if !slices.ContainsFunc(sel.jobs, func(j *job) bool { return j.MayUse(also.Provider) }) {
			return fmt.Errorf("no scenario uses a provider called %q", also.Provider)
		}
	}
	several := len(sel.jobs) > 1 || sel.shard != nil
	if several && archive.IsRecording(record.Dir) {
		return fmt.Errorf("%s is the recording of one scenario, and this run has several; record into a new folder", record.Dir)
	}
	for _, j := range sel.jobs {
		switch {
		case j.Scenario.Recording && !several:
			return fmt.Errorf("%s is a recording, and only a live run can be recorded", j.Scenario.Name)
		case j.Scenario.Recording || j.Err != nil:
			continue
		}
		j.record = record
		if several {
			j.record.Dir = filepath.Join(record.Dir, j.Scenario.Name)
		}
		if slices.ContainsFunc(sel.jobs, func(outer *job) bool { return strings.HasPrefix(j.Scenario.Name, outer.Scenario.Name+"/") }) {
			return fmt.Errorf("%s lies inside another scenario, and a recording cannot; record it by itself", j.Scenario.Name)
		}
		if err := j.record.recording(j, archive.ByRun).CheckTarget(j.Spec); err != nil {
			return err
		}
	}
	return nil
}
