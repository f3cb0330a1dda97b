package session

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/base/console"
	"github.com/tfroundtrip/tfroundtrip/internal/base/proc"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/host"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

const (
	// quietLimit is how long nothing may happen before the user is told why.
	quietLimit = 30 * time.Second
	lookEvery  = 2 * time.Second
	// maxNamed keeps a notice to a line or two.
	maxNamed = 3
)

// work is what a scenario is doing. Its functions are nil when they do not apply, and
// are called from another goroutine.
type work struct {
	// steps counts the changes to the other fields.
	steps int
	stage string
	// command is the engine command that is running, such as "terraform plan".
	command string
	events  func() []plan.Event
	pending func() ([]host.PendingCall, int)
	// hosts are those that the providers or the engine may be waiting for.
	hosts func() []string
	// config and registry give the resources and their providers.
	config   *tfconfig.Config
	registry string
}

func (c *Clock) update(change func(*work)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change(&c.work)
	c.work.steps++
}

// Watch says what the scenario is waiting for when nothing has happened for 30 seconds,
// and again each time that the wait has doubled. It does so until stop is called.
func (c *Clock) Watch(say func(text string)) (stop func()) {
	stopping, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		ticker := time.NewTicker(lookEvery)
		defer ticker.Stop()
		var seen [3]int
		since, limit := time.Now(), quietLimit
		for {
			select {
			case <-stopping:
				return
			case <-ticker.C:
			}
			w, calls, events, counts := c.look()
			if counts != seen || console.IsPrompting() {
				seen, since, limit = counts, time.Now(), quietLimit
			} else if time.Since(since) >= limit {
				say(fmt.Sprintf("Nothing has happened for %s. %s", limit, w.describe(calls, events)))
				limit *= 2
			}
		}
	}()
	return func() { close(stopping); <-stopped }
}

// look gives the present work, and counts that change whenever something happens.
func (c *Clock) look() (w work, calls []host.PendingCall, events []plan.Event, counts [3]int) {
	c.mu.Lock()
	w = c.work
	c.mu.Unlock()
	var ended int
	if w.pending != nil {
		calls, ended = w.pending()
	}
	if w.events != nil {
		// The engine repeats these for as long as it waits.
		events = lo.Reject(w.events(), func(e plan.Event, _ int) bool { return strings.HasSuffix(e.Type, "_progress") })
	}
	return w, calls, events, [3]int{w.steps, ended, len(events)}
}

func (w work) describe(calls []host.PendingCall, events []plan.Event) string {
	open := openSteps(events, "apply_complete", "apply_errored", "refresh_complete")
	var awaited []string
	for _, call := range lo.Uniq(calls) {
		awaited = append(awaited, "the provider "+call.Provider+" to "+w.task(call, open))
	}
	// Without the host, the engine's events are all that tells what its providers do.
	if w.pending == nil {
		for provider, addresses := range lo.GroupBy(open, w.providerOf) {
			awaited = append(awaited, "the provider "+provider+" to finish with "+abridge(addresses, " and "))
		}
	}
	slices.Sort(awaited)
	switch {
	case len(awaited) > 0:
	case w.command != "":
		awaited = []string{"`" + w.command + "`" + w.plainProviders()}
	default:
		awaited = []string{"the " + w.stage + " stage to end"}
	}
	text := "Waiting for " + abridge(awaited, ", and for ") + "."
	if w.hosts == nil {
		return text
	}
	if hosts := w.hosts(); len(hosts) > 0 {
		text += " It is calling " + abridge(hosts, " and ") + "."
	}
	return text
}

var verbs = map[string]string{
	protocol.ConfigureProvider:   "log in and check its settings",
	protocol.ImportResourceState: "import",
	protocol.ReadResource:        "read",
	protocol.ReadDataSource:      "read",
	protocol.PlanResourceChange:  "plan",
	protocol.ApplyResourceChange: "apply the change to",
	protocol.ListResource:        "list the objects of",
}

// task says what a call asks for. A call names only a type, so its resource is one of
// that type that the engine has begun on, or else any that is configured.
func (w work) task(call host.PendingCall, open []string) string {
	if call.TypeName == "" {
		return cmp.Or(verbs[call.Method], "answer "+call.Method)
	}
	verb := cmp.Or(verbs[call.Method], "answer "+call.Method+" for")
	if w.config == nil || w.command == "" {
		return verb + " " + call.TypeName
	}
	hasType := func(addr string, _ int) bool {
		r := w.config.Resource(addr)
		_, local := address.Split(addr)
		return r != nil && r.Type == call.TypeName &&
			strings.HasPrefix(local, "data.") == (call.Method == protocol.ReadDataSource)
	}
	// The engine reports no step for the other calls.
	hasStep := call.Method == protocol.ReadResource || call.Method == protocol.ReadDataSource ||
		call.Method == protocol.ApplyResourceChange
	if begun := lo.Filter(open, hasType); hasStep && len(begun) > 0 {
		return verb + " " + abridge(begun, " and ")
	}
	if blocks := lo.Filter(w.config.Addresses(), hasType); len(blocks) > 0 && len(blocks) <= maxNamed {
		return verb + " " + strings.Join(blocks, " or ")
	}
	return verb + " a resource of type " + call.TypeName
}

func (w work) providerOf(addr string) string {
	if source, found := w.config.ResourceProvider(addr, w.registry); found {
		return tfconfig.Name(source)
	}
	return "of its type"
}

// plainProviders names the providers that a command may have started itself.
func (w work) plainProviders() string {
	if w.pending != nil || w.events == nil {
		return ""
	}
	requirements, _ := w.config.Requirements(w.registry) // The session has reported any error.
	names := lo.Map(requirements, func(r tfconfig.Requirement, _ int) string { return tfconfig.Name(r.Source) })
	if len(names) == 0 {
		return ""
	}
	return ", which runs " + abridge(names, " and ")
}

// openSteps lists the resources that the engine has begun to read or change, and for
// which no event of the types in ends has followed.
func openSteps(events []plan.Event, ends ...string) []string {
	open := map[string]bool{}
	for _, e := range events {
		if e.Type == "apply_start" || e.Type == "refresh_start" {
			open[e.Address] = true
		} else if slices.Contains(ends, e.Type) {
			delete(open, e.Address)
		}
	}
	return slices.Sorted(maps.Keys(open))
}

func abridge(names []string, and string) string {
	if len(names) > maxNamed {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:maxNamed], ", "), len(names)-maxNamed)
	}
	return strings.Join(names, and)
}

// observe tells the clock of an engine command. It is an engine.Config.Observe.
func (s *Session) observe(name string, events func() []plan.Event) (ended func()) {
	start, recorded, base := time.Now(), s.start.Hosts, s.Workspace.Base
	s.Clock.update(func(w *work) {
		w.command, w.events = string(s.Engine.Kind)+" "+name, events
		w.config, w.registry = s.Config, s.Engine.RegistryHost()
		// Behind a recorder, every connection is to the recorder.
		w.hosts = recorded
		if recorded == nil {
			w.hosts = func() []string { return proc.Peers(proc.WithEnv(runMarker, base)) }
		}
	})
	return func() {
		s.Clock.update(func(w *work) { w.command, w.events = "", nil })
		s.Clock.command(name, start)
	}
}
