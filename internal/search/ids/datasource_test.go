package ids

import (
	"context"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/ctyvalue"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// withDataSource answers a lookup with the first object of that name.
type withDataSource struct{ *fakeProvider }

func (p withDataSource) ReadDataSource(_ context.Context, typeName string, arguments map[string]cty.Value) (cty.Value, error) {
	if found := p.find(typeName, "name", ctyvalue.Text(arguments["name"]))[0].Value; !found.IsNull() {
		return found, nil
	}
	return cty.NilVal, &protocol.Diagnostic{Summary: "not found"}
}

func TestADataSourceFindsAnObjectByName(t *testing.T) {
	w := newWorld(t, plain,
		values{"id": "1", "name": "same", "port": "80"},
		values{"id": "2", "name": "drifted", "port": "80"},
		values{"id": "3", "name": "elsewhere", "network_id": "net-2"},
	)
	schemas := *fakeSchemas
	schemas.DataSources = map[string]*tfjson.SchemaBlock{
		plain: {Attributes: map[string]*tfjson.SchemaAttribute{"name": {AttributeType: cty.String, Required: true}}},
	}
	w.reader.Provider, w.reader.Schemas = withDataSource{w.provider}, &schemas
	rows := w.find(
		values{"name": "same", "port": "80"},
		values{"name": "drifted", "port": "81"},
		values{"name": "elsewhere", "network_id": "net-1"},
		values{"name": "missing"},
	)
	if rows[0].Outcome != result.Found || rows[0].ID != "1" || rows[1].Outcome != result.Ambiguous {
		t.Errorf("got %+v", rows[:2])
	}
	for _, row := range rows[2:] {
		if row.Outcome == result.Found || row.Outcome == result.Absent {
			t.Errorf("nothing is proven of %+v", row)
		}
	}
}
