package rehearse

import (
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/base/secret"
	"github.com/tfroundtrip/tfroundtrip/internal/record/traffic"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
)

func providerSchemas() *protocol.Schemas {
	optional := &tfjson.SchemaAttribute{AttributeType: cty.String, Optional: true}
	byKey := &tfjson.SchemaAttribute{AttributeType: cty.Map(cty.String), Optional: true}
	block := func(attributes map[string]*tfjson.SchemaAttribute) *tfjson.SchemaBlockType {
		return &tfjson.SchemaBlockType{NestingMode: tfjson.SchemaNestingModeList, Block: &tfjson.SchemaBlock{Attributes: attributes}}
	}
	return &protocol.Schemas{Provider: &tfjson.SchemaBlock{
		Attributes: map[string]*tfjson.SchemaAttribute{
			"region": optional, "profile": optional, "secret_key": optional, "address": optional, "http_proxy": optional, "identity": optional,
			"key_data": optional, "cluster_ca_certificate": optional, "config_context": optional,
			"pin": {AttributeType: cty.String, Optional: true, Sensitive: true}, "parameters": byKey, "extra_headers": byKey, "default_labels": byKey,
		},
		NestedBlocks: map[string]*tfjson.SchemaBlockType{
			"exec":  block(map[string]*tfjson.SchemaAttribute{"command": optional}),
			"login": block(map[string]*tfjson.SchemaAttribute{"key_file": {AttributeType: cty.String, Required: true}}),
		},
	}}
}

func oneBlock(name, value string) cty.Value {
	return cty.ListVal([]cty.Value{cty.ObjectVal(map[string]cty.Value{name: cty.StringVal(value)})})
}

func oneKey(key, value string) cty.Value {
	return cty.MapVal(map[string]cty.Value{key: cty.StringVal(value)})
}

// In each case HIDE must not reach the provider, and KEEP must.
func TestProviderBlocksLoseTheirCredentials(t *testing.T) {
	for name, test := range map[string]struct {
		argument string
		value    cty.Value
		refusal  string
	}{
		"a setting":                {argument: "region", value: cty.StringVal("KEEP")},
		"a label":                  {argument: "default_labels", value: oneKey("secret", "KEEP")},
		"a credential by its name": {argument: "secret_key", value: cty.StringVal("HIDE-this-long-key")},
		"a short sensitive value":  {argument: "pin", value: cty.StringVal("HIDE")},
		"a key of a map":           {argument: "parameters", value: oneKey("password", "HIDE")},
		"a header":                 {argument: "extra_headers", value: oneKey("X-Gateway", "HIDE")},
		"a password in a URL":      {argument: "address", value: cty.StringVal("https://me:HIDE@KEEP.example.com")},
		"a profile":                {argument: "profile", value: cty.StringVal("HIDE")},
		"a program":                {argument: "exec", value: oneBlock("command", "HIDE")},
		"a path":                   {argument: "identity", value: cty.StringVal("~/HIDE.pem")},
		"a client's key":           {argument: "key_data", value: cty.StringVal("HIDE")},
		"an authority":             {argument: "cluster_ca_certificate", value: cty.StringVal("HIDE")},
		"a required file":          {"login", oneBlock("key_file", "key.pem"), "cannot be stripped"},
		"a server on loopback":     {"address", cty.StringVal("http://127.0.0.1:8200"), "in the environment instead"},
		"a proxy":                  {argument: "http_proxy", value: cty.StringVal("http://HIDE.example.com")},
		"one with no scheme":       {"address", cty.StringVal("localhost:8500"), "in the environment instead"},
		"a context":                {argument: "config_context", value: cty.StringVal("HIDE")},
		"an unknown value":         {"region", cty.UnknownVal(cty.String), "not known until apply"},
	} {
		t.Run(name, func(t *testing.T) {
			in := &instance{schemas: providerSchemas()}
			config, err := protocol.Fill(in.schemas.Provider, map[string]cty.Value{test.argument: test.value})
			if err != nil {
				t.Fatal(err)
			}
			if in.Configure, err = in.schemas.WithProviderConfig(protocol.Request{}, config); err != nil {
				t.Fatal(err)
			}
			var secrets secret.Set
			in.learnSecrets(&secrets)
			stripped, err := in.withoutCredentials(config, secrets.Scrub)
			if (err != nil) != (test.refusal != "") || err != nil && !strings.Contains(err.Error(), test.refusal) {
				t.Fatalf("error = %v, want %q", err, test.refusal)
			}
			before, after := string(in.Configure.Body), string(stripped.Body)
			if strings.Contains(after, "HIDE") || strings.Contains(before, "KEEP") != strings.Contains(after, "KEEP") {
				t.Errorf("the provider would get %q", after)
			}
		})
	}
}

func TestAChangeIsScrubbedWhereverItHoldsASecret(t *testing.T) {
	replace := strings.NewReplacer("HIDE", "gone", "123456", "999999").Replace
	value := cty.ObjectVal(map[string]cty.Value{
		"set": cty.SetVal([]cty.Value{cty.StringVal("a HIDE")}), "map": oneKey("HIDE", "b"), "number": cty.NumberIntVal(123456),
	})
	object := protocol.Object{Value: value, Identity: oneKey("id", "HIDE"), Private: []byte(`{"a":"HIDE"}`)}
	got, err := scrubChange(protocol.Change{Prior: object, Planned: object, Config: value}, replace)
	all := got.Config.GoString()
	for _, o := range []protocol.Object{got.Prior, got.Planned} {
		all += o.Value.GoString() + o.Identity.GoString() + string(o.Private)
	}
	if err != nil || strings.Contains(all, "HIDE") || strings.Contains(all, "123456") {
		t.Errorf("error %v, and the provider would get %s", err, all)
	}
}

func TestAChangeBetweenTwoCredentialsIsNotRehearsed(t *testing.T) {
	change := protocol.Change{
		Prior: protocol.Object{Value: oneKey("token", "old")}, Planned: protocol.Object{Value: oneKey("token", "new")}, Config: oneKey("token", "new"),
	}
	if _, err := scrubChange(change, strings.NewReplacer("old", traffic.DummyCredential, "new", traffic.DummyCredential).Replace); err == nil {
		t.Error("the update would seem to change nothing, and so to send nothing")
	}
}

func TestOnlyKnownOrNamedProvidersAreRehearsed(t *testing.T) {
	for _, test := range []struct {
		provider                  string
		named, rehearsed, records bool
	}{
		{"hashicorp/aws", false, true, true},
		{"hashicorp/random", false, true, false},
		{"hashicorp/vault", false, false, false},
		{"hashicorp/vault", true, true, true},
		{"hashicorp/local", true, false, false},
		{"cyrilgdn/postgresql", true, false, false},
		{"someone/aws", false, false, false},
	} {
		rehearsed := refusal(test.provider, test.named) == nil
		if records := NeedsRecording(test.provider, test.named); rehearsed != test.rehearsed || records != test.records {
			t.Errorf("%+v: rehearsed %t, recorded %t", test, rehearsed, records)
		}
	}
}
