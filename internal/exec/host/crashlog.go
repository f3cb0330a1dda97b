package host

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tfroundtrip/tfroundtrip/result"
)

// Crash stands for all deaths of a provider at the same place.
type Crash struct {
	// ID is the one in markers. The same place keeps its ID for the host's life.
	ID int
	// Report names no resources, and is not scrubbed of secrets.
	Report result.Crash
	// Calls leaves out those that were repeated and so cleared.
	Calls []Call
}

// Call is a provider call that was caught in a crash.
type Call struct {
	// Method is the name in protocol 6, whichever protocol was spoken.
	Method   string
	TypeName string
	// ImportID is set for an import by ID, whose errors carry no address. It
	// may be a secret.
	ImportID string
	// ObjectID is the "id" in the state that the call acts on, if it has one. The
	// errors of a destroy carry no address. It may be a secret.
	ObjectID string
	Role     Role
}

// CrashError is the error of Start when a provider dies before it can be served.
type CrashError struct{ Crash Crash }

func (e *CrashError) Error() string {
	return fmt.Sprintf("it died as it started (%s)", e.Crash.Report.Cause)
}

// place identifies a crash. The message counts only where there is no frame, as
// it often holds values.
type place struct {
	provider, function, file, message string
	line                              int
	cause                             result.CrashCause
}

func placeOf(report result.Crash) place {
	p := place{provider: report.Provider, function: report.Function, file: report.File, line: report.Line, cause: report.Cause}
	if report.Function == "" {
		p.message = report.Message
	}
	return p
}

type crashLog struct {
	serial atomic.Int64

	mu sync.Mutex
	// reports has the first report of each place; an ID is its index plus 1.
	reports []result.Crash
	untaken []Crash
}

// record adds a death to the crash at its place, and returns that crash's ID.
func (l *crashLog) record(report result.Crash) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	i := slices.IndexFunc(l.reports, func(r result.Crash) bool { return placeOf(r) == placeOf(report) })
	if i < 0 {
		i, l.reports = len(l.reports), append(l.reports, report)
	}
	l.entry(i+1, report)
	return i + 1
}

func (l *crashLog) addCall(id int, call Call) {
	l.mu.Lock()
	defer l.mu.Unlock()
	crash := l.entry(id, l.reports[id-1])
	crash.Calls = append(crash.Calls, call)
	if call.Role == Culprit {
		crash.Report.Call = cmp.Or(crash.Report.Call, call.Method)
	}
}

// entry finds or adds an untaken crash. It needs mu.
func (l *crashLog) entry(id int, report result.Crash) *Crash {
	i := slices.IndexFunc(l.untaken, func(c Crash) bool { return c.ID == id })
	if i < 0 {
		i, l.untaken = len(l.untaken), append(l.untaken, Crash{ID: id, Report: report})
	}
	return &l.untaken[i]
}

func (l *crashLog) get(id int) Crash {
	l.mu.Lock()
	defer l.mu.Unlock()
	return *l.entry(id, l.reports[id-1])
}

func (l *crashLog) take() []Crash {
	l.mu.Lock()
	defer l.mu.Unlock()
	taken := l.untaken
	l.untaken = nil
	return taken
}

func (l *crashLog) nextSerial() int64 { return l.serial.Add(1) }
