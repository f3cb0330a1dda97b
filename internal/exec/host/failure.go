package host

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"time"

	"github.com/tfroundtrip/tfroundtrip/internal/base/crash"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
)

// marker ties a diagnostic to a crash. It has no spaces, so that the engine cannot
// wrap it. Its last number differs for each call, since Terraform merges
// identical diagnostics.
var marker = regexp.MustCompile(`tfroundtrip-crash-(\d{1,9})-(culprit|candidate|bystander)-\d+`)

// ParseMarker finds the crash behind an engine's diagnostic. The marker is in
// the summary and in the detail.
func ParseMarker(diagnostic string) (crashID int, role crash.Role, ok bool) {
	m := marker.FindStringSubmatch(diagnostic)
	if m == nil {
		return 0, "", false
	}
	crashID, _ = strconv.Atoi(m[1])
	return crashID, crash.Role(m[2]), true
}

// failure is the host's own answer to a call, which the engine shows as a
// diagnostic. It quotes no request and no output of the provider.
type failure struct {
	summary, detail string
	// crashID is 0 when no crash is behind the failure.
	crashID int
	role    crash.Role
}

var errKilled = &failure{summary: "Provider stopped", detail: "tfroundtrip stopped the provider before it answered."}

func changeRefused(r protocol.Request) *failure {
	return &failure{summary: "Change refused", detail: fmt.Sprintf("This tfroundtrip command only reads, so %s was not sent to the provider.", r)}
}

// callGivenUp reads like any other time-out, for which the provider is not blamed.
func callGivenUp(r protocol.Request, limit time.Duration) *failure {
	return &failure{summary: "No answer", detail: fmt.Sprintf("%s was given up after %s: %v.", r, limit, context.DeadlineExceeded)}
}

func (f *failure) Error() string { return f.summary + ": " + f.detail }

// render gives the diagnostic, with a marker if a crash is behind it.
func (f *failure) render(serial int64) protocol.Diagnostic {
	var mark string
	if f.crashID != 0 {
		mark = fmt.Sprintf(" [tfroundtrip-crash-%d-%s-%d]", f.crashID, f.role, serial)
	}
	return protocol.Diagnostic{Summary: f.summary + mark, Detail: f.detail + mark}
}

func (p *pool) crashFailure(id int, role crash.Role, detail string) *failure {
	return &failure{summary: "Provider " + p.provider.Name + " crashed", detail: detail, crashID: id, role: role}
}

// setUpFailure is the answer to a call for which no process could be started
// and configured. That is never the fault of the call.
func (p *pool) setUpFailure(err error) *failure {
	failed, ok := errors.AsType[*failure](err)
	switch {
	case !ok:
		return &failure{summary: "Provider not configured", detail: "A new provider process refused its configuration: " + err.Error()}
	case failed.crashID == 0:
		return failed
	default:
		return p.crashFailure(failed.crashID, crash.Bystander, "The provider died before it got this call.")
	}
}
