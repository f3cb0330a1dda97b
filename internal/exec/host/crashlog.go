package host

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/tfroundtrip/tfroundtrip/internal/base/crash"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// Crash stands for all deaths of a provider at the same site.
type Crash struct {
	// ID is what ParseMarker finds in the engine's errors. It never changes for a site.
	ID int
	// Report names no resources, and is not scrubbed of secrets.
	Report result.Crash
	// Calls were in flight. Those that succeeded when repeated are left out.
	Calls []crash.Call
}

// CrashError is the error of Start when a provider dies before it can be served.
type CrashError struct{ Crash Crash }

func (e *CrashError) Error() string {
	return fmt.Sprintf("it died as it started (%s)", e.Crash.Report.Cause)
}

// site identifies a crash. The message counts only where there is no frame, as
// it often holds values.
type site struct {
	provider, function, file, message string
	line                              int
	cause                             result.CrashCause
}

func siteOf(report result.Crash) site {
	p := site{provider: report.Provider, function: report.Function, file: report.File, line: report.Line, cause: report.Cause}
	if report.Function == "" {
		p.message = report.Message
	}
	return p
}

type crashLog struct {
	mu sync.Mutex
	// reports has the first report of each site; an ID is its index plus 1.
	reports []result.Crash
	untaken []Crash
}

// record adds a death to the crash at its site, and returns that crash's ID.
func (l *crashLog) record(report result.Crash) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	i := slices.IndexFunc(l.reports, func(r result.Crash) bool { return siteOf(r) == siteOf(report) })
	if i < 0 {
		i, l.reports = len(l.reports), append(l.reports, report)
	}
	l.entry(i+1, report)
	return i + 1
}

func (l *crashLog) addCall(id int, call crash.Call) {
	l.mu.Lock()
	defer l.mu.Unlock()
	entry := l.entry(id, l.reports[id-1])
	entry.Calls = append(entry.Calls, call)
	if call.Role == crash.Culprit {
		entry.Report.Call = cmp.Or(entry.Report.Call, call.Method)
	}
}

// entry finds or adds a crash in untaken. The caller holds mu.
func (l *crashLog) entry(id int, report result.Crash) *Crash {
	i := slices.IndexFunc(l.untaken, func(c Crash) bool { return c.ID == id })
	if i < 0 {
		i, l.untaken = len(l.untaken), append(l.untaken, Crash{ID: id, Report: report})
	}
	return &l.untaken[i]
}

// takeOne takes a crash that is reported through an error, and not by TakeCrashes.
func (l *crashLog) takeOne(id int) Crash {
	l.mu.Lock()
	defer l.mu.Unlock()
	taken := *l.entry(id, l.reports[id-1])
	l.untaken = slices.DeleteFunc(l.untaken, func(c Crash) bool { return c.ID == id })
	return taken
}

func (l *crashLog) take() []Crash {
	l.mu.Lock()
	defer l.mu.Unlock()
	taken := l.untaken
	l.untaken = nil
	return taken
}
