package host

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tfroundtrip/tfroundtrip/result"
)

// inquest records the death of a drained process and settles its lost calls.
// They are answered together at the end, so the crash is complete by the time
// that the engine's command ends.
func (p *process) inquest() {
	defer func() {
		for _, c := range p.lost {
			close(c.settled)
		}
	}()
	if !p.child.diedByItself() {
		for _, c := range p.lost {
			c.err = errKilled
		}
		return
	}
	report := p.autopsy()
	id := p.pool.host.crashes.record(report)

	repeated, unrepeated := partition(p.lost, (*call).repeatable)
	unrepeated = append(unrepeated, p.repeat(repeated)...)
	reproduced := slices.ContainsFunc(repeated, func(c *call) bool {
		failed, ok := errors.AsType[*failure](c.err)
		return ok && failed.crashID == id && failed.role != Bystander
	})

	suspects := p.suspects(unrepeated, report, reproduced)
	for _, c := range unrepeated {
		role := Bystander
		if slices.Contains(suspects, c) {
			role = Candidate
			if len(suspects) == 1 && !c.repeatable() {
				role = Culprit
			}
		}
		c.err = p.pool.implicate(id, c.request, role)
	}
}

// suspects narrows the calls that were not repeated, on evidence alone.
func (p *process) suspects(calls []*call, report result.Crash, reproduced bool) []*call {
	// Memory runs out under whichever call asks next, so that stack proves nothing.
	telling := report.Cause == result.CausePanic
	if lane := panickedLane(p.dump()); telling && lane != 0 {
		if onLane, _ := partition(calls, func(c *call) bool { return c.lane == lane }); len(onLane) > 0 {
			return onLane
		}
	}
	if telling && report.Call != "" {
		ofMethod, _ := partition(calls, func(c *call) bool { return c.method.name == report.Call })
		return ofMethod
	}
	if reproduced {
		return nil
	}
	return calls
}

// repeat sends each call alone to a fresh process with the same configuration.
// It returns the calls that it could not send.
func (p *process) repeat(calls []*call) (unsent []*call) {
	if len(calls) == 0 {
		return nil
	}
	pool := p.pool
	pool.repeating.Lock()
	defer pool.repeating.Unlock()
	var lab *process
	for i, c := range calls {
		if refusal := pool.hopeless(c); refusal != nil {
			c.err = refusal
			continue
		}
		if lab == nil {
			var err error
			if lab, _, err = pool.launch(c.ctx, p.configuration, true); err != nil {
				return calls[i:]
			}
		}
		c.reply, c.err = lab.do(&call{ctx: c.ctx, request: c.request, final: true})
		if errors.Is(c.err, errUnsent) {
			// A Stop or a Kill came, or the process dies whatever it is asked.
			return calls[i:]
		}
		if failed, died := errors.AsType[*failure](c.err); died {
			pool.strikes.hit(c.request, failed.crashID)
			lab = nil
		} else {
			pool.strikes.miss(c.request)
		}
	}
	if lab != nil {
		pool.retire(lab)
	}
	return nil
}

// implicate adds a call to a crash, and returns the engine's answer.
func (p *pool) implicate(id int, r request, role Role) *failure {
	p.host.crashes.addCall(id, r.describe(role))
	detail := map[Role]string{
		Culprit:   "The provider died in %s.",
		Candidate: "The provider died, and %s may be the cause.",
		Bystander: "The provider died during %s, for another reason.",
	}[role]
	return p.crashFailure(id, role, fmt.Sprintf(detail, r))
}

func partition(calls []*call, test func(*call) bool) (yes, no []*call) {
	for _, c := range calls {
		if test(c) {
			yes = append(yes, c)
		} else {
			no = append(no, c)
		}
	}
	return yes, no
}
