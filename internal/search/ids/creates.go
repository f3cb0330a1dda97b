package ids

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/samber/lo"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfroundtrip/tfroundtrip/internal/base/jsonvalue"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/search/cloud"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/depgraph"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// create is a call in which the engine had a provider plan a new object. It holds
// the resource's configuration as values, which the engine's own plan does not.
type create struct {
	protocol.Change
	// alias identifies the provider configuration that was called.
	alias string
}

// planCreates plans, and brings the entries and the owners up to date.
func (s *Search) planCreates(ctx context.Context, request plan.Request) (*plan.Snapshot, plan.Run, error) {
	snapshot, run, creates, err := s.planWatched(ctx, request)
	if err != nil {
		return nil, run, err
	}
	if s.sources == nil {
		s.sources = depgraph.FromConfig(s.Config).Search(func(string) bool { return true })
	}
	s.owners = cloud.Owners{}
	for addr, e := range s.entries {
		if e.match != nil {
			s.owners.Add(e.match.key(), addr)
		}
	}
	for _, addr := range slices.Sorted(maps.Keys(snapshot.Resources)) {
		if r := snapshot.Resources[addr]; r.Mode == tfjson.ManagedResourceMode {
			k, err := keyOfState(r)
			if err != nil {
				return nil, run, err
			}
			s.owners.Add(k, addr)
		}
	}
	s.unsearched = map[string]string{}
	for _, addr := range snapshot.Addresses() {
		switch action := snapshot.Deltas[addr].Action; {
		case action == plan.Create && (s.Wanted == nil || s.Wanted(addr)):
			if err := s.addEntry(ctx, request, snapshot.Changes[addr], creates); err != nil {
				return nil, run, err
			}
		case action == plan.Create:
			s.unsearched[address.Config(addr)] = "create"
		case action == plan.Replace:
			s.unsearched[address.Config(addr)] = "replace"
		}
	}
	s.instances = lo.GroupBy(slices.Collect(maps.Keys(s.entries)), address.Config)
	return snapshot, run, nil
}

func keyOfState(r *tfjson.StateResource) (cloud.Key, error) {
	var value ctyjson.SimpleJSONValue
	encoded, err := json.Marshal(r.AttributeValues)
	if err == nil {
		err = value.UnmarshalJSON(encoded)
	}
	if err != nil {
		return cloud.Key{}, errors.New("the state of " + r.Address + " cannot be read")
	}
	return cloud.KeyOf(r.Type, value.Value), nil
}

// planWatched plans, and gives the creates that providers were asked for, by type.
func (s *Search) planWatched(
	ctx context.Context, request plan.Request,
) (*plan.Snapshot, plan.Run, map[string][]create, error) {
	s.Providers.KeepCalls(protocol.PlanResourceChange)
	snapshot, run, err := s.PlanAndShow(ctx, request)
	instances := s.Providers.TakeCalls()
	s.Providers.KeepCalls()
	s.Tally.AddCrashes(result.StageImport, run.Crashes)
	switch {
	case err != nil:
		return nil, run, nil, err
	case snapshot == nil && len(run.Problems) == 0:
		return nil, run, nil, verify.ErrStoppedByFinding
	case snapshot == nil:
		s.LearnSecrets(ctx)
		return nil, run, nil, errors.New(plan.Explain(run.Problems))
	}
	creates := map[string][]create{}
	for _, instance := range instances {
		alias := instance.Provider + " " + string(instance.Configure.Body)
		c, err := s.connect(alias, instance)
		if err != nil {
			return nil, run, nil, err
		}
		for _, exchange := range instance.Calls {
			// A call that failed is among the run's problems.
			if change, err := c.Schemas.Change(exchange); err == nil && change.Prior.Value.IsNull() {
				creates[exchange.TypeName()] = append(creates[exchange.TypeName()], create{change, alias})
			}
		}
	}
	return snapshot, run, creates, nil
}

func (s *Search) connect(alias string, instance protocol.Instance) (*cloud.Reader, error) {
	if s.readers == nil {
		s.readers, s.aliases = map[string]*cloud.Reader{}, map[string]string{}
	}
	if s.readers[alias] == nil {
		client, err := s.Providers.Client(instance)
		if err != nil {
			return nil, err
		}
		s.clients = append(s.clients, client)
		s.readers[alias] = &cloud.Reader{Provider: client, Schemas: client.Schemas}
	}
	return s.readers[alias], nil
}

// addEntry enters a planned create, unless nothing about it has changed since the last plan.
func (s *Search) addEntry(
	ctx context.Context, request plan.Request, rc *tfjson.ResourceChange, creates map[string][]create,
) error {
	e := &entry{row: result.Discovery{Address: rc.Address}}
	earlier := s.entries[rc.Address]
	if earlier != nil && earlier.match != nil {
		return nil
	}
	s.entries[rc.Address] = e
	if s.IsOffline(rc.Address) {
		e.conclude(result.NotSearchable, "it exists only in state, so there is no object to find")
		return nil
	}
	calls := callsFor(rc, creates)
	if severalAliases(calls) {
		var err error
		if calls, err = s.ownCalls(ctx, request, rc, calls); err != nil {
			return err
		}
	}
	if len(calls) == 0 || severalAliases(calls) {
		e.conclude(result.NotSearchable, "it is not clear which provider configuration it uses")
		return nil
	}
	// Two instances can plan the same values though only one waits for another resource.
	call := calls[max(0, slices.IndexFunc(calls, func(c create) bool { return !c.Config.IsWhollyKnown() }))]
	if earlier != nil && earlier.resource != nil && earlier.resource.config.RawEquals(call.Config) {
		s.entries[rc.Address] = earlier
		return nil
	}
	e.resource = newResource(rc.Address, s.readers[call.alias], call.Change, s.Secrets)
	facts := providers.For(rc.ProviderName)
	e.resource.overridesRegion = facts.OverridesRegion(s.Release(rc.Address), e.resource.schema)
	if block := s.Config.Resource(rc.Address); block != nil {
		e.resource.ignored = block.Ignored()
	}
	for _, name := range e.resource.arguments {
		e.resource.sources[name] = s.sources.FromArgument(rc.Address, name)
	}
	marks, _ := rc.Change.AfterSensitive.(map[string]any)
	for name, mark := range marks {
		if jsonvalue.AnyTrue(mark) {
			e.resource.sensitive = append(e.resource.sensitive, name)
		}
	}
	return nil
}

// callsFor finds the calls that can be an instance's. The protocol has no addresses, so it goes by values.
func callsFor(rc *tfjson.ResourceChange, creates map[string][]create) []create {
	return slices.DeleteFunc(slices.Clone(creates[rc.Type]), func(c create) bool { return !c.Matches(rc) })
}

func severalAliases(calls []create) bool {
	return slices.ContainsFunc(calls, func(c create) bool { return c.alias != calls[0].alias })
}

// ownCalls tells apart equal resources in two accounts, by planning the one alone.
func (s *Search) ownCalls(
	ctx context.Context, request plan.Request, rc *tfjson.ResourceChange, calls []create,
) ([]create, error) {
	if !slices.ContainsFunc(calls, func(c create) bool { return c.alias == s.aliases[rc.Address] }) {
		request.Targets = []string{rc.Address}
		_, _, creates, err := s.planWatched(ctx, request)
		alone := callsFor(rc, creates)
		if err != nil || len(alone) == 0 || severalAliases(alone) {
			return nil, err
		}
		s.aliases[rc.Address] = alone[0].alias
		return alone, nil
	}
	return slices.DeleteFunc(calls, func(c create) bool { return c.alias != s.aliases[rc.Address] }), nil
}
