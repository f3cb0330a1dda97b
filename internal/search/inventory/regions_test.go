package inventory

import (
	"context"
	"fmt"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/search/cloud"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
)

// regionKnowledge makes boxes global and topics regional. An engine is a stack, which is found by its tags,
// and owns the objects that have its name.
const regionKnowledge = `
skip          = ["*_alias", "*_policy", "*_backup"]
owners_source = "fake_tagged"

fact "place" {
  source = "fake_place"
  value  = data.names
}

fact "tagged" {
  source = "fake_tagged"
  value  = data.names
}

fact "stacks" {
  from  = "fake_flow_state_engine"
  value = { (from.name) = length(fact.tagged) }
}

set_aside "service" {
  when         = can(fact.stacks[name])
  reason       = "a stack owns it"
  every_region = true
}

global_ids {
  pattern    = "^arn:(?P<service>\\w+):(?P<scope>\\w+):(?P<kind>\\w+)/(?P<name>.+)$"
  scopes     = []
  ids        = fact.tagged
  import_ids = [name]
}

regions {
  source           = "fake_regions"
  ids              = data.names
  account          = fact.place[0]
  own              = fact.place[1]
  global           = matches("^fake_store_", type)
  argument         = "region"
  import_separator = "@"
}`

// fakeAccount has a provider for each region. Its own methods are those of a provider that takes a region in each call.
type fakeAccount struct {
	*fakeProvider
	regions map[string]*fakeProvider
}

// threeRegions has the regions home, east and west. A stack in west owns a box, and has a topic's name too.
func threeRegions(name string) *fakeAccount {
	a := &fakeAccount{regions: map[string]*fakeProvider{}}
	const stack = "arn:flow:west:stateEngine/stacked"
	for _, region := range []string{"home", "east", "west"} {
		objects := []string{
			"fake_store_box free name=free", "fake_store_box stacked name=stacked",
			"fake_store_rule stacked/rule box_name=stacked name=rule", "fake_mail_topic stacked name=stacked",
		}
		if region == "west" {
			objects = append(objects, "fake_flow_state_engine stacked name=stacked id="+stack)
		}
		f := newFake(objects...)
		f.data["fake_place"], f.data["fake_regions"] = []string{name, region}, []string{"home", "east", "west"}
		a.regions[region] = f
	}
	a.fakeProvider = a.regions["home"]
	a.data["fake_mail_topics"], a.regions["west"].data["fake_tagged"] = []string{"stacked"}, []string{stack}
	return a
}

func (a *fakeAccount) ReadDataSource(ctx context.Context, source string, arguments map[string]cty.Value) (cty.Value, error) {
	if region, found := arguments["region"]; found {
		return a.regions[region.AsString()].ReadDataSource(ctx, source, nil)
	}
	return a.fakeProvider.ReadDataSource(ctx, source, nil)
}

func (a *fakeAccount) Import(ctx context.Context, typeName, id string) ([]protocol.Object, error) {
	if id, region, found := strings.Cut(id, "@"); found {
		return a.regions[region].Import(ctx, typeName, id)
	}
	return a.fakeProvider.Import(ctx, typeName, id)
}

// block is for a provider that has one region for all its calls, unless inCalls is set.
func (a *fakeAccount) block(name, region string, inCalls bool) Block {
	block := blockKnowing(a.regions[region], name, regionKnowledge)
	if inCalls {
		block.Client = &fakeAccount{a.regions[region], a.regions}
		block.Schemas.DataSources["fake_tagged"].Attributes = map[string]*tfjson.SchemaAttribute{"region": {}}
		return block
	}
	block.Reconfigure = func(_ context.Context, settings map[string]cty.Value) (cloud.Provider, func(), error) {
		return a.regions[settings["region"].AsString()], func() {}, nil
	}
	return block
}

func (a *fakeAccount) failIn(region, call, summary string) {
	a.regions[region].before = func(_ context.Context, got string) error {
		return lo.Ternary[error](strings.HasPrefix(got, call), &protocol.Diagnostic{Summary: summary}, nil)
	}
}

func TestEveryRegionIsAskedForTheOwnersOfGlobalObjects(t *testing.T) {
	// The objects are the topic, the two boxes and the rule.
	const (
		allKnown = "stacked: free: stacked:service rule:service"
		freeHeld = "stacked: free:unknown stacked:service rule:service"
		allHeld  = "stacked: free:unknown stacked:unknown rule:unknown"
	)
	for name, c := range map[string]struct {
		// In region, call fails with summary.
		region, call, summary string
		unused, exclude       string
		want, wantFailures    string
	}{
		"nothing fails": {region: "east", call: "none", want: allKnown},
		"a region is denied": {region: "east", call: "data", summary: "AccessDenied",
			want: freeHeld, wantFailures: "east fake_tagged true"},
		"a region is broken": {region: "east", call: "data", summary: "broken",
			want: freeHeld, wantFailures: "east fake_tagged false"},
		"the stack cannot be read": {region: "west", call: "import", summary: "AccessDenied",
			want: allHeld, wantFailures: "west fake_flow_state_engine true"},
		"the regions cannot be listed": {region: "home", call: "data fake_regions", summary: "AccessDenied",
			want: allHeld, wantFailures: "* fake_regions true"},
		"the denied region is unused": {region: "east", call: "data", summary: "AccessDenied", unused: "ea*", want: allKnown},
		"another region is unused": {region: "east", call: "data", summary: "AccessDenied", unused: "north",
			want: freeHeld, wantFailures: "east fake_tagged true"},
		"all regions are unused": {region: "home", call: "data fake_regions", summary: "AccessDenied", unused: "*",
			want: "stacked: free: stacked: rule:"},
		"unknown owners are accepted": {region: "east", call: "data", summary: "AccessDenied", exclude: "fake_tagged",
			want: allKnown},
	} {
		for _, inCalls := range []bool{true, false} {
			t.Run(fmt.Sprint(name, " ", inCalls), func(t *testing.T) {
				a := threeRegions("ours")
				a.failIn(c.region, c.call, c.summary)
				options := Options{UnusedRegions: []string{c.unused}, ExcludeTypes: []string{c.exclude}}
				found := lo.Must(List(t.Context(), []Block{a.block("fake", "home", inCalls)}, options))
				wantEqual(t, kindsIn(found), c.want)
				failures := lo.Map(found.RegionFailures, func(f RegionFailure, _ int) string {
					return fmt.Sprint(f.Region, " ", f.Type, " ", f.Denied)
				})
				wantEqual(t, strings.Join(failures, ", "), c.wantFailures)
				wantEqual(t, len(found.Failures), 0)
			})
		}
	}
}

func TestNoOtherRegionIsAskedWithoutAGlobalObject(t *testing.T) {
	a := threeRegions("ours")
	wantEqual(t, kindsOf(t, Options{Types: []string{"fake_mail_topic"}}, a.block("fake", "home", true)), "stacked:")
	wantEqual(t, a.count("data fake_regions")+a.regions["west"].count(""), 0)
}

func TestTheRegionsOfEachAccountAreAskedOnce(t *testing.T) {
	ours, theirs := threeRegions("ours"), threeRegions("theirs")
	delete(theirs.regions["west"].data, "fake_tagged")
	blocks := []Block{ours.block("a", "home", true), ours.block("b", "east", true), theirs.block("c", "home", true)}
	wantEqual(t, kindsOf(t, Options{Types: []string{"fake_store_box"}}, blocks...),
		"free: stacked:service rule:service free: stacked:service rule:service free: stacked: rule:")
	for name, region := range ours.regions {
		wantEqual(t, fmt.Sprint(name, region.count("data fake_tagged")), name+"1")
	}
}
