package inventory

import (
	"context"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers/listings"
)

// ownerKnowledge lets a data source and a job each own an object of any type.
const ownerKnowledge = `
skip          = ["*_alias"]
owners_source = "fake_owned"

fact "listed" {
  source   = "fake_owned"
  value    = { for name in data.names : name => true }
  in_parts = [{}]
}

fact "owned" { value = fact.listed }

fact "of_jobs" {
  from  = "fake_job"
  value = { (trimprefix(from.name, "owns-")) = true }
}

set_aside "service" {
  when   = can(fact.owned[name])
  reason = "a stack owns it"
}

set_aside "service" {
  when   = can(fact.of_jobs[name])
  reason = "a job owns it"
}`

func blockKnowing(f *fakeProvider, name, knowledge string) Block {
	return Block{
		Name: name, Provider: "example/fake", Client: f, Schemas: f.schemas,
		knowledge: lo.Must(listings.Parse("fake.hcl", []byte(knowledge))),
	}
}

// kindsOf gives "NAME:KIND" for each object, where one that can be adopted has no kind.
func kindsOf(t *testing.T, options Options, blocks ...Block) string {
	t.Helper()
	found, err := List(t.Context(), blocks, options)
	if err != nil {
		t.Fatal(err)
	}
	return kindsIn(found)
}

func kindsIn(found *Inventory) string {
	return strings.Join(lo.Map(found.Objects, func(o *Object, _ int) string {
		return o.Name + ":" + lo.FromPtr(o.SetAside).Kind
	}), " ")
}

func TestWhatIsNotShownToBeFreeIsHeldBack(t *testing.T) {
	const allHeld = "free:unknown stacked:unknown worked:service rule:unknown"
	for name, c := range map[string]struct {
		// call fails with summary.
		call, summary string
		exclude, want string
	}{
		"nothing fails":  {call: "none", want: "free: stacked:service worked:service rule:"},
		"denied":         {call: "data fake_owned", summary: "AccessDenied", want: allHeld},
		"all parts fail": {call: "data fake_owned", summary: "broken", want: allHeld},
		"one owner cannot be read": {call: `import fake_job {"name":"other"}`, summary: "AccessDenied",
			want: "free:unknown stacked:service worked:service rule:unknown"},
		"a glob accepts nothing": {call: "data fake_owned", summary: "AccessDenied", exclude: "fake_own*", want: allHeld},
		"the user accepts it": {call: "data fake_owned", summary: "AccessDenied", exclude: "fake_owned",
			want: "free: stacked: worked:service rule:"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFake(
				"fake_store_box free name=free",
				"fake_store_rule free/rule box_name=free name=rule", "fake_store_box stacked name=stacked",
				"fake_store_box worked name=worked", "fake_job j-1 name=owns-worked", "fake_job j-2 name=other",
			)
			f.data["fake_owned"] = []string{"stacked"}
			f.before = func(_ context.Context, call string) error {
				return lo.Ternary[error](strings.HasPrefix(call, c.call), &protocol.Diagnostic{Summary: c.summary}, nil)
			}
			options := Options{Types: []string{"fake_store_box"}, ExcludeTypes: []string{c.exclude}}
			wantEqual(t, kindsOf(t, options, blockKnowing(f, "fake", ownerKnowledge)), c.want)
		})
	}
}

func TestAnOwnerThatOneBlockShowsCountsInAll(t *testing.T) {
	region := func(name string, owned ...string) Block {
		f := newFake(
			"fake_store_box global name=global", "fake_store_rule global/rule box_name=global name=rule",
			"fake_store_box local name=local copy_to="+name,
		)
		f.data["fake_owned"] = owned
		return blockKnowing(f, name, ownerKnowledge)
	}
	wantEqual(t, kindsOf(t, Options{}, region("east"), region("west", "global", "local")),
		"global:service local: rule:service global:service local:service rule:service")
}

func TestChildrenAreFoundThroughAnotherTypeOrNamedAsAGap(t *testing.T) {
	const knowledge = `
skip = ["*_alias", "*_policy", "*_backup"]

type "fake_store_rule" {
  list {
    through = "fake_store_box_policy"
    ids     = ["${parent.name}/${data.text}"]
  }
}`
	f := newFake(
		"fake_store_box logs name=logs", "fake_store_box_policy logs box=logs text=expire",
		"fake_store_rule logs/expire box_name=logs name=expire",
	)
	delete(f.schemas.Lists, "fake_store_rule")
	delete(f.schemas.Lists, "fake_store_grant")
	list := func() *Inventory {
		options := Options{Types: []string{"fake_store_box", "fake_flow_*"}}
		return lo.Must(List(t.Context(), []Block{blockKnowing(f, "fake", knowledge)}, options))
	}
	found := list()
	gaps := []Gap{{Type: "fake_flow_state_engine"}, {Type: "fake_store_grant", Parent: "fake_store_box"}}
	wantEqual(t, lo.Map(found.Objects, describe), []string{`store_box logs "logs"`, `store_rule logs/expire "expire" in logs`})
	wantEqual(t, found.Coverage[0].Gaps, gaps)

	// An older release of the provider lacks the type.
	delete(f.schemas.Resources, "fake_store_box_policy")
	wantEqual(t, list().Coverage[0].Gaps, append(gaps, Gap{Type: "fake_store_rule", Parent: "fake_store_box"}))
}

func TestATypeThatIsListedInPartIsNamedIfItIsFoundOrCommon(t *testing.T) {
	const knowledge = `
skip = ["fake_store_*"]

type "fake_job" { partial = true }

type "fake_flow_state_engine" {
  common = true
  list {
    from = "fake_job"
    ids  = [from.name]
  }
}`
	gapsOf := func(objects ...string) []Gap {
		return lo.Must(List(t.Context(), []Block{blockKnowing(newFake(objects...), "fake", knowledge)}, Options{})).Coverage[0].Gaps
	}
	common := []Gap{{Type: "fake_flow_state_engine", Partly: true}}
	wantEqual(t, gapsOf(), common)
	wantEqual(t, gapsOf("fake_job a name=a"), append(common, Gap{Type: "fake_job", Partly: true}))
}
