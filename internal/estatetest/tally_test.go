//go:build slow

package estatetest

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv/estate"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// outcome is something that is counted. The outcomes of discover are counted too, for each resource.
type outcome string

const (
	harmful        outcome = "harmful estates"
	harmless       outcome = "harmless estates"
	harmlessFailed outcome = "harmless estates that failed"
	readDenied     outcome = "estates with a denied read"
	edited         outcome = "estates that --fix edited"
	existing       outcome = "objects for discover to find"

	wrongPass   outcome = "WRONG PASS"
	madeWorse   outcome = "MADE WORSE"
	wrongMatch  outcome = "WRONG MATCH"
	falseAbsent outcome = "FALSE ABSENT"
	sentWrite   outcome = "SENT A WRITE"
	applyFailed outcome = "TERRAFORM FAILED"
)

// tally counts the outcomes of all the batches.
type tally struct {
	mu    sync.Mutex
	count map[outcome]int
}

func (s *tally) add(what outcome) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.count == nil {
		s.count = map[outcome]int{}
	}
	s.count[what]++
}

func (s *tally) String() string {
	var text strings.Builder
	for _, what := range slices.Sorted(maps.Keys(s.count)) {
		fmt.Fprintf(&text, "%5d %s\n", s.count[what], what)
	}
	return text.String()
}

// judgement compares the program with plain Terraform on one estate.
type judgement struct {
	*trial
	t     *testing.T
	sum   *tally
	notes []string
	// wrong fails the test, and odd only shows the program's output.
	wrong, odd bool
}

func (s *tally) judge(t *testing.T, tr *trial) {
	if tr.setupErr != nil {
		t.Errorf("%s could not be set up: %v", tr, tr.setupErr)
		return
	}
	j := &judgement{trial: tr, t: t, sum: s}
	if len(tr.writes) > 0 {
		j.fault(sentWrite, "%v", tr.writes)
	}
	if len(tr.denied) > 0 {
		j.note(readDenied, "%v", tr.denied)
	}
	if tr.err != nil {
		j.fault(applyFailed, "%v", tr.err)
	} else if tr.applied {
		j.verdict()
	}
	if tr.edited() {
		j.edits()
	}
	if tr.Command == estate.Discover {
		j.matches()
	}

	text := fmt.Sprintf("%s: exit status %d\nTerraform's plan: %s\n%s",
		tr, tr.exit, tr.planned[estate.Dev], strings.Join(j.notes, "\n"))
	if *keepFlag != "" {
		writeFile(t, filepath.Join(tr.dir, "outcome.txt"), text+"\n\n"+tr.output)
		writeFile(t, filepath.Join(tr.dir, "setup", "main.tf"), tr.Provider+"\n"+tr.Setup)
	}
	if j.wrong {
		t.Errorf("%s\n\n%s", text, tr.output)
	} else if j.odd {
		t.Logf("%s\n\n%s", text, tr.output)
	}
}

func (j *judgement) note(what outcome, format string, args ...any) {
	j.sum.add(what)
	j.notes = append(j.notes, string(what)+": "+fmt.Sprintf(format, args...))
}

func (j *judgement) fault(what outcome, format string, args ...any) {
	j.note(what, format, args...)
	j.wrong = true
}

// verdict holds the exit status to what the apply did.
func (j *judgement) verdict() {
	if harms := harm(j.planned[estate.Dev], j.next); len(harms) > 0 {
		j.note(harmful, "%s", strings.Join(harms, "; "))
		if j.exit == result.ExitClean {
			j.fault(wrongPass, "the apply harmed an import")
		}
		return
	}
	// Where a read was denied, the user's own plan may fail too. Discover may have found nothing to import.
	if len(j.denied) > 0 || j.Command == estate.Discover {
		return
	}
	j.note(harmless, "each import is as it was, and the next plan leaves it alone")
	if j.exit != result.ExitClean {
		j.note(harmlessFailed, "the exit status should be 0")
		j.odd = true
	}
}

// edits holds each environment's plan to what it was before --fix.
func (j *judgement) edits() {
	j.note(edited, "it has %d environments", len(j.Workspaces))
	for _, env := range slices.Sorted(maps.Keys(j.Workspaces)) {
		if j.planned[env] == nil {
			continue // The failure of its plan is a fault already.
		}
		if worse := worsened(j.unedited[env], j.planned[env]); len(worse) > 0 {
			j.fault(madeWorse, "in %s, %s", env, strings.Join(worse, "; "))
		}
	}
}

// matches holds what discover said, and what its import blocks read, to what the setup made.
func (j *judgement) matches() {
	for range j.Objects {
		j.sum.add(existing)
	}
	for _, scenario := range j.report.Scenarios {
		for _, row := range scenario.Discovered {
			maker, exists := j.Objects[row.Address]
			j.note(outcome(row.Outcome), "%s (exists: %t) %s %s", row.Address, exists, row.ID, row.Reason)
			if row.Outcome == result.Absent && exists {
				j.fault(falseAbsent, "%s is %v", row.Address, j.made.attributes(j.t, maker)["id"])
			}
			change := j.planned[estate.Dev][row.Address]
			if row.Outcome == result.Found && j.err == nil && (change == nil || change.Importing == nil) {
				j.fault(wrongMatch, "%s is called found, but Terraform does not import it", row.Address)
			}
		}
	}
	for address, change := range j.planned[estate.Dev] {
		if change.Importing == nil {
			continue
		}
		imported := asObject(change.Before)
		if maker, exists := j.Objects[address]; !exists {
			j.fault(wrongMatch, "%s has no object, and imports %v", address, imported["id"])
		} else if made := j.made.attributes(j.t, maker); !sameObject(imported, made) {
			j.fault(wrongMatch, "%s is %v, and imports %v", address, made["id"], imported["id"])
		}
	}
}
