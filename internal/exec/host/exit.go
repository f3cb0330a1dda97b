package host

import (
	"strings"
	"syscall"

	"github.com/tfroundtrip/tfroundtrip/internal/base/crash"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// endOfStderrBytes bounds the output that is kept when a provider dies with no stack.
const endOfStderrBytes = 4 << 10

// goExitStatus is the status with which Go's runtime ends a program after a panic.
const goExitStatus = 2

// dump returns what Go's runtime printed as it ended the process, if it did. A
// stack in the output of a process that ended otherwise was only logged.
func (p *process) dump() string {
	// With GOTRACEBACK=crash the runtime aborts.
	if p.child.cmd.ProcessState.ExitCode() != goExitStatus && p.signal() != syscall.SIGABRT {
		return ""
	}
	return lastDump(p.child.stderr.String())
}

// defaultTraceback undoes GOTRACEBACK=all: of a panic it keeps only the goroutine
// that panicked. For a fatal error Go always prints them all.
func defaultTraceback(dump string) string {
	if headers := goroutineHeader.FindAllStringIndex(dump, 2); len(headers) == 2 && strings.HasPrefix(dump, "panic: ") {
		return dump[:headers[1][0]]
	}
	return dump
}

// signal returns the signal that ended the process, or 0.
func (p *process) signal() syscall.Signal {
	if status, ok := p.child.cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return status.Signal()
	}
	return 0
}

// describeExit describes the end of a process that died by itself.
func (p *process) describeExit() result.Crash {
	report := result.Crash{Cause: result.CauseExit, Message: p.child.cmd.ProcessState.String(), Stack: p.endOfStderr()}
	if parsed, ok := crash.Parse(defaultTraceback(p.dump())); ok {
		report = parsed
		if method, known := protocol.MethodNamed(parsed.Call); known {
			report.Call = method
		}
	} else if p.signal() != 0 {
		report.Cause = result.CauseKilled
		if p.signal() == syscall.SIGKILL && p.child.oom.Killed() {
			report.Cause, report.Message = result.CauseOutOfMemory, "killed by the kernel for lack of memory"
		}
	}
	report.Provider, report.Version = p.pool.provider.Name, p.pool.provider.Version
	return report
}

// endOfStderr is the end of standard error, without go-plugin's own log lines.
func (p *process) endOfStderr() string {
	var words strings.Builder
	for line := range strings.Lines(p.child.stderr.String() + p.child.relayed.String()) {
		if !strings.HasPrefix(line, `{"@level":"debug"`) && !strings.HasPrefix(line, `{"@level":"trace"`) {
			words.WriteString(line)
		}
	}
	text := words.String()
	if len(text) > endOfStderrBytes {
		// A whole line or none: part of a secret could not be scrubbed.
		_, text, _ = strings.Cut(text[len(text)-endOfStderrBytes:], "\n")
	}
	return strings.TrimSpace(text)
}
