package protocol

import (
	"fmt"

	"google.golang.org/protobuf/encoding/protowire"
)

// The methods that other packages name, as protocol 6 spells them.
const (
	GetProviderSchema          = "GetProviderSchema"
	GetResourceIdentitySchemas = "GetResourceIdentitySchemas"
	ValidateProviderConfig     = "ValidateProviderConfig"
	ValidateResourceConfig     = "ValidateResourceConfig"
	ConfigureProvider          = "ConfigureProvider"
	UpgradeResourceState       = "UpgradeResourceState"
	ImportResourceState        = "ImportResourceState"
	ReadResource               = "ReadResource"
	ReadDataSource             = "ReadDataSource"
	PlanResourceChange         = "PlanResourceChange"
	ApplyResourceChange        = "ApplyResourceChange"
	ListResource               = "ListResource"
	CallFunction               = "CallFunction"
	StopProvider               = "StopProvider"
)

// Effect says what a call may change.
type Effect int

// The effects. The zero value is the worst, so that an unknown method has it.
const (
	// Writes calls change infrastructure or stored state.
	Writes Effect = iota
	// SetsUp calls are part of a plan, but cannot be repeated: they take a lease, or configure.
	SetsUp
	// Reads calls change nothing, so they can be repeated after a crash.
	Reads
)

// method is what we know of one RPC of the plugin protocol.
type method struct {
	effect Effect
	// typeName and diagnostics are field numbers in the request and the reply, or 0.
	typeName, diagnostics protowire.Number
	streams               bool
}

var methods = map[string]method{
	GetProviderSchema:                 {effect: Reads, diagnostics: 4},
	GetResourceIdentitySchemas:        {effect: Reads, diagnostics: 2},
	"GetMetadata":                     {effect: Reads, diagnostics: 2},
	"GetFunctions":                    {effect: Reads, diagnostics: 2},
	CallFunction:                      {effect: Reads},
	StopProvider:                      {effect: Reads},
	ValidateProviderConfig:            {effect: Reads, diagnostics: 2},
	ConfigureProvider:                 {effect: SetsUp, diagnostics: 1},
	ValidateResourceConfig:            {effect: Reads, typeName: 1, diagnostics: 1},
	"ValidateDataResourceConfig":      {effect: Reads, typeName: 1, diagnostics: 1},
	"ValidateEphemeralResourceConfig": {effect: Reads, typeName: 1, diagnostics: 1},
	"ValidateListResourceConfig":      {effect: Reads, typeName: 1, diagnostics: 1},
	"ValidateActionConfig":            {effect: Reads, typeName: 1, diagnostics: 1},
	"ValidateStateStoreConfig":        {effect: Reads, typeName: 1, diagnostics: 1},
	UpgradeResourceState:              {effect: Reads, typeName: 1, diagnostics: 2},
	"UpgradeResourceIdentity":         {effect: Reads, typeName: 1, diagnostics: 2},
	"MoveResourceState":               {effect: Reads, typeName: 5, diagnostics: 2},
	ReadResource:                      {effect: Reads, typeName: 1, diagnostics: 2},
	ReadDataSource:                    {effect: Reads, typeName: 1, diagnostics: 2},
	PlanResourceChange:                {effect: Reads, typeName: 1, diagnostics: 4},
	"PlanAction":                      {effect: Reads, typeName: 1, diagnostics: 1},
	ImportResourceState:               {effect: Reads, typeName: 1, diagnostics: 2},
	"GenerateResourceConfig":          {effect: Reads, typeName: 1, diagnostics: 2},
	"GetStates":                       {effect: Reads, typeName: 1, diagnostics: 2},
	ListResource:                      {effect: Reads, typeName: 1, diagnostics: 4, streams: true},
	"ReadStateBytes":                  {effect: Reads, streams: true},
	"OpenEphemeralResource":           {effect: SetsUp, typeName: 1, diagnostics: 1},
	"RenewEphemeralResource":          {effect: SetsUp, typeName: 1, diagnostics: 1},
	"CloseEphemeralResource":          {effect: SetsUp, typeName: 1, diagnostics: 1},
	"ConfigureStateStore":             {effect: SetsUp, typeName: 1, diagnostics: 1},
	ApplyResourceChange:               {effect: Writes, typeName: 1, diagnostics: 3},
	"LockState":                       {effect: Writes, typeName: 1, diagnostics: 2},
	"UnlockState":                     {effect: Writes, typeName: 1, diagnostics: 1},
	"DeleteState":                     {effect: Writes, typeName: 1, diagnostics: 1},
	"InvokeAction":                    {effect: Writes, streams: true},
	"WriteStateBytes":                 {effect: Writes, streams: true},
}

// inProtocol5 holds the names that differ in protocol 5.
var inProtocol5 = map[string]string{
	GetProviderSchema:            "GetSchema",
	ValidateProviderConfig:       "PrepareProviderConfig",
	ConfigureProvider:            "Configure",
	StopProvider:                 "Stop",
	ValidateResourceConfig:       "ValidateResourceTypeConfig",
	"ValidateDataResourceConfig": "ValidateDataSourceConfig",
}

// MethodNamed takes a method's name in either protocol, and gives that in protocol 6.
func MethodNamed(name string) (method string, known bool) {
	for name6, name5 := range inProtocol5 {
		if name == name5 {
			name = name6
		}
	}
	_, known = methods[name]
	return name, known
}

// Effect is Writes for a method that is not known.
func (r Request) Effect() Effect { return methods[r.Method].effect }

// Streams reports whether either side may send several messages. That is assumed
// of a method that is not known.
func (r Request) Streams() bool {
	m, known := methods[r.Method]
	return m.streams || !known
}

// Service is what the gRPC paths of a protocol version begin with.
func Service(version int) string { return fmt.Sprintf("/tfplugin%d.Provider/", version) }

// Path is the gRPC path of the request's method.
func (r Request) Path(version int) string {
	if name, ok := inProtocol5[r.Method]; ok && version == 5 {
		return Service(version) + name
	}
	return Service(version) + r.Method
}
