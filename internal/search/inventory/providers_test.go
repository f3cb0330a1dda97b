//go:build slow

package inventory

import (
	"slices"
	"testing"

	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/host"
	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
	"github.com/tfroundtrip/tfroundtrip/internal/testenv/account"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers/listings"
)

// realBlock starts a real provider, with no engine.
func realBlock(t *testing.T, source, version string, env []string, arguments map[string]cty.Value) Block {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	p := testenv.Provider(t, testenv.Engine(t, "terraform@1.15.5"), source, version)
	h, err := host.Start(t.Context(), host.Config{
		Providers: []host.Provider{{Source: p.Source.String(), Name: source, Binary: p.Binary, Key: p.Key, Env: env}},
		Dir:       t.TempDir(), SchemaDir: testenv.Cache(t).SchemaDir(), Types: []string{}, ReadOnly: true,
	})
	check(err)
	t.Cleanup(h.Close)
	unconfigured, err := h.Client(protocol.Instance{Provider: source})
	check(err)
	defer unconfigured.Close()
	config, err := protocol.Fill(unconfigured.Schemas.Provider, arguments)
	check(err)
	configure, err := unconfigured.Schemas.WithProviderConfig(protocol.Request{Method: protocol.ConfigureProvider}, config)
	check(err)
	client, err := h.ClientOfAllTypes(t.Context(), protocol.Instance{Provider: source, Configure: configure})
	check(err)
	t.Cleanup(client.Close)
	return Block{Name: "default", Provider: source, Client: client, Schemas: client.Schemas}
}

func awsBlock(t *testing.T, version string, env []string) Block {
	return realBlock(t, "hashicorp/aws", version, env, map[string]cty.Value{
		"s3_use_path_style": cty.True, "skip_credentials_validation": cty.True, "skip_requesting_account_id": cty.True,
		// moto answers a call that it lacks with an error that the provider would repeat for minutes.
		"max_retries": cty.NumberIntVal(1),
	})
}

// compare gives the objects of the manifest that were not offered, and those that were offered wrongly.
func compare(found *Inventory, truth []account.Object) (missed, wrong []string) {
	var offered, wanted []string
	for _, o := range found.Objects {
		if o.SetAside == nil {
			offered = append(offered, o.TypeName+" "+o.Target.String())
		}
	}
	for _, o := range truth {
		if o.State != account.Foreign {
			wanted = append(wanted, o.Type+" "+o.ID)
		}
	}
	return lo.Difference(wanted, offered)
}

func TestAnAccountBuiltByHand(t *testing.T) {
	moto := testenv.Moto(t)
	made := account.Make(t, moto)
	block := awsBlock(t, "6.46.0", moto.Env)
	found, err := List(t.Context(), []Block{block}, Options{})
	if err != nil {
		t.Fatal(err)
	}
	missed, wrong := compare(found, made.Objects)
	if len(missed)*10 > len(made.Objects) || len(wrong) > 0 {
		t.Errorf("missed %q\noffered wrongly %q", missed, wrong)
	}
	for _, row := range newCatalog(block, newWalk(block, Options{}, nil).reader, nil).knowledge.Types {
		if block.Schemas.Resources[row.Type] == nil || slices.ContainsFunc(row.Lists, func(l listings.List) bool {
			return l.Source != "" && block.Schemas.DataSources[l.Source] == nil
		}) {
			t.Errorf("the row of %s names a type or a data source that the provider lacks", row.Type)
		}
	}
}
