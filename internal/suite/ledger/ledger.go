// Package ledger keeps a private record of each run that creates something,
// from before its apply until all is destroyed, so that a later process can
// finish the job.
package ledger

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/workspace"
)

// FormatVersion is that of the records that this release writes.
const FormatVersion = 1

const (
	recordFile = "record.json"
	lockFile   = "lock"
	keepFile   = "kept"
	// abandonedAfter keeps Claim from taking a folder whose lock is about to be taken.
	abandonedAfter = time.Minute
)

// Record says how to destroy what is in the state beside it.
type Record struct {
	Format   int       `json:"format"`
	Scenario string    `json:"scenario"`
	Started  time.Time `json:"started"`
	// Dir is the user's folder, whose copy is beside the record.
	Dir string `json:"dir"`
	// Engine is the engine's path, and EngineRelease serves if that is gone.
	Engine        string `json:"engine"`
	EngineRelease string `json:"engine_release"`
	// Providers are values for --provider, by source.
	Providers map[string]string `json:"providers"`
	// Source is the value for --source.
	Source string `json:"source"`
	Suffix string `json:"suffix"`
	// ScenarioVariables names the variables whose values came from the scenario.
	ScenarioVariables []string `json:"scenario_variables,omitempty"`
	// Services is set when the scenario ran behind a fence.
	Services bool `json:"services,omitempty"`
	// Throwaway is set when the run started all its services and could reach
	// nothing else, so that its objects ended with them.
	Throwaway bool     `json:"throwaway,omitempty"`
	Identity  Identity `json:"identity"`
}

// Dir gives the ledger's folder: the chosen one, or else the default. That is outside the
// cache, which people delete freely.
func Dir(chosen string) (string, error) {
	if dir := cmp.Or(chosen, os.Getenv("TFROUNDTRIP_STATE_DIR")); dir != "" {
		return dir, nil
	}
	if dir := os.Getenv("XDG_STATE_HOME"); dir != "" {
		return filepath.Join(dir, "tfroundtrip"), nil
	}
	if runtime.GOOS != "linux" {
		dir, err := os.UserConfigDir()
		return filepath.Join(dir, "tfroundtrip"), err
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "state", "tfroundtrip"), err
}

// Entry is the private folder of one run. Its lock is held until Release or Remove.
type Entry struct {
	Dir  string
	lock *flock.Flock
}

// Begin makes and locks a new entry in the ledger at Dir(chosen).
func Begin(chosen string) (*Entry, error) {
	dir, err := Dir(chosen)
	if err != nil {
		return nil, err
	}
	runs, err := filepath.Abs(filepath.Join(dir, "runs"))
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(runs, 0o700); err != nil {
		return nil, fmt.Errorf("making the folder for clean-up records (set TFROUNDTRIP_STATE_DIR to move it): %w", err)
	}
	if runs, err = filepath.EvalSymlinks(runs); err != nil {
		return nil, err
	}
	path, err := os.MkdirTemp(runs, workspace.WorkFolderPrefix)
	if err != nil {
		return nil, err
	}
	e := &Entry{Dir: path, lock: flock.New(filepath.Join(path, lockFile))}
	return e, e.lock.Lock()
}

// Write stores the record. Nothing may be created before it has returned.
func (e *Entry) Write(record Record) error {
	record.Format = FormatVersion
	data, err := json.MarshalIndent(record, "", "  ")
	if err != nil {
		return err
	}
	return atomic.WriteFile(filepath.Join(e.Dir, recordFile), bytes.NewReader(data))
}

// ErrNoRecord says that a run never got to create anything, or has destroyed it all.
var ErrNoRecord = errors.New("the run has no record")

// Read loads the record.
func (e *Entry) Read() (Record, error) {
	var record Record
	path := filepath.Join(e.Dir, recordFile)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return record, ErrNoRecord
	} else if err != nil {
		return record, err
	}
	var head struct{ Format int }
	switch err := json.Unmarshal(data, &head); {
	case err != nil || head.Format < 1:
		return record, fmt.Errorf("%s is not a clean-up record", path)
	case head.Format > FormatVersion:
		return record, fmt.Errorf("%s has format %d, and this release reads up to %d; use a newer tfroundtrip", path, head.Format, FormatVersion)
	}
	if err := json.Unmarshal(data, &record); err != nil {
		return record, fmt.Errorf("%s: %w", path, err)
	}
	return record, nil
}

// Release lets go of the entry, and keeps it.
func (e *Entry) Release() error { return e.lock.Close() }

// Keep removes the record and keeps the folder, for a person to look into.
// Claim passes it by from then on.
func (e *Entry) Keep() error {
	return errors.Join(os.WriteFile(filepath.Join(e.Dir, keepFile), nil, 0o600), e.settle())
}

func (e *Entry) settle() error {
	err := os.Remove(filepath.Join(e.Dir, recordFile))
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return errors.Join(err, e.Release())
}

// Remove deletes the entry.
func (e *Entry) Remove() error {
	return errors.Join(e.settle(), os.RemoveAll(e.Dir))
}

// Claim locks the entries of runs that have ended, and counts those still alive.
func Claim(dir string) (ended []*Entry, alive int, err error) {
	runs, err := filepath.Abs(filepath.Join(dir, "runs"))
	if err == nil {
		runs, err = filepath.EvalSymlinks(runs)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, 0, nil
	} else if err != nil {
		return nil, 0, err
	}
	names, err := fs.Glob(os.DirFS(runs), workspace.WorkFolderPrefix+"*")
	for _, name := range names {
		e := &Entry{Dir: filepath.Join(runs, name), lock: flock.New(filepath.Join(runs, name, lockFile))}
		info, statErr := os.Stat(e.Dir)
		if _, notKept := os.Stat(filepath.Join(e.Dir, keepFile)); statErr != nil || notKept == nil {
			continue
		}
		contents, _ := os.ReadDir(e.Dir) // If it cannot be read, it cannot be locked either.
		if len(contents) <= 1 && time.Since(info.ModTime()) < abandonedAfter {
			continue
		}
		switch locked, lockErr := e.lock.TryLock(); {
		case lockErr != nil:
			err = errors.Join(err, lockErr)
		case locked:
			ended = append(ended, e)
		default:
			alive++
		}
	}
	return ended, alive, err
}
