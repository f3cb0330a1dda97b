package inventory

import (
	"context"
	"iter"
	"slices"
	"strings"
	"sync"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/search/cloud"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers/listings"
)

// fakeType describes a type by lists of attribute names.
type fakeType struct {
	required, optional, identity string
	// listedBy has the required arguments of its list resource, if isListed.
	listedBy string
	isListed bool
}

var fakeTypes = map[string]fakeType{
	"fake_store_box":        {required: "name", optional: "tags arn copy_to", identity: "name", isListed: true},
	"fake_store_box_alias":  {required: "name", optional: "tags arn", identity: "name", isListed: true},
	"fake_store_box_policy": {required: "box", optional: "text", identity: "box"},
	"fake_store_box_backup": {required: "box_name", optional: "schedule"},
	"fake_store_rule": {required: "box_name name", identity: "box_name name", listedBy: "box_name",
		isListed: true},
	"fake_store_grant":       {required: "box user", identity: "box user", isListed: true},
	"fake_mail_topic":        {required: "name", optional: "tags"},
	"fake_flow_state_engine": {required: "name", optional: "tags arn"},
	"fake_job":               {required: "name", identity: "name", isListed: true},
}

const fakeKnowledge = `
skip = ["*_alias"]

fact "owned" {
  source = "fake_owned"
  value  = data.names
}

fact "tagged" {
  source = "fake_tagged"
  value  = data.names
}

set_aside "cloud" {
  types  = ["fake_store_box"]
  when   = name == "default"
  reason = "the cloud made it"
  open   = true
}

set_aside "service" {
  types  = ["fake_store_box"]
  when   = contains(fact.owned, name)
  reason = "a stack owns ${name}"
}

global_ids {
  pattern    = "^arn:(?P<service>\\w+):(?P<scope>\\w+):(?P<kind>\\w+)/(?P<name>.+)$"
  scopes     = ["ours"]
  ids        = fact.tagged
  import_ids = [name]
  services   = { states = ["flow"] }
}`

func fakeSchemas() *protocol.Schemas {
	block := func(required, optional string) *tfjson.SchemaBlock {
		b := &tfjson.SchemaBlock{Attributes: map[string]*tfjson.SchemaAttribute{}}
		for _, name := range strings.Fields(required + " " + optional) {
			isRequired := slices.Contains(strings.Fields(required), name)
			b.Attributes[name] = &tfjson.SchemaAttribute{
				AttributeType: lo.Ternary(name == "tags", cty.Map(cty.String), cty.String), Required: isRequired,
				Optional: !isRequired,
			}
		}
		return b
	}
	names := map[string]*tfjson.SchemaAttribute{"names": {AttributeType: cty.List(cty.String), Computed: true}}
	s := &protocol.Schemas{
		Resources: map[string]*tfjson.SchemaBlock{}, Lists: map[string]*tfjson.SchemaBlock{},
		Identities: map[string]*tfjson.IdentitySchema{},
		DataSources: map[string]*tfjson.SchemaBlock{"fake_mail_topics": {Attributes: names}, "fake_owned": {},
			"fake_tagged": {}},
	}
	for name, t := range fakeTypes {
		s.Resources[name] = block(t.required, t.optional+" id")
		if t.isListed {
			s.Lists[name] = block(t.listedBy, "")
		}
		if t.identity != "" {
			s.Identities[name] = &tfjson.IdentitySchema{Attributes: lo.SliceToMap(strings.Fields(t.identity),
				func(a string) (string, *tfjson.IdentityAttribute) {
					return a, &tfjson.IdentityAttribute{IdentityType: cty.String, RequiredForImport: true}
				})}
		}
	}
	return s
}

// fakeProvider serves objects that are written as "TYPE IMPORT_ID name=value ...", where "#name" is a tag.
type fakeProvider struct {
	schemas *protocol.Schemas
	// byID and byIdentity are keyed by the type and one of the two.
	byID, byIdentity map[string]protocol.Object
	byType           map[string][]protocol.Object
	data             map[string][]string
	// before, if set, sees each call, such as "list fake_job" or "import fake_job a". An error fails the call.
	before func(ctx context.Context, call string) error

	mu    sync.Mutex
	calls []string
}

func newFake(objects ...string) *fakeProvider {
	f := &fakeProvider{
		schemas: fakeSchemas(), byID: map[string]protocol.Object{}, byIdentity: map[string]protocol.Object{},
		byType: map[string][]protocol.Object{}, data: map[string][]string{},
	}
	for _, line := range objects {
		words := strings.Fields(line)
		typeName, arguments := words[0], map[string]cty.Value{}
		for _, pair := range words[2:] {
			name, value, _ := strings.Cut(pair, "=")
			if tag, isTag := strings.CutPrefix(name, "#"); isTag {
				arguments["tags"] = cty.MapVal(map[string]cty.Value{tag: cty.StringVal(value)})
			} else {
				arguments[name] = cty.StringVal(value)
			}
		}
		o := protocol.Object{TypeName: typeName,
			Value: lo.Must(protocol.Fill(f.schemas.Resources[typeName], arguments))}
		if identity := fakeTypes[typeName].identity; identity != "" {
			o.Identity = cty.ObjectVal(lo.PickByKeys(arguments, strings.Fields(identity)))
		}
		f.byID[typeName+" "+words[1]], f.byIdentity[typeName+cloud.IdentityKey(o)] = o, o
		f.byType[typeName] = append(f.byType[typeName], o)
	}
	return f
}

func (f *fakeProvider) block(t testing.TB) Block {
	t.Helper()
	knowledge, err := listings.Parse("fake.hcl", []byte(fakeKnowledge))
	if err != nil {
		t.Fatal(err)
	}
	return Block{Name: "fake", Provider: "example/fake", Client: f, Schemas: f.schemas, knowledge: knowledge}
}

func (f *fakeProvider) called(ctx context.Context, call string) error {
	f.mu.Lock()
	f.calls = append(f.calls, call)
	f.mu.Unlock()
	if f.before == nil {
		return nil
	}
	return f.before(ctx, call)
}

func (f *fakeProvider) count(prefix string) int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return lo.CountBy(f.calls, func(call string) bool { return strings.HasPrefix(call, prefix) })
}

func (f *fakeProvider) orNull(typeName string, o protocol.Object) []protocol.Object {
	if o.TypeName == "" {
		o = protocol.Object{TypeName: typeName, Value: cty.NullVal(protocol.Type(f.schemas.Resources[typeName]))}
	}
	return []protocol.Object{o}
}

func (f *fakeProvider) Import(ctx context.Context, typeName, id string) ([]protocol.Object, error) {
	return f.orNull(typeName, f.byID[typeName+" "+id]), f.called(ctx, "import "+typeName+" "+id)
}

func (f *fakeProvider) ImportByIdentity(
	ctx context.Context, typeName string, identity map[string]cty.Value,
) ([]protocol.Object, error) {
	found := f.orNull(typeName, f.byIdentity[typeName+cty.ObjectVal(identity).GoString()])
	return found, f.called(ctx, "import "+typeName+" "+cloud.Target{Identity: identity}.String())
}

func (*fakeProvider) Read(_ context.Context, o protocol.Object) (protocol.Object, error) {
	return o, nil
}

func (*fakeProvider) Plan(context.Context, protocol.Object, cty.Value) (protocol.Change, error) {
	panic("an inventory plans nothing")
}

func (f *fakeProvider) List(
	ctx context.Context, typeName string, arguments map[string]cty.Value, _ bool,
) iter.Seq2[protocol.Listed, error] {
	return func(yield func(protocol.Listed, error) bool) {
		for _, o := range f.byType[typeName] {
			fits := lo.EveryBy(lo.Keys(arguments), func(a string) bool {
				return o.Value.GetAttr(a).RawEquals(arguments[a])
			})
			if fits && !yield(protocol.Listed{Object: protocol.Object{TypeName: typeName, Identity: o.Identity}}, nil) {
				return
			}
		}
		if err := f.called(ctx, "list "+typeName); err != nil {
			yield(protocol.Listed{}, err)
		}
	}
}

func (f *fakeProvider) ReadDataSource(ctx context.Context, typeName string, _ map[string]cty.Value) (cty.Value, error) {
	names := lo.Map(f.data[typeName], func(name string, _ int) cty.Value { return cty.StringVal(name) })
	return cty.ObjectVal(map[string]cty.Value{"names": cty.TupleVal(names)}), f.called(ctx, "data "+typeName)
}
