package runner

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/tfroundtrip/tfroundtrip/internal/base/files"
	"github.com/tfroundtrip/tfroundtrip/internal/record/archive"
	"github.com/tfroundtrip/tfroundtrip/result"
	"github.com/tfroundtrip/tfroundtrip/scenarios"
)

// demoNotes say where the answers came from, and what to try next.
func demoNotes(providerChosen bool) []string {
	notes := []string{
		"No cloud was reached: the real engine and AWS provider ran against a recording. Its answers came from moto, an AWS emulator, " +
			"set up to answer as a public report shows AWS did (https://github.com/hashicorp/terraform-provider-aws/issues/37211).",
	}
	if !providerChosen {
		notes = append(notes, "Next, try the release that accepts both attributes: tfroundtrip demo --provider aws=5.69.0")
	}
	return append(notes,
		"To find the release with the fix: tfroundtrip demo --save listener && tfroundtrip bisect aws listener --from 5.46.0 --to 5.100.0",
		"To verify your own import blocks, changing nothing, run tfroundtrip check in a root module.")
}

// SaveDemo writes the demo's recording into a folder that does not hold it yet.
func SaveDemo(dir string) error {
	if err := files.CheckEmptyFolder(dir); err != nil {
		return err
	}
	if err := os.CopyFS(dir, scenarios.Demo()); err != nil {
		return err
	}
	// In the library these findings are expected. Here they are the point.
	return os.Remove(filepath.Join(dir, "take-1", archive.RulesFile))
}

// Demo replays a recording of a known import bug in the AWS provider. shown says
// that it found the bug or, with Options.Providers, that the replay was verified.
func Demo(ctx context.Context, options Options) (report *result.Report, shown bool, err error) {
	parent, err := os.MkdirTemp("", "tfroundtrip-")
	if err != nil {
		return nil, false, err
	}
	defer os.RemoveAll(parent)
	dir := filepath.Join(parent, "demo")
	if err := SaveDemo(dir); err != nil {
		return nil, false, err
	}
	options.Rehearse = true
	if report, err = Run(ctx, Suite{Paths: []string{dir}}, options); err != nil {
		return nil, false, err
	}
	if report.ExitCode() == result.ExitUnverified {
		return report, false, nil
	}
	shown = true
	for _, s := range report.Scenarios {
		for i := range s.Findings {
			dropFolders(&s.Findings[i])
		}
		for _, kind := range []result.Kind{result.KindDrift, result.KindExclusive} {
			found := slices.ContainsFunc(s.Findings, func(f result.Finding) bool { return f.Kind == kind && f.Severity == result.Error })
			shown = shown && (found || len(options.Providers) > 0)
		}
	}
	report.Notes = append(report.Notes, demoNotes(len(options.Providers) > 0)...)
	return report, shown, nil
}

var diffFolders = regexp.MustCompile(`(?m)^(--- a/|\+\+\+ b/).*/`)

// dropFolders names files without the temporary folder, which will be gone.
func dropFolders(f *result.Finding) {
	if f.Location != nil {
		f.Location.File = filepath.Base(f.Location.File)
	}
	if f.Advice != nil {
		f.Advice.DiffRoot = ""
		f.Advice.Diff = diffFolders.ReplaceAllString(f.Advice.Diff, "$1")
		for i, edit := range f.Advice.Edits {
			f.Advice.Edits[i].File = filepath.Base(edit.File)
		}
	}
}
