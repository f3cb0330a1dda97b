package session

import (
	"slices"
	"sync"
	"time"

	"github.com/tfroundtrip/tfroundtrip/result"
)

// Clock records where one scenario's time goes.
type Clock struct {
	start   time.Time
	onStage func(stage string)
	timings result.Timings

	// mu guards work, which Watch reads.
	mu   sync.Mutex
	work work
}

// NewClock starts a clock. onStage, if set, is told of each stage as it begins.
func NewClock(onStage func(stage string)) *Clock {
	return &Clock{start: time.Now(), onStage: onStage}
}

// Stage ends the current stage and begins another.
func (c *Clock) Stage(name string) {
	c.timings.Stages = c.Timings().Stages
	c.timings.Stages = append(c.timings.Stages, result.Span{Name: name, StartMS: c.ElapsedMS()})
	c.update(func(w *work) { w.stage = name })
	if c.onStage != nil {
		c.onStage(name)
	}
}

// ElapsedMS is the time since the clock was started.
func (c *Clock) ElapsedMS() int64 { return time.Since(c.start).Milliseconds() }

// Timings are those up to now.
func (c *Clock) Timings() *result.Timings {
	timings := c.timings
	timings.Stages = append([]result.Span{}, timings.Stages...)
	if n := len(timings.Stages); n > 0 {
		timings.Stages[n-1].DurationMS = c.ElapsedMS() - timings.Stages[n-1].StartMS
	}
	return &timings
}

func (c *Clock) command(name string, start time.Time) {
	c.timings.Commands = append(c.timings.Commands, result.Span{
		Name: name, Stage: c.work.stage,
		StartMS: start.Sub(c.start).Milliseconds(), DurationMS: time.Since(start).Milliseconds(),
	})
}

func (c *Clock) addCalls(more []result.Calls) {
	for _, calls := range more {
		i := slices.IndexFunc(c.timings.Calls, func(have result.Calls) bool {
			return have.Provider == calls.Provider && have.Method == calls.Method
		})
		if i < 0 {
			c.timings.Calls = append(c.timings.Calls, calls)
			continue
		}
		sum := &c.timings.Calls[i]
		sum.Count, sum.Reused, sum.DurationMS = sum.Count+calls.Count, sum.Reused+calls.Reused, sum.DurationMS+calls.DurationMS
	}
}
