package audit

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
)

// Journal keeps the outcomes of an audit, a line each. A search asks for the same
// variants when it gets the same outcomes, so a stopped audit resumes by reading them.
type Journal struct {
	mu       sync.Mutex
	file     *os.File
	outcomes map[string]Outcome
}

type entry struct {
	Key     string  `json:"key"`
	Outcome Outcome `json:"outcome"`
}

// OpenJournal opens or begins a journal in dir. name tells apart the builds of a provider.
func OpenJournal(dir, name string) (*Journal, error) {
	// The format's version is in the file's name, so that no release misreads another's.
	file, err := os.OpenFile(filepath.Join(dir, name+".v1.jsonl"), os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(file)
	if err == nil {
		// This ends a line that a killed audit left open.
		_, err = file.WriteString("\n")
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	j := &Journal{file: file, outcomes: map[string]Outcome{}}
	for line := range bytes.Lines(data) {
		if e := (entry{}); json.Unmarshal(line, &e) == nil {
			j.outcomes[e.Key] = e.Outcome
		}
	}
	return j, nil
}

// Len is the number of outcomes that the journal had when it was opened.
func (j *Journal) Len() int { return len(j.outcomes) }

// Close closes the file.
func (j *Journal) Close() error { return j.file.Close() }

func (j *Journal) recall(v *Variant) (found bool) {
	if j != nil {
		v.Outcome, found = j.outcomes[v.key]
	}
	return found
}

func (j *Journal) remember(variants []*Variant) error {
	if j == nil {
		return nil
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, v := range variants {
		if err := json.NewEncoder(j.file).Encode(entry{v.key, v.Outcome}); err != nil {
			return fmt.Errorf("keeping the audit's progress: %w", err)
		}
	}
	return nil
}
