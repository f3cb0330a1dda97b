// Package protocol calls a provider in Terraform's plugin protocol, version 5 or 6,
// with no engine. It encodes and decodes the messages; a Conn carries them.
//
// Nothing here is redacted: values, errors and crashes may all hold secrets.
package protocol

import (
	"context"
	"iter"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/internal/base/wire"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// Message is an encoded protobuf message.
type Message = []byte

// Request is one call to a provider.
type Request struct {
	// Method is the name in protocol 6, whichever protocol is spoken.
	Method string
	Body   Message
}

// TypeName is the type that the request is about, or empty.
func (r Request) TypeName() string {
	return string(wire.Bytes(r.Body, methods[r.Method].typeName))
}

// String names the call in a message, such as "ReadResource of aws_vpc".
func (r Request) String() string {
	return strings.TrimSuffix(r.Method+" of "+r.TypeName(), " of ")
}

// Exchange is a request that an engine made, with the provider's reply.
type Exchange struct {
	Request
	Reply Message
}

// Instance is a provider as an engine configured it. Aliases that differ are two.
type Instance struct {
	// Provider is the source as reports show it, such as "hashicorp/aws".
	Provider  string
	Configure Request
	// Calls are in the order in which they were answered.
	Calls []Exchange
}

// Providers gives access to the providers that an engine uses.
type Providers interface {
	// KeepCalls keeps the engine's calls of these methods from now on, and no others.
	KeepCalls(methods ...string)
	// TakeCalls returns the calls that were kept, and forgets them.
	TakeCalls() []Instance
	// Client connects to an instance. The caller closes it.
	Client(Instance) (*Client, error)
}

// Conn carries calls to one configured provider, and is safe for concurrent use.
// After a crash or a cancelled call, the next call goes to a new process.
type Conn interface {
	// Call returns the reply, even one that holds errors: see Request.Error. If the
	// provider dies, every call in flight gets a *CrashError.
	Call(context.Context, Request) (Message, error)
	// Stream yields the replies to a streaming call once it has ended. An error comes last.
	Stream(context.Context, Request) iter.Seq2[Message, error]
	Close()
}

// CrashError says that the provider died during a call, or while it was set up for one.
type CrashError struct{ Crash result.Crash }

func (e *CrashError) Error() string { return "the provider crashed: " + e.Crash.Message }
