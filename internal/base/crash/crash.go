// Package crash finds the crashes of providers and engines in their output, and
// turns them into findings. It reads a process's standard error as well as logs
// that have been coloured, prefixed, interleaved or pasted.
package crash

import (
	"cmp"
	"fmt"
	"math"
	"path"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/result"
)

// Parse reads the first Go panic or fatal error in the standard error of one
// process. It sets Message, Cause, Stack, Call, Function, File and Line, and
// scrubs nothing.
func Parse(stderr string) (result.Crash, bool) {
	s := newScanner("", math.MaxInt)
	_ = s.read(strings.NewReader(stderr)) // Reading a string cannot fail.
	for _, group := range s.groups.list {
		if c := group.crash; c.Stack != "" {
			c.Provider, c.Version, c.Seen = "", "", nil
			return c, true
		}
	}
	if len(s.mentions) == 0 {
		return result.Crash{}, false
	}
	c := s.mentions[0]
	c.Seen = nil
	return c, true
}

// Finding describes a crash for a report. The stage and the resource may be empty.
func Finding(c result.Crash, stage result.Stage, resource string) result.Finding {
	return result.Finding{
		Kind:     result.KindCrash,
		Severity: result.Error,
		Stage:    stage,
		Resource: resource,
		Summary:  summary(c),
		Help:     help(c, resource),
		Crash:    &c,
	}
}

func summary(c result.Crash) string {
	who := "a provider"
	switch {
	case isEngine(c):
		who = strings.TrimSpace(cmp.Or(c.Provider, "the engine") + " " + c.Version)
	case c.Provider != "":
		who = strings.TrimSpace("provider " + c.Provider + " " + c.Version)
	case c.Call == "" && c.Cause == result.CausePanic, c.Cause == "" && len(c.Bystanders)+len(c.Candidates) == 0:
		who = "a process"
	}
	text := who + " " + cmp.Or(map[result.CrashCause]string{
		result.CausePanic:       "panicked",
		result.CauseEngine:      "itself crashed",
		result.CauseExit:        "exited",
		result.CauseKilled:      "was killed",
		result.CauseOutOfMemory: "ran out of memory",
	}[c.Cause], "crashed")
	if c.Function != "" {
		text += fmt.Sprintf(" in %s (%s:%d)", c.Function, path.Base(c.File), c.Line)
	}
	if c.Call != "" {
		text += " during " + c.Call
	}
	if message, _, _ := strings.Cut(c.Message, "\n"); message != "" {
		text += ": " + message
	}
	return text
}

func isEngine(c result.Crash) bool {
	return c.Cause == result.CauseEngine || c.Provider == terraform || c.Provider == tofu
}

const captureAdvice = "To capture the stack, run the command again with TF_LOG=debug and TF_LOG_PATH=crash.log, then run: tfroundtrip triage crash.log"

func help(c result.Crash, resource string) string {
	var text string
	switch {
	case c.Cause == result.CauseOutOfMemory:
		text = "Give the machine more memory, or run less in parallel. If it happens again with plenty free, report it to the maintainers."
	case c.Cause == result.CauseKilled:
		text = "A signal ended the process. Look for a memory limit (the kernel log names what it killed), a job's time limit or a person who stopped it."
	case c.Cause == result.CauseEngine:
		text = "This is a bug in the engine, not in a provider. Try its newest release, and report the stack to its maintainers if it still crashes."
	case c.Cause == result.CauseExit:
		text = "The provider ended and printed no stack. Run the command again with TF_LOG=debug and read the provider's last lines."
	case c.Stack == "":
		text = "There is no stack, so the faulty code is not known. " + captureAdvice
	case c.Provider == "" && c.Call == "":
		text = "Nothing says which program printed this stack. Its function names may tell you whose code it is."
	default:
		text = "This is a bug in the provider. Try its newest release, and report the stack to its maintainers if it still crashes."
	}
	if resource == "" && len(c.Candidates)+len(c.Bystanders) > 0 {
		text += "\nEvery resource that the process served fails with it, so an error on a resource does not make it the cause. " +
			"With -parallelism=1, the first to fail is the one that caused it."
	}
	return text
}
