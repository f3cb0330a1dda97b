package ids

import (
	"context"
	"iter"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/base/secret"
	"github.com/tfroundtrip/tfroundtrip/internal/search/cloud"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/ctyvalue"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// The fake provider has three types with one schema: one that can be listed, one whose
// identity is its name, and one that only imports by ID.
const (
	listable = "fake_listable"
	named    = "fake_named"
	plain    = "fake_plain"
)

var (
	forcesReplacement = []string{"cidr", "network_id", "key"}
	fakeSchema        = &tfjson.SchemaBlock{Attributes: map[string]*tfjson.SchemaAttribute{
		"id":            {AttributeType: cty.String, Computed: true},
		"name":          {AttributeType: cty.String, Optional: true},
		"bucket":        {AttributeType: cty.String, Optional: true, Computed: true},
		"bucket_prefix": {AttributeType: cty.String, Optional: true},
		"zone_ids":      {AttributeType: cty.List(cty.String), Optional: true},
		"cidr":          {AttributeType: cty.String, Optional: true},
		"network_id":    {AttributeType: cty.String, Required: true},
		"peer_id":       {AttributeType: cty.String, Optional: true},
		"key":           {AttributeType: cty.String, Optional: true},
		"kind":          {AttributeType: cty.String, Optional: true},
		"password":      {AttributeType: cty.String, Optional: true, Sensitive: true},
		"path":          {AttributeType: cty.String, Optional: true},
		"engine":        {AttributeType: cty.String, Required: true},
		"port":          {AttributeType: cty.Number, Optional: true},
		"public":        {AttributeType: cty.Bool, Optional: true},
		"home_id":       {AttributeType: cty.String, Optional: true, Computed: true},
		"links":         {AttributeType: cty.List(cty.Object(map[string]cty.Type{"network_id": cty.String})), Optional: true},
		"tags_all":      {AttributeType: cty.Map(cty.String), Optional: true, Computed: true},
		"tags":          {AttributeType: cty.Map(cty.String), Optional: true},
	}}
	fakeSchemas = &protocol.Schemas{
		Resources: map[string]*tfjson.SchemaBlock{listable: fakeSchema, named: fakeSchema, plain: fakeSchema},
		Lists:     map[string]*tfjson.SchemaBlock{listable: {}},
		Identities: map[string]*tfjson.IdentitySchema{
			listable: {Attributes: map[string]*tfjson.IdentityAttribute{"id": {IdentityType: cty.String, RequiredForImport: true}}},
			named:    {Attributes: map[string]*tfjson.IdentityAttribute{"name": {IdentityType: cty.String, RequiredForImport: true}}},
		},
	}
)

// values are arguments by name. A name that begins with "#" is a tag, and one with "+" is a default
// tag. The value "?" is unknown, and "links" is a nested block with a reference.
type values map[string]string

func (v values) object(t *testing.T) cty.Value {
	arguments, tags, defaultTags := map[string]cty.Value{}, map[string]cty.Value{}, map[string]cty.Value{}
	for name, value := range v {
		switch {
		case name[0] == '#':
			tags[name[1:]] = cty.StringVal(value)
			arguments["tags"] = cty.MapVal(tags)
		case name[0] == '+':
			defaultTags[name[1:]] = cty.StringVal(value)
			arguments["tags_all"] = cty.MapVal(defaultTags)
		case name == "links":
			network := lo.Ternary(value == "?", cty.UnknownVal(cty.String), cty.StringVal(value))
			arguments[name] = cty.ListVal([]cty.Value{cty.ObjectVal(map[string]cty.Value{"network_id": network})})
		case value == "?":
			arguments[name] = cty.UnknownVal(cty.String)
		case name == "zone_ids":
			var ids []cty.Value
			for _, id := range strings.Fields(value) {
				ids = append(ids, cty.StringVal(id))
			}
			arguments[name] = cty.ListVal(ids)
		default:
			arguments[name] = cty.StringVal(value)
		}
	}
	object, err := protocol.Fill(fakeSchema, arguments)
	if err != nil {
		t.Fatal(err)
	}
	return object
}

type fakeProvider struct {
	objects []cty.Value
	// listErr ends a listing after its first object.
	listErr error
	// denied is the ID of an object that may not be read. A listing skips it without an error.
	denied string
	// readsAlways has a listing read each object even if no values are wanted, and log what it skips.
	readsAlways bool
	// echoes makes an object of any ID that names none.
	echoes bool
	plans  atomic.Int64
}

func (f *fakeProvider) find(typeName, name, value string) []protocol.Object {
	found := protocol.Object{TypeName: typeName, Value: cty.NullVal(protocol.Type(fakeSchema))}
	if i := slices.IndexFunc(f.objects, func(o cty.Value) bool { return ctyvalue.Text(o.GetAttr(name)) == value }); i >= 0 {
		found.Value = f.objects[i]
	} else if f.echoes {
		found.Value, _ = protocol.Fill(fakeSchema, map[string]cty.Value{"id": cty.StringVal(value), "name": cty.StringVal(value)})
	}
	return []protocol.Object{found}
}

func (f *fakeProvider) Import(_ context.Context, typeName, id string) ([]protocol.Object, error) {
	if id == f.denied {
		return nil, &protocol.Diagnostic{Summary: "AccessDenied"}
	}
	return f.find(typeName, "id", id), nil
}

func (f *fakeProvider) ImportByIdentity(ctx context.Context, typeName string, identity map[string]cty.Value) ([]protocol.Object, error) {
	if id := ctyvalue.Text(identity["id"]); id != "" {
		return f.Import(ctx, typeName, id)
	}
	return f.find(typeName, "name", ctyvalue.Text(identity["name"])), nil
}

func (f *fakeProvider) Read(_ context.Context, object protocol.Object) (protocol.Object, error) {
	return object, nil
}

func (f *fakeProvider) Plan(_ context.Context, prior protocol.Object, config cty.Value) (protocol.Change, error) {
	f.plans.Add(1)
	planned := config.AsValueMap()
	for _, computed := range []string{"bucket", "home_id"} {
		if planned[computed].IsNull() {
			planned[computed] = prior.Value.GetAttr(computed)
		}
	}
	change := protocol.Change{Prior: prior, Planned: protocol.Object{Value: cty.ObjectVal(planned)}}
	for _, name := range forcesReplacement {
		if !prior.Value.GetAttr(name).RawEquals(config.GetAttr(name)) {
			change.Replace = append(change.Replace, cty.GetAttrPath(name))
		}
	}
	return change, nil
}

func (f *fakeProvider) List(
	_ context.Context, typeName string, _ map[string]cty.Value, withValues bool,
) iter.Seq2[protocol.Listed, error] {
	return func(yield func(protocol.Listed, error) bool) {
		for _, value := range f.objects {
			if ctyvalue.Text(value.GetAttr("id")) == f.denied && (withValues || f.readsAlways) {
				continue
			}
			object := protocol.Object{TypeName: typeName, Identity: cty.ObjectVal(map[string]cty.Value{"id": value.GetAttr("id")})}
			if withValues {
				object.Value = value
			}
			if !yield(protocol.Listed{Object: object}, f.listErr) {
				return
			}
		}
		if f.readsAlways && f.denied != "" {
			yield(protocol.Listed{}, &protocol.SkippedError{Logged: "AccessDenied"})
		}
	}
}

func (f *fakeProvider) ReadDataSource(context.Context, string, map[string]cty.Value) (cty.Value, error) {
	return cty.NilVal, &protocol.Diagnostic{Summary: "no data sources"}
}

// world is a search among objects of one type, with no engine.
type world struct {
	*Search
	t        *testing.T
	typeName string
	provider *fakeProvider
	reader   *cloud.Reader
	// ignored is the ignore_changes of every resource.
	ignored []string
	// argumentSources says which blocks an argument of every resource comes from.
	argumentSources map[string][]string
	// row is what the table knows of the type.
	row providers.Lookup
}

func newWorld(t *testing.T, typeName string, objects ...values) *world {
	w := &world{t: t, typeName: typeName, provider: &fakeProvider{}}
	w.Search = &Search{Root: &plan.Root{Secrets: &secret.Set{}},
		entries: map[string]*entry{}, instances: map[string][]string{}, owners: cloud.Owners{}, contested: cloud.Owners{}}
	w.reader = &cloud.Reader{Provider: w.provider, Schemas: fakeSchemas}
	for _, object := range objects {
		w.provider.objects = append(w.provider.objects, object.object(t))
	}
	return w
}

// find searches for resources called a, b and so on. A nil keeps the result of an earlier search.
func (w *world) find(configs ...values) (rows []result.Discovery) {
	for i, config := range configs {
		if config == nil {
			continue
		}
		addr, value := w.typeName+"."+string(rune('a'+i)), config.object(w.t)
		create := protocol.Change{Config: value, Planned: protocol.Object{TypeName: w.typeName, Value: value}}
		w.entries[addr] = &entry{row: result.Discovery{Address: addr}, resource: newResource(addr, w.reader, create, w.Secrets)}
		r := w.entries[addr].resource
		r.ignored, r.row, r.sources = w.ignored, w.row, w.argumentSources
		w.instances[addr] = []string{addr}
	}
	w.readOtherStates(w.t.Context())
	w.match(w.t.Context(), func(*entry) bool { return true })
	w.inheritAbsence(w.t.Context())
	for _, e := range w.sortedEntries() {
		rows = append(rows, e.row)
	}
	return rows
}
