//go:build slow

package inventory

import (
	"net/http"
	"slices"
	"strings"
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
	configure, err := unconfigured.Schemas.WithProviderConfig(protocol.Request{Method: protocol.ConfigureProvider},
		config)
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
	t.Logf("missed %d of %d: %q", len(missed), len(made.Objects), missed)
	if len(missed)*10 > len(made.Objects) || len(wrong) > 0 {
		t.Errorf("missed %q\noffered wrongly %q", missed, wrong)
	}
	wantRowsToFit(t, block)
}

// wantRowsToFit fails for a row that would be ignored in silence.
func wantRowsToFit(t *testing.T, block Block) {
	t.Helper()
	knowledge := listings.For(block.Provider)
	types, sources := []string{}, []string{}
	for _, row := range knowledge.Types {
		types = append(types, row.Type, row.AlsoOf, strings.TrimPrefix(row.Parent, listings.NoParent))
		for _, l := range row.Lists {
			types, sources = append(types, l.From, l.Through), append(sources, l.Source)
		}
	}
	for _, fact := range knowledge.Facts {
		types, sources = append(types, fact.From), append(sources, fact.Source)
	}
	sources = append(sources, lo.FromPtr(knowledge.Regions).Source)
	for _, rule := range knowledge.Rules {
		types = append(types, lo.Reject(rule.Types, func(glob string, _ int) bool {
			return strings.Contains(glob, "*")
		})...)
	}
	unknown := slices.Concat(
		lo.Without(types, lo.Keys(block.Schemas.Resources)...), lo.Without(sources,
			lo.Keys(block.Schemas.DataSources)...))
	if unknown = lo.Compact(unknown); len(unknown) > 0 {
		t.Errorf("the provider lacks %q", unknown)
	}
}

func TestTheGoogleTypesOfTheLibrary(t *testing.T) {
	env := testenv.GoogleWithListings(t)
	send := func(service, method, path, body string) {
		t.Helper()
		pair, _ := lo.Find(env, func(pair string) bool { return strings.HasPrefix(pair, "GOOGLE_"+service+"_CUSTOM") })
		_, endpoint, _ := strings.Cut(pair, "=")
		request := lo.Must(http.NewRequestWithContext(t.Context(), method, endpoint+path, strings.NewReader(body)))
		request.Header.Set("Authorization", "Bearer dummy")
		reply, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		if reply.Body.Close(); reply.StatusCode != http.StatusOK {
			t.Fatalf("%s %s: %s", method, path, reply.Status)
		}
	}
	const shop, publisher = "projects/shop/", "roles/pubsub.publisher serviceAccount:ci@shop.iam.gserviceaccount.com"
	role, member, _ := strings.Cut(publisher, " ")
	send("STORAGE", "POST", "b?project=shop", `{"name": "reports"}`)
	send("PUBSUB", "PUT", shop+"topics/orders", `{}`)
	send("PUBSUB", "PUT", shop+"topics/builds", `{"labels": {"goog-managed-by": "cloudfunctions"}}`)
	send("PUBSUB", "PUT", shop+"subscriptions/shipping", `{"topic": "projects/shop/topics/orders"}`)
	send("PUBSUB", "POST", shop+"topics/orders:setIamPolicy",
		`{"policy": {"bindings": [{"role": "`+role+`", "members": ["`+member+`"]}]}}`)
	send("SECRET_MANAGER", "POST", shop+"secrets?secretId=database", `{"replication": {"automatic": {}}}`)
	send("SECRET_MANAGER", "POST", shop+"secrets?secretId=empty", `{"replication": {"automatic": {}}}`)
	send("SECRET_MANAGER", "POST", shop+"secrets/database:addVersion", `{"payload": {"data": "bm90LXJlYWw="}}`)

	block := realBlock(t, "hashicorp/google", testenv.GoogleProviderVersion, env,
		map[string]cty.Value{"project": cty.StringVal("shop")})
	// The mocks have no service accounts.
	found, err := List(t.Context(), []Block{block}, Options{ExcludeTypes: []string{"google_service_account"}})
	if err != nil {
		t.Fatal(err)
	}
	missed, wrong := compare(found, []account.Object{
		{Type: "google_storage_bucket", ID: "reports"},
		{Type: "google_pubsub_topic", ID: shop + "topics/orders"},
		{Type: "google_pubsub_topic_iam_member", ID: shop + "topics/orders " + publisher},
		{Type: "google_pubsub_subscription", ID: shop + "subscriptions/shipping"},
		{Type: "google_secret_manager_secret", ID: shop + "secrets/database"},
		{Type: "google_secret_manager_secret", ID: shop + "secrets/empty"},
		{Type: "google_secret_manager_secret_version", ID: shop + "secrets/database/versions/1"},
	})
	if len(missed) > 0 || len(wrong) > 0 || len(found.Failures) > 0 {
		t.Errorf("missed %q\noffered wrongly %q\nfailures %v", missed, wrong, found.Failures)
	}
	wantRowsToFit(t, block)
}
