package host

import (
	"fmt"
	"strings"

	"github.com/vmihailenco/msgpack/v5"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/tfroundtrip/tfroundtrip/internal/base/crash"
)

// effect says what a call may change.
type effect int

const (
	// reads change nothing, so they can be repeated after a crash.
	reads effect = iota
	// setsUp calls are part of a plan, but cannot be repeated: they take a lease, or configure.
	setsUp
	// writes change infrastructure or stored state.
	writes
)

// method is what the host knows of one RPC of the plugin protocol.
type method struct {
	// name is the method's name in protocol 6, whichever protocol is spoken.
	name   string
	effect effect
	// typeName and diagnostics are field numbers in the request and the reply, or 0.
	typeName, diagnostics protowire.Number
	streams               bool
}

const (
	getSchema        = "GetProviderSchema"
	getIdentities    = "GetResourceIdentitySchemas"
	validateProvider = "ValidateProviderConfig"
	configure        = "ConfigureProvider"
	importResource   = "ImportResourceState"
	callFunction     = "CallFunction"
	stopProvider     = "StopProvider"
)

var methods = map[string]method{
	getSchema:                         {diagnostics: 4},
	getIdentities:                     {diagnostics: 2},
	"GetMetadata":                     {diagnostics: 2},
	"GetFunctions":                    {diagnostics: 2},
	callFunction:                      {},
	stopProvider:                      {},
	validateProvider:                  {diagnostics: 2},
	configure:                         {effect: setsUp, diagnostics: 1},
	"ValidateResourceConfig":          {typeName: 1, diagnostics: 1},
	"ValidateDataResourceConfig":      {typeName: 1, diagnostics: 1},
	"ValidateEphemeralResourceConfig": {typeName: 1, diagnostics: 1},
	"ValidateListResourceConfig":      {typeName: 1, diagnostics: 1},
	"ValidateActionConfig":            {typeName: 1, diagnostics: 1},
	"ValidateStateStoreConfig":        {typeName: 1, diagnostics: 1},
	"UpgradeResourceState":            {typeName: 1, diagnostics: 2},
	"UpgradeResourceIdentity":         {typeName: 1, diagnostics: 2},
	"MoveResourceState":               {typeName: 5, diagnostics: 2},
	"ReadResource":                    {typeName: 1, diagnostics: 2},
	"ReadDataSource":                  {typeName: 1, diagnostics: 2},
	"PlanResourceChange":              {typeName: 1, diagnostics: 4},
	"PlanAction":                      {typeName: 1, diagnostics: 1},
	importResource:                    {typeName: 1, diagnostics: 2},
	"GenerateResourceConfig":          {typeName: 1, diagnostics: 2},
	"GetStates":                       {typeName: 1, diagnostics: 2},
	"ListResource":                    {streams: true},
	"ReadStateBytes":                  {streams: true},
	"OpenEphemeralResource":           {effect: setsUp, typeName: 1, diagnostics: 1},
	"RenewEphemeralResource":          {effect: setsUp, typeName: 1, diagnostics: 1},
	"CloseEphemeralResource":          {effect: setsUp, typeName: 1, diagnostics: 1},
	"ConfigureStateStore":             {effect: setsUp, typeName: 1, diagnostics: 1},
	"ApplyResourceChange":             {effect: writes, typeName: 1, diagnostics: 3},
	"LockState":                       {effect: writes, typeName: 1, diagnostics: 2},
	"UnlockState":                     {effect: writes, typeName: 1, diagnostics: 1},
	"DeleteState":                     {effect: writes, typeName: 1, diagnostics: 1},
	"InvokeAction":                    {effect: writes, streams: true},
	"WriteStateBytes":                 {effect: writes, streams: true},
}

// inProtocol5 holds the names that differ in protocol 5.
var inProtocol5 = map[string]string{
	getSchema:                    "GetSchema",
	validateProvider:             "PrepareProviderConfig",
	configure:                    "Configure",
	stopProvider:                 "Stop",
	"ValidateResourceConfig":     "ValidateResourceTypeConfig",
	"ValidateDataResourceConfig": "ValidateDataSourceConfig",
}

// methodNamed takes a name of either protocol. A method that a later protocol
// adds is not known, and is assumed to write and to stream.
func methodNamed(name string) (m method, known bool) {
	for name6, name5 := range inProtocol5 {
		if name == name5 {
			name = name6
		}
	}
	m, known = methods[name]
	if !known {
		m = method{effect: writes, streams: true}
	}
	m.name = name
	return m, known
}

func service(protocol int) string {
	return fmt.Sprintf("/tfplugin%d.Provider/", protocol)
}

func (m method) path(protocol int) string {
	if name, ok := inProtocol5[m.name]; ok && protocol == 5 {
		return service(protocol) + name
	}
	return service(protocol) + m.name
}

// request is one unary call, or the start of a streaming one.
type request struct {
	method method
	body   []byte
}

func newRequest(name string, body []byte) request {
	m, _ := methodNamed(name)
	return request{method: m, body: body}
}

func (r request) typeName() string {
	return string(field(r.body, r.method.typeName))
}

func (r request) describe(role crash.Role) crash.Call {
	const importID, priorState, asMsgpack = 2, 2, 1
	call := crash.Call{Method: r.method.name, TypeName: r.typeName(), Role: role}
	switch r.method.name {
	case importResource:
		call.ImportID = string(field(r.body, importID))
	case "ReadResource", "PlanResourceChange", "ApplyResourceChange":
		var state struct {
			ID string `msgpack:"id"`
		}
		_ = msgpack.Unmarshal(field(field(r.body, priorState), asMsgpack), &state)
		call.ObjectID = state.ID
	}
	return call
}

// String names the call in a message.
func (r request) String() string {
	return strings.TrimSuffix(r.method.name+" of "+r.typeName(), " of ")
}
