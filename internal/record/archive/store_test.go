package archive_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfroundtrip/tfroundtrip/internal/record/archive"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

const oneVPC = "-- main.tf --\nresource \"aws_vpc\" \"a\" {}\n"

func stateOf(id, writer string) string {
	return fmt.Sprintf(`{"version": 4, "resources": [{"mode": "managed", "type": "aws_vpc", "name": "a",
		"instances": [{"attributes": {"id": %q, "writer": %q}}]}]}`, id, writer)
}

func TestRecordingAgain(t *testing.T) {
	type again struct{ id, releases string }
	for name, c := range map[string]struct {
		command string
		steps   []again
		// want has, for each take, its releases and the one that wrote its state.
		want []string
	}{
		"run with another release":     {archive.ByRun, []again{{"a", "5.0.0"}, {"b", "6.0.0"}}, []string{"[5.0.0] 5.0.0", "[6.0.0] 6.0.0"}},
		"run with the same releases":   {archive.ByRun, []again{{"a", "5.0.0"}, {"b", "6.0.0 5.0.0"}}, []string{"[6.0.0 5.0.0] 6.0.0"}},
		"run with fewer releases":      {archive.ByRun, []again{{"a", "5.0.0 6.0.0"}, {"b", "6.0.0"}}, []string{"[5.0.0 6.0.0] 5.0.0", "[6.0.0] 6.0.0"}},
		"check with a newer release":   {archive.ByCheck, []again{{"a", "5.0.0"}, {"a", "6.0.0"}}, []string{"[5.0.0 6.0.0] 5.0.0"}},
		"check with an older release":  {archive.ByCheck, []again{{"a", "6.0.0"}, {"a", "5.0.0"}}, []string{"[6.0.0 5.0.0] 5.0.0"}},
		"check of a replaced resource": {archive.ByCheck, []again{{"a", "5.0.0"}, {"b", "6.0.0"}}, []string{"[5.0.0] 5.0.0", "[6.0.0] 6.0.0"}},
	} {
		t.Run(name, func(t *testing.T) {
			root, dir := write(t, t.TempDir(), oneVPC), filepath.Join(t.TempDir(), "new", "folder")
			for _, step := range c.steps {
				releases := strings.Fields(step.releases)
				sample{root: root, command: c.command, releases: releases, state: stateOf(step.id, releases[0])}.save(t, dir)
			}
			folder, err := archive.Open(dir)
			must(t, err)
			var got []string
			for _, take := range folder.Takes {
				_, writer, _ := strings.Cut(files(t, take.Dir)["state.json"], `"writer": "`)
				got = append(got, fmt.Sprint(take.Providers["hashicorp/aws"], " ", writer[:5]))
			}
			if difference := cmp.Diff(c.want, got); difference != "" {
				t.Errorf("takes (-want +got):\n%s", difference)
			}
			if entries, _ := os.ReadDir(dir); len(entries) != len(c.want)+1 {
				t.Errorf("the folder holds more than its takes and manifest: %v", entries)
			}
		})
	}
}

func TestChoose(t *testing.T) {
	var folder archive.Folder
	for _, releases := range []string{"5.46.0", "6.46.0", "5.100.0 5.46.0"} {
		folder.Takes = append(folder.Takes, &archive.Take{Dir: releases, Providers: map[string][]string{"hashicorp/aws": strings.Fields(releases)}})
	}
	for name, c := range map[string]struct{ choices, want string }{
		"no choice":            {"", "5.46.0"},
		"recorded":             {"6.46.0", "6.46.0"},
		"between two":          {"6.0.0", "5.100.0 5.46.0"},
		"below all":            {"4.0.0", "5.46.0"},
		"latest":               {"latest", "6.46.0"},
		"a local build":        {"./build", "6.46.0"},
		"an upgrade":           {"5.46.0 5.100.0", "5.100.0 5.46.0"},
		"an upgrade, by start": {"6.46.0 5.46.0", "6.46.0"},
	} {
		t.Run(name, func(t *testing.T) {
			var wanted []archive.Release
			for choice := range strings.FieldsSeq(c.choices) {
				wanted = append(wanted, archive.Release{Source: "hashicorp/aws", Choice: choice})
			}
			if got := folder.Choose(wanted).Dir; got != c.want {
				t.Errorf("chose the take of %s, want that of %s", got, c.want)
			}
		})
	}
}

func TestCheckTarget(t *testing.T) {
	root, top := write(t, t.TempDir(), oneVPC), write(t, t.TempDir(), "-- full/notes.txt --\n-- file --\n-- other/main.tf --\nresource \"aws_vpc\" \"b\" {}")
	sample{root: root, command: archive.ByRun, releases: []string{"5.0.0"}}.save(t, filepath.Join(top, "recorded"))
	before := files(t, top)
	for name, c := range map[string]struct{ dir, command, name, root, want string }{
		"new":             {"a/b", archive.ByRun, "app", root, ""},
		"the same":        {"recorded", archive.ByRun, "app", root, ""},
		"not empty":       {"full", archive.ByRun, "app", root, "neither empty nor a recording"},
		"a file":          {"file", archive.ByRun, "app", root, "cannot record into"},
		"another name":    {"recorded", archive.ByRun, "db", root, `is a recording of run "app"`},
		"another command": {"recorded", archive.ByCheck, "app", root, `not of check "app"`},
		"other resources": {"recorded", archive.ByRun, "app", filepath.Join(top, "other"), "other resources"},
	} {
		t.Run(name, func(t *testing.T) {
			config, err := tfconfig.Load(c.root, false)
			must(t, err)
			err = archive.CheckTarget(filepath.Join(top, c.dir), archive.Origin{Command: c.command, Name: c.name}, config)
			if c.want == "" {
				must(t, err)
			} else {
				wantError(t, err, c.want)
			}
		})
	}
	if difference := cmp.Diff(before, files(t, top)); difference != "" {
		t.Errorf("checking changed files:\n%s", difference)
	}
}
