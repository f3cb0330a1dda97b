package inventory

import (
	"errors"
	"sync"

	"github.com/tfroundtrip/tfroundtrip/internal/search/cloud"
)

// The limits on the steps that run at once. Clouds throttle each service by itself, and the engines
// make ten calls at once. A type starts low, since all its calls may hang.
const (
	maxPerBlock    = 64
	maxPerService  = 10
	maxPerType     = 8
	initialPerType = 2
)

// errGivenUp is the error of a step that did not run.
var errGivenUp = errors.New("it was not tried, since the earlier calls for this type hung or crashed")

// queue runs the steps of one provider block side by side. Steps may add more.
//
// Each step that ends lets one more of its type run at once, and each that hangs or crashes one fewer.
// At zero the type is given up. So a type whose calls all hang costs one time limit, whatever their number.
type queue struct {
	progress  *progressCounter
	serviceOf func(typeName string) string
	// failed takes the error of a step.
	failed func(typeName string, err error)

	pending sync.WaitGroup
	mu      sync.Mutex
	types   []*typeQueue
	byName  map[string]*typeQueue
	running int
	// runningIn counts the running steps of each service.
	runningIn map[string]int
}

type typeQueue struct {
	typeName, service string
	waiting           []func() error
	running, allowed  int
}

func (q *queue) add(typeName string, step func() error) {
	q.pending.Add(1)
	q.progress.add(Progress{Total: 1})
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.byName == nil {
		q.byName, q.runningIn = map[string]*typeQueue{}, map[string]int{}
	}
	t := q.byName[typeName]
	if t == nil {
		t = &typeQueue{typeName: typeName, service: q.serviceOf(typeName), allowed: initialPerType}
		q.byName[typeName], q.types = t, append(q.types, t)
	}
	t.waiting = append(t.waiting, step)
	q.start(t)
}

// start runs as many of a type's steps as the limits allow. The caller holds mu.
func (q *queue) start(t *typeQueue) {
	for t.allowed == 0 && t.running == 0 && len(t.waiting) > 0 {
		t.waiting = t.waiting[1:]
		q.finish(t, errGivenUp)
	}
	for len(t.waiting) > 0 && t.running < t.allowed && q.runningIn[t.service] < maxPerService &&
		q.running < maxPerBlock {
		step := t.waiting[0]
		t.waiting[0], t.waiting = nil, t.waiting[1:]
		q.count(t, 1)
		go q.run(t, step)
	}
}

func (q *queue) count(t *typeQueue, change int) {
	t.running += change
	q.running += change
	q.runningIn[t.service] += change
}

func (q *queue) run(t *typeQueue, step func() error) {
	err := step()
	q.mu.Lock()
	defer q.mu.Unlock()
	q.count(t, -1)
	if errors.Is(err, cloud.ErrNoAnswer) || cloud.IsCrash(err) {
		t.allowed = max(t.allowed-1, 0)
	} else {
		t.allowed = min(t.allowed+1, maxPerType)
	}
	q.finish(t, err)
	for _, next := range q.types {
		q.start(next)
	}
}

func (q *queue) finish(t *typeQueue, err error) {
	if err != nil {
		q.failed(t.typeName, err)
	}
	q.progress.add(Progress{Done: 1})
	q.pending.Done()
}

// wait returns when no step is left.
func (q *queue) wait() { q.pending.Wait() }

// progressCounter adds up the progress of all blocks.
type progressCounter struct {
	report func(Progress)
	mu     sync.Mutex
	total  Progress
}

func (p *progressCounter) add(more Progress) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.total.Done += more.Done
	p.total.Total += more.Total
	p.total.Objects += more.Objects
	if p.report != nil && more.Done > 0 {
		p.report(p.total)
	}
}
