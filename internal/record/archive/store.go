package archive

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/base/files"
	"github.com/tfroundtrip/tfroundtrip/internal/base/jsonvalue"
	"github.com/tfroundtrip/tfroundtrip/internal/record/traffic"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/setting"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// CheckTarget refuses a folder into which a configuration cannot be recorded.
// It must be new, empty, or a recording of the same thing. It leaves no trace.
func CheckTarget(dir string, origin Origin, config *tfconfig.Config) error {
	folder, err := existing(dir, origin)
	if err != nil {
		return err
	}
	if len(folder.Takes) > 0 {
		configs, err := folder.Takes[0].Validate()
		if err == nil && !shareBlocks(configs[0].Root, config.Root) {
			return fmt.Errorf("%s is a recording of other resources; record into a new folder", tfconfig.Display(dir))
		}
	}
	if err := files.CheckWritable(dir); err != nil {
		return fmt.Errorf("cannot record into %s: %w", tfconfig.Display(dir), err)
	}
	return nil
}

func shareBlocks(a, b *tfconfig.Module) bool {
	return lo.Some(lo.Keys(a.Resources), lo.Keys(b.Resources)) || lo.Some(lo.Keys(a.Calls), lo.Keys(b.Calls))
}

// existing opens the recording in dir. For a new or empty folder it returns one with no takes.
func existing(dir string, origin Origin) (*Folder, error) {
	if !IsRecording(dir) {
		entries, err := os.ReadDir(dir)
		switch {
		case err != nil && !errors.Is(err, fs.ErrNotExist):
			return nil, fmt.Errorf("cannot record into %s: %w", tfconfig.Display(dir), errors.Unwrap(err))
		case slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name()[0] != '.' }):
			return nil, fmt.Errorf("%s is neither empty nor a recording; record into a new folder", tfconfig.Display(dir))
		}
		return &Folder{Origin: origin}, nil
	}
	folder, err := Open(dir)
	if err == nil && (folder.Command != origin.Command || folder.Name != origin.Name) {
		err = fmt.Errorf("%s is a recording of %s %q, not of %s %q; record into a new folder",
			tfconfig.Display(dir), folder.Command, folder.Name, origin.Command, origin.Name)
	}
	return folder, err
}

// Saved says what a recording holds after Save.
type Saved struct {
	traffic.Summary
	// Take is the new or the extended take, and Others counts the rest.
	Take   *Take
	Others int
	// Files lists the files that were copied besides the configuration.
	Files []string
}

// Save scrubs a draft and adds it to the recording in dir. It extends a take of
// the same objects, or else replaces one whose releases it has all.
func Save(dir string, draft Draft, recorder *traffic.Recorder, redaction traffic.Redaction) (saved Saved, err error) {
	folder, err := existing(dir, draft.Origin)
	if err != nil {
		return saved, err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return saved, err
	}
	staging, err := os.MkdirTemp(dir, files.TempPrefix)
	if err != nil {
		return saved, err
	}
	defer os.RemoveAll(staging)
	fresh := filepath.Join(staging, "new")
	redaction.Secrets, redaction.Servers = draft.withoutIDs(redaction.Secrets), draft.Config.servers
	for _, b := range draft.Config.blocks {
		redaction.Blocks = append(redaction.Blocks, b.ProviderBlock)
	}
	for _, im := range draft.Take.Imports {
		redaction.ImportIDs = append(redaction.ImportIDs, im.ID)
	}
	if saved.Summary, err = recorder.Save(fresh, redaction); err != nil {
		return saved, err
	}
	take, err := draft.write(fresh, saved.Summary)
	if err != nil {
		return saved, err
	}

	place := slices.IndexFunc(folder.Takes, func(old *Take) bool { return draft.Command == ByCheck && sameObjects(old, take) })
	if place >= 0 {
		if saved.Summary, err = extend(take, folder.Takes[place], recorder, redaction); err != nil {
			return saved, err
		}
	} else {
		place = slices.IndexFunc(folder.Takes, take.covers)
	}
	if err := errors.Join(writeJSON(filepath.Join(fresh, takeFile), take), os.Chmod(filepath.Join(fresh, traffic.FileName), 0o644)); err != nil {
		return saved, err
	}
	if len(folder.Takes) == 0 {
		folder.Description = saved.Replace(folder.Description)
	}
	if err := folder.put(dir, take, place, filepath.Join(staging, "old")); err != nil {
		return saved, err
	}
	saved.Take, saved.Others = take, len(folder.Takes)-1
	for _, name := range slices.Sorted(maps.Keys(draft.Config.files)) {
		if !setting.IsConfigFile(name) {
			saved.Files = append(saved.Files, saved.Replace(name))
		}
	}
	return saved, nil
}

// put moves a take into the folder, in the place of another unless that is -1.
func (f *Folder) put(dir string, take *Take, place int, aside string) error {
	var target string
	if place >= 0 {
		target, f.Takes[place] = f.Takes[place].Dir, take
		if err := os.Rename(target, aside); err != nil {
			return err
		}
	} else {
		for n := 1; target == "" || files.Exists(target); n++ {
			target = filepath.Join(dir, fmt.Sprintf("take-%d", n))
		}
		f.Takes = append(f.Takes, take)
	}
	if err := os.Rename(take.Dir, target); err != nil {
		if place >= 0 {
			err = errors.Join(err, os.Rename(aside, target))
		}
		return err
	}
	take.Dir = target
	m := manifest{Format: formatVersion, Origin: f.Origin}
	m.Takes = lo.Map(f.Takes, func(t *Take, _ int) string { return filepath.Base(t.Dir) })
	return writeJSON(filepath.Join(dir, ManifestFile), m)
}

// SetCaveat stores how the take's first replay differed from the live run.
func (t *Take) SetCaveat(text string) error {
	t.Caveat = text
	return writeJSON(filepath.Join(t.Dir, takeFile), t)
}

func writeJSON[T any](path string, value T) error {
	data, err := jsonvalue.Marshal(value, "  ")
	if err != nil {
		return err
	}
	return files.Replace(path, data)
}

// covers reports whether t was recorded with every release that old was.
func (t *Take) covers(old *Take) bool {
	for source, releases := range old.Providers {
		if !lo.Every(t.Providers[source], releases) {
			return false
		}
	}
	return true
}

// sameObjects reports whether two takes are of the same objects. Their placeholders
// must be equal too, since extend may keep the state of either.
func sameObjects(a, b *Take) bool {
	first, second := a.objects(), b.objects()
	return first != nil && slices.Equal(first, second) && slices.Equal(a.Imports, b.Imports) && a.Workspace == b.Workspace
}

func (t *Take) objects() []string {
	state, err := t.State(nil)
	if err != nil {
		return nil
	}
	text, _ := json.Marshal(state) // It has just been decoded.
	objects := append([]string{}, traffic.Placeholders(string(text))...)
	for _, object := range state.Objects() {
		objects = append(objects, object.Address(), object.ID())
	}
	return objects
}

// extend gives a new take the exchanges and releases of an old one. The state
// is that of the oldest release, which the others can read.
func extend(take, old *Take, recorder *traffic.Recorder, redaction traffic.Redaction) (traffic.Summary, error) {
	kept, newer := []string{traffic.FileName}, false
	for source, releases := range take.Providers {
		before := old.Providers[source]
		newer = newer || len(before) > 0 && compareReleases(releases[0], slices.MinFunc(before, compareReleases)) > 0
		take.Providers[source] = slices.Concat(before, lo.Without(releases, before...))
	}
	if newer {
		kept = append(kept, stateFile)
	}
	for _, name := range kept {
		data, err := readFile(filepath.Join(old.Dir, name))
		if err != nil {
			return traffic.Summary{}, err
		}
		if err := os.WriteFile(filepath.Join(take.Dir, name), data, 0o644); err != nil {
			return traffic.Summary{}, err
		}
	}
	return recorder.Save(take.Dir, redaction)
}
