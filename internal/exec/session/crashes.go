package session

import (
	"io"
	"os"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/base/crash"
	"github.com/tfroundtrip/tfroundtrip/internal/base/proc"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/engine"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/host"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// findCrashes moves the problems that a crash caused from run.Problems to run.Crashes.
func (s *Session) findCrashes(run *plan.Run, outcome engine.Outcome, oom proc.OOMWatch) {
	if s.host != nil {
		s.hostedCrashes(run)
	} else if run.Failed {
		s.plainCrash(run, outcome, oom)
	}
	report := result.Crash{Provider: string(s.Engine.Kind), Version: s.Engine.Version.String()}
	switch {
	case outcome.Killed && oom.Killed():
		report.Cause, report.Message = result.CauseOutOfMemory, "the engine was killed for lack of memory"
	case outcome.Killed:
		report.Cause, report.Message = result.CauseKilled, "the engine was killed by a signal"
	case run.Failed:
		parsed, found := crash.Parse(outcome.Stderr)
		if !found || parsed.Cause != result.CauseEngine {
			return
		}
		parsed.Provider, parsed.Version = report.Provider, report.Version
		report = parsed
	default:
		return
	}
	run.Crashes = append(run.Crashes, plan.Crash{Report: report})
}

func (s *Session) hostedCrashes(run *plan.Run) {
	for _, seen := range s.host.TakeCrashes() {
		c := plan.Crash{Report: seen.Report, Calls: seen.Calls}
		run.Problems = slices.DeleteFunc(run.Problems, func(p plan.Problem) bool {
			id, role, marked := host.ParseMarker(p.Text())
			if marked && id == seen.ID {
				implicate(&c, p, role)
			}
			return marked && id == seen.ID
		})
		run.Crashes = append(run.Crashes, c)
	}
}

// implicate lists the resource of a problem under its role in a crash.
func implicate(c *plan.Crash, p plan.Problem, role crash.Role) {
	list := &c.Report.Bystanders
	switch role {
	case crash.Culprit:
		list, c.Errors = &c.Culprits, append(c.Errors, p.Diagnostic)
	case crash.Candidate:
		list = &c.Report.Candidates
	}
	if p.Resource != "" && !slices.Contains(*list, p.Resource) {
		*list = append(*list, p.Resource)
		slices.Sort(*list)
	}
}

// plainCrash makes what it can of the engine's output, without the host.
func (s *Session) plainCrash(run *plan.Run, outcome engine.Outcome, oom proc.OOMWatch) {
	lost, others := lo.FilterReject(run.Problems, func(p plan.Problem, _ int) bool { return p.LostProvider })
	if len(lost) == 0 {
		return
	}
	run.Problems = others
	if slices.ContainsFunc(lost, func(p plan.Problem) bool { return p.Resource == "" }) {
		lost = append(slices.DeleteFunc(lost, func(p plan.Problem) bool { return p.Resource == "" }), unanswered(run)...)
	}
	c := plan.Crash{Report: s.plainReport(outcome, lost, oom)}
	// The errors name the call that failed, and the stack the one that crashed.
	inCall := func(p plan.Problem) bool { return p.Summary == "" || strings.Contains(p.Text(), c.Report.Call) }
	if !slices.ContainsFunc(lost, inCall) {
		inCall = func(plan.Problem) bool { return true }
	}
	suspects := map[string]bool{}
	for _, p := range lost {
		if inCall(p) {
			suspects[p.Resource] = true
		}
	}
	for _, p := range lost {
		switch {
		case !inCall(p):
			implicate(&c, p, crash.Bystander)
		case len(suspects) == 1:
			implicate(&c, p, crash.Culprit)
		default:
			implicate(&c, p, crash.Candidate)
		}
	}
	run.Crashes = append(run.Crashes, c)
}

// unanswered finds the resources that a crash may have cut off, for when the engine's
// errors name none. They are those that the engine had begun to read or change, and about
// which it has reported neither an end nor an error. Outside an apply, the engine also
// makes calls that it does not report, so a problem with no resource stands for those.
func unanswered(run *plan.Run) []plan.Problem {
	applying := false
	for _, e := range run.Events {
		if e.Type == "apply_start" || e.Type == "refresh_start" {
			applying = e.Type == "apply_start"
		}
	}
	var lost []plan.Problem
	for _, addr := range openSteps(run.Events, "apply_complete", "refresh_complete") {
		if !slices.ContainsFunc(run.Problems, func(p plan.Problem) bool { return p.Resource == addr }) {
			lost = append(lost, plan.Problem{Resource: addr})
		}
	}
	if !applying {
		lost = append(lost, plan.Problem{})
	}
	return lost
}

func (s *Session) plainReport(outcome engine.Outcome, lost []plan.Problem, oom proc.OOMWatch) result.Crash {
	report := result.Crash{Cause: result.CauseExit, Message: "the provider ended, and the engine showed no stack"}
	if oom.Killed() {
		report = result.Crash{Cause: result.CauseOutOfMemory, Message: "the provider was killed for lack of memory"}
	}
	output := io.Reader(strings.NewReader(outcome.Stderr + "\n"))
	if log, err := os.OpenFile(s.errorLog(), os.O_RDWR, 0); err == nil {
		defer log.Close()
		defer log.Truncate(0) //nolint:errcheck // At worst, the next crash shows this stack.
		output = io.MultiReader(output, log)
	}
	if log, err := crash.Scan("", output); err == nil {
		if i := slices.IndexFunc(log.Crashes, func(c result.Crash) bool { return c.Stack != "" }); i >= 0 {
			report = log.Crashes[i]
			report.Seen, report.Candidates, report.Bystanders = nil, nil, nil
		}
	}
	named := report.Provider[strings.LastIndex(report.Provider, "/")+1:]
	for _, p := range s.Providers {
		served := slices.ContainsFunc(lost, func(l plan.Problem) bool { return s.ProviderOf(l.Resource).Source == p.Source })
		if name := tfconfig.Name(p.Source); len(s.Providers) == 1 || p.Source.Type == named || named == "" && served {
			report.Provider, report.Version = name, s.Versions()[name]
		}
	}
	return report
}
