package tfstate

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"strings"

	tfaddr "github.com/hashicorp/terraform-registry-address"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/ctyvalue"
)

// Object is one instance of a managed resource.
type Object struct {
	owner  resource
	fields fields
}

// NewObject makes up an object of the root module, with some string attributes.
func NewObject(provider ProviderConfig, typeName, name string, attributes map[string]string) Object {
	address := strings.TrimSuffix(fmt.Sprintf("provider[%q].%s", provider.Source.String(), provider.Alias), ".")
	encoded, _ := json.Marshal(attributes) // Strings always encode.
	return Object{
		owner:  resource{Mode: "managed", Type: typeName, Name: name, Provider: address},
		fields: fields{"schema_version": json.RawMessage("0"), "attributes": encoded},
	}
}

// Address is the object's instance address.
func (o Object) Address() string {
	addr := strings.TrimPrefix(o.owner.Module+"."+o.owner.Type+"."+o.owner.Name, ".")
	switch key := o.fields["index_key"]; {
	case key == nil:
		return addr
	case key[0] == '"':
		return addr + "[" + ctyvalue.Quote(o.text("index_key")) + "]"
	default:
		return addr + "[" + string(key) + "]"
	}
}

// Type is the object's resource type.
func (o Object) Type() string { return o.owner.Type }

// ID is the object's id attribute, if it has one that is a string.
func (o Object) ID() string {
	var attributes struct{ ID string }
	_ = json.Unmarshal(o.fields["attributes"], &attributes) // Another type leaves it empty.
	return attributes.ID
}

// Attributes are the object's values as JSON.
func (o Object) Attributes() json.RawMessage { return o.fields["attributes"] }

// Private is the provider's own data about the object.
func (o Object) Private() (data []byte) {
	_ = json.Unmarshal(o.fields["private"], &data) // A missing field leaves it empty.
	return data
}

// Identity is the object's resource identity as JSON, or nil.
func (o Object) Identity() json.RawMessage { return o.fields["identity"] }

// As gives the same object as the only instance of another resource of its
// type, with no dependencies.
func (o Object) As(module, name string) Object {
	o.owner.Module, o.owner.Name = module, name
	o.fields = maps.Clone(o.fields)
	delete(o.fields, "index_key")
	delete(o.fields, "dependencies")
	return o
}

func (o Object) text(field string) string {
	var text string
	_ = json.Unmarshal(o.fields[field], &text) // A missing field leaves it empty.
	return text
}

var providerAddress = regexp.MustCompile(`^(?:(.*)\.)?provider\["([^"]+)"\](?:\.(.+))?$`)

// ProviderConfig is the provider block that manages an object.
type ProviderConfig struct {
	// Module is the address of the module with the block; empty for the root.
	Module string
	Source tfaddr.Provider
	Alias  string
}

// Provider tells which provider block manages the object.
func (o Object) Provider() (ProviderConfig, error) {
	text := o.owner.Provider
	if text == "" {
		// OpenTofu stores it by instance when the provider has for_each.
		text = o.text("provider")
	}
	parts := providerAddress.FindStringSubmatch(text)
	if parts == nil {
		return ProviderConfig{}, fmt.Errorf("%s has the unknown provider address %q", o.Address(), text)
	}
	source, err := tfaddr.ParseProviderSource(parts[2])
	return ProviderConfig{Module: parts[1], Source: source, Alias: parts[3]}, err
}
