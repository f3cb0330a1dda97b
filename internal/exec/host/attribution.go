package host

import (
	"errors"
	"fmt"
	"slices"

	"github.com/samber/lo"
	"github.com/vmihailenco/msgpack/v5"

	"github.com/tfroundtrip/tfroundtrip/internal/base/crash"
	"github.com/tfroundtrip/tfroundtrip/internal/base/wire"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// attributeCrash records the death of the process, and decides the outcome of each
// call that was in flight. They are released together at the end, so that the
// crash's record is complete before the engine's command can end.
func (p *process) attributeCrash() {
	defer func() {
		for _, c := range p.unanswered {
			close(c.settled)
		}
	}()
	if !p.child.diedByItself() {
		for _, c := range p.unanswered {
			c.err = errKilled
		}
		return
	}
	report := p.describeExit()
	id := p.pool.host.crashes.record(report)

	repeated, unrepeated := lo.FilterReject(p.unanswered, func(c *call, _ int) bool { return c.repeatable() })
	unrepeated = append(unrepeated, p.repeat(repeated)...)
	reproduced := slices.ContainsFunc(repeated, func(c *call) bool {
		failed, ok := errors.AsType[*failure](c.err)
		return ok && failed.crashID == id && failed.role != crash.Bystander
	})

	suspects := p.suspects(unrepeated, report, reproduced)
	for _, c := range unrepeated {
		role := crash.Bystander
		if slices.Contains(suspects, c) {
			role = crash.Candidate
			if len(suspects) == 1 && !c.repeatable() {
				role = crash.Culprit
			}
		}
		c.err = p.pool.addToCrash(id, c.Request, role)
	}
}

// suspects picks, among calls that were not repeated, those that can have caused the
// crash. reproduced says that a repeated call caused the same crash again.
func (p *process) suspects(calls []*call, report result.Crash, reproduced bool) []*call {
	// Only a panic's stack is evidence: memory runs out in whichever call asks next.
	panicked := report.Cause == result.CausePanic
	if number := panickedConn(p.dump()); panicked && number != 0 {
		if onConn := lo.Filter(calls, func(c *call, _ int) bool { return c.connNumber == number }); len(onConn) > 0 {
			return onConn
		}
	}
	if panicked && report.Call != "" {
		return lo.Filter(calls, func(c *call, _ int) bool { return c.Method == report.Call })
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
	var fresh *process
	for i, c := range calls {
		if refusal := pool.refuseAfterCrashes(c); refusal != nil {
			c.err = refusal
			continue
		}
		if fresh == nil {
			var err error
			if fresh, _, err = pool.launch(c.ctx, p.configuration, true); err != nil {
				return calls[i:]
			}
		}
		c.reply, c.err = fresh.do(&call{ctx: c.ctx, Request: c.Request, noRepeat: true})
		if errors.Is(c.err, errUnsent) {
			// A Stop or a Kill came, or the process dies whatever it is asked.
			return calls[i:]
		}
		if failed, died := errors.AsType[*failure](c.err); died {
			pool.crashCounts.crashed(c.Request, failed.crashID)
			fresh = nil
		} else {
			pool.crashCounts.answered(c.Request)
		}
	}
	if fresh != nil {
		pool.retire(fresh)
	}
	return nil
}

// addToCrash adds a call to a crash, and returns the engine's answer.
func (p *pool) addToCrash(id int, r protocol.Request, role crash.Role) *failure {
	p.host.crashes.addCall(id, describeCall(r, role))
	detail := map[crash.Role]string{
		crash.Culprit:   "The provider died in %s.",
		crash.Candidate: "The provider died, and %s may be the cause.",
		crash.Bystander: "The provider died during %s, for another reason.",
	}[role]
	return p.crashFailure(id, role, fmt.Sprintf(detail, r))
}

func describeCall(r protocol.Request, role crash.Role) crash.Call {
	const importID, priorState, asMsgpack = 2, 2, 1
	call := crash.Call{Method: r.Method, TypeName: r.TypeName(), Role: role}
	switch r.Method {
	case protocol.ImportResourceState:
		call.ImportID = string(wire.Bytes(r.Body, importID))
	case protocol.ReadResource, protocol.PlanResourceChange, protocol.ApplyResourceChange:
		var state struct {
			ID string `msgpack:"id"`
		}
		_ = msgpack.Unmarshal(wire.Bytes(r.Body, priorState, asMsgpack), &state)
		call.ObjectID = state.ID
	}
	return call
}
