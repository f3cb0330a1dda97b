// Package archive is the folder format of a recording: the configuration, state
// and versions that go with the exchanges of package traffic. A folder may be
// untrusted, so all that is read from one is validated. docs/recordings.md
// describes the format.
package archive

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/hashicorp/go-version"

	"github.com/tfroundtrip/tfroundtrip/internal/base/files"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// ManifestFile marks a folder as a recording, whatever else it holds.
const ManifestFile = "tfroundtrip-recording.json"

// RulesFile holds a take's expect and ignore blocks. It is optional.
const RulesFile = "rules.hcl"

// These names avoid what a usual .gitignore excludes, such as *.tfstate.
const (
	takeFile  = "take.json"
	stateFile = "state.json"
	configDir = "config"
)

const (
	formatVersion = 1
	maxFileSize   = 64 << 20
)

// The commands that record.
const (
	ByRun   = "run"
	ByCheck = "check"
)

// LocalBuild stands in a take for the release of a provider that was given as a path.
const LocalBuild = "local"

// Origin says what was recorded.
type Origin struct {
	// Command is ByRun or ByCheck, and Name that of the scenario or root module.
	Command     string   `json:"command"`
	Name        string   `json:"name"`
	Description string   `json:"description,omitempty"`
	Tags        []string `json:"tags,omitempty"`
}

type manifest struct {
	Format int `json:"format"`
	Origin
	Takes []string `json:"takes"`
}

// Folder is a recording.
type Folder struct {
	Origin
	// Takes is not empty. The first is replayed when no release is asked for.
	Takes []*Take
}

// Take is one recording session: a configuration, its state and the calls about
// one set of objects. Each take can be replayed alone.
type Take struct {
	// Dir holds the take's files.
	Dir string `json:"-"`

	// Recorded is a date.
	Recorded string `json:"recorded"`
	Engine   string `json:"engine"`
	// Providers maps a source to the releases that were recorded, the default first.
	Providers map[string][]string `json:"providers"`
	// Silent lists the providers of which no call was seen.
	Silent []string `json:"silent_providers,omitempty"`
	// Caveat warns of findings that come from recording, not from the provider.
	Caveat string `json:"caveat,omitempty"`
	// Root is the root module, relative to the configuration's folder.
	Root      string                     `json:"root"`
	Workspace string                     `json:"workspace,omitempty"`
	Variables map[string]json.RawMessage `json:"variables,omitempty"`
	// Baseline is, for run, the stage of the plan before the imports.
	Baseline result.Stage `json:"baseline,omitempty"`
	// Resources limits what is planned by run, or verified by check.
	Resources []string `json:"resources,omitempty"`
	// All is check's --all.
	All     bool     `json:"all,omitempty"`
	Imports []Import `json:"imports"`
}

// Import says how one instance was imported.
type Import struct {
	Address string `json:"address"`
	Method  string `json:"method"`
	ID      string `json:"id,omitempty"`
	Guessed bool   `json:"guessed,omitempty"`
}

// IsRecording reports whether dir is marked as a recording.
func IsRecording(dir string) bool {
	return files.Exists(filepath.Join(dir, ManifestFile))
}

var (
	takeName      = regexp.MustCompile(`^take-\d{1,6}$`)
	engineRelease = regexp.MustCompile(`^(terraform|tofu)@\d[\w.+-]*$`)
	workspaceName = regexp.MustCompile(`^(\w[\w.@~+=-]*)?$`)
)

// ReadOrigin reads the manifest of the recording in dir, and no take.
func ReadOrigin(dir string) (Origin, error) {
	m, err := readManifest(dir)
	return m.Origin, err
}

func readManifest(dir string) (m manifest, err error) {
	path := filepath.Join(dir, ManifestFile)
	// A newer format may have any other shape.
	var head struct{ Format int }
	switch err := readJSON(path, &head); {
	case err != nil:
		return m, err
	case head.Format > formatVersion:
		return m, fmt.Errorf("%s: the recording has the newer format %d, and this release reads format %d: upgrade tfroundtrip",
			tfconfig.Display(path), head.Format, formatVersion)
	case head.Format < 1:
		return m, damaged(path, `it has no "format" number`)
	}
	switch err := readJSON(path, &m); {
	case err != nil:
		return m, err
	case m.Command != ByRun && m.Command != ByCheck:
		return m, damaged(path, fmt.Sprintf("%q is no command that records", m.Command))
	case len(m.Takes) == 0 || slices.ContainsFunc(m.Takes, func(name string) bool { return !takeName.MatchString(name) }):
		return m, damaged(path, `"takes" must list folders such as "take-1"`)
	}
	return m, nil
}

// Open reads the recording in dir. It refuses one that holds a symbolic link.
func Open(dir string) (*Folder, error) {
	m, err := readManifest(dir)
	if err != nil {
		return nil, err
	}
	folder := &Folder{Origin: m.Origin}
	for _, name := range m.Takes {
		take := &Take{Dir: filepath.Join(dir, name)}
		if err := filepath.WalkDir(take.Dir, refuseLinks); err != nil {
			return nil, err
		}
		path := filepath.Join(take.Dir, takeFile)
		if err := readJSON(path, take); err != nil {
			return nil, err
		}
		if problem := take.problem(m.Command); problem != "" {
			return nil, damaged(path, problem)
		}
		folder.Takes = append(folder.Takes, take)
	}
	return folder, nil
}

func refuseLinks(path string, entry fs.DirEntry, err error) error {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return damaged(path, "it is missing")
	case err != nil:
		return err
	case !entry.IsDir() && !entry.Type().IsRegular():
		return fmt.Errorf("%s is a link or a special file, which a recording may not hold", tfconfig.Display(path))
	case entry.Name() == ".terraform":
		return fmt.Errorf("%s can bring modules and providers, which a recording may not; remove it", tfconfig.Display(path))
	}
	return nil
}

func (t *Take) problem(command string) string {
	for source, releases := range t.Providers {
		if len(releases) == 0 {
			return source + " has no release"
		}
		for _, release := range releases {
			if _, err := version.NewSemver(release); err != nil && release != LocalBuild {
				return fmt.Sprintf("%q is no release of %s, and a recording cannot bring a provider", release, source)
			}
		}
	}
	switch {
	case !engineRelease.MatchString(t.Engine):
		return fmt.Sprintf("%q is no release of an engine, and a recording cannot bring one", t.Engine)
	case !filepath.IsLocal(t.Root):
		return fmt.Sprintf("the root module %q is not inside it", t.Root)
	case !workspaceName.MatchString(t.Workspace):
		return fmt.Sprintf("%q is not the name of a workspace", t.Workspace)
	case command == ByRun && t.Baseline != result.StageReplan && t.Baseline != result.StageChange:
		return fmt.Sprintf("%q is not the stage of a baseline", t.Baseline)
	}
	return ""
}

// RootDir is the take's root module.
func (t *Take) RootDir() string { return filepath.Join(t.Dir, configDir, t.Root) }

func damaged(path, how string) error {
	return fmt.Errorf("%s: the recording is damaged: %s", tfconfig.Display(path), how)
}

func readFile(path string) ([]byte, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return nil, refuseLinks(path, nil, err)
	} else if err := refuseLinks(path, fs.FileInfoToDirEntry(info), nil); err != nil {
		return nil, err
	} else if info.Size() > maxFileSize {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", tfconfig.Display(path), maxFileSize>>20)
	}
	data, err := os.ReadFile(path)
	return bytes.TrimPrefix(data, []byte("\ufeff")), err
}

func readJSON[T any](path string, into *T) error {
	data, err := readFile(path)
	if err != nil {
		return err
	}
	switch err := json.NewDecoder(bytes.NewReader(data)).Decode(into); {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("%s: the recording is cut short; copy or record it again", tfconfig.Display(path))
	case err != nil:
		return damaged(path, err.Error())
	}
	return nil
}
