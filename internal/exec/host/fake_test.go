package host

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/tfroundtrip/tfroundtrip/internal/base/wire"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
)

// The test binary doubles as a provider, for what real ones cannot be made to
// do, and as a program with a host that gets killed.
func TestMain(m *testing.M) {
	switch {
	case os.Getenv(handshake.MagicCookieKey) != "":
		serveFake()
	case os.Getenv("HOST_TEST_VICTIM") != "":
		hostUntilKilled()
	default:
		m.Run()
	}
}

func hostUntilKilled() {
	h, err := Start(context.Background(), fakeConfig(os.Getenv("HOST_TEST_VICTIM")))
	if err != nil {
		panic(err)
	}
	fmt.Println(h.socketDir.path)
	time.Sleep(time.Hour)
}

// The fake reads its faults from a file in its working folder, and logs there.
const faultsFile, logFile = "faults", "log"

func hasFault(name string) bool {
	faults, _ := os.ReadFile(faultsFile)
	return strings.Contains(string(faults), name)
}

func serveFake() {
	version := 6
	switch {
	case hasFault("panic-at-start"):
		panic("no start")
	case hasFault("exit-at-start"):
		fmt.Fprint(os.Stderr, strings.Repeat("noise\n", 1<<19), "licence expired\n")
		os.Exit(7)
	case hasFault("no-plugin"):
		fmt.Println("usage: something else")
		return
	case hasFault("hang-at-start"):
		time.Sleep(time.Hour)
	case hasFault("protocol-7"):
		version = 7
	case hasFault("grandchild"):
		_ = exec.Command("/bin/sleep", "600").Start()
	}
	plugin.Serve(&plugin.ServeConfig{
		HandshakeConfig:  handshake,
		VersionedPlugins: map[int]plugin.PluginSet{version: {"provider": fakePlugin{}}},
		GRPCServer: func(options []grpc.ServerOption) *grpc.Server {
			return grpc.NewServer(append(options, grpc.UnknownServiceHandler(handleFake), grpc.MaxRecvMsgSize(math.MaxInt32))...)
		},
	})
}

type fakePlugin struct{ plugin.NetRPCUnsupportedPlugin }

func (fakePlugin) GRPCServer(*plugin.GRPCBroker, *grpc.Server) error { return nil }

func (fakePlugin) GRPCClient(context.Context, *plugin.GRPCBroker, *grpc.ClientConn) (any, error) {
	return nil, errors.ErrUnsupported
}

func typeEntry(name string) []byte {
	return wire.AppendBytes(wire.AppendBytes(nil, 1, []byte(name)), 2, []byte("schema of "+name))
}

// handleFake echoes every message, unless the method is special.
func handleFake(_ any, stream grpc.ServerStream) error {
	full, _ := grpc.MethodFromServerStream(stream)
	name := path.Base(full)
	if log, err := os.OpenFile(logFile, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600); err == nil {
		fmt.Fprintln(log, name, os.Getpid())
		log.Close()
	}
	for {
		var message emptypb.Empty
		if err := stream.RecvMsg(&message); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		reply, _ := proto.Marshal(&message)
		switch {
		case hasFault("panic-in-" + name):
			panic("in " + name)
		case hasFault("error-in-" + name):
			reply = protocol.Request{Method: name}.ErrorReply(protocol.Diagnostic{Summary: "Refused"})
		case name == protocol.GetProviderSchema:
			reply = wire.AppendBytes(wire.AppendBytes(nil, 2, typeEntry("fake_used")), 2, typeEntry("fake_unused"))
			if !hasFault("schema-required") {
				reply = wire.AppendBytes(reply, 6, wire.AppendNumber(nil, 2, 1))
			}
		case name == "GetMetadata":
			reply = wire.AppendBytes(nil, 20, []byte(strings.Join(os.Environ(), "\n")))
		case name == protocol.ConfigureProvider:
			reply = nil
		}
		message.ProtoReflect().SetUnknown(reply)
		if err := stream.SendMsg(&message); err != nil {
			return err
		}
	}
}

// fake is a host of the fake provider, which the test calls as an engine would.
type fake struct {
	*Host
	t      *testing.T
	config Config
}

func fakeConfig(dir string) Config {
	return Config{
		Providers: []Provider{{Source: "example.com/a/fake", Name: "a/fake", Binary: os.Args[0], Key: "1", Env: []string{"FAKE=" + dir}}},
		Dir:       dir, SchemaDir: filepath.Join(dir, "schemas"), Types: []string{"fake_used"},
	}
}

func newFake(t *testing.T, faults string) *fake {
	f := &fake{t: t, config: fakeConfig(t.TempDir())}
	f.setFaults(faults)
	return f
}

func (f *fake) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fake) setFaults(faults string) {
	f.must(os.WriteFile(filepath.Join(f.config.Dir, faultsFile), []byte(faults), 0o600))
}

func (f *fake) start() *fake {
	f.t.Helper()
	var err error
	f.Host, err = Start(f.t.Context(), f.config)
	f.must(err)
	f.t.Cleanup(f.Close)
	return f
}

// warm fills the schema cache, and forgets the calls that did so.
func (f *fake) warm() *fake {
	f.start().Close()
	f.must(os.Remove(filepath.Join(f.config.Dir, logFile)))
	return f
}

// served lists the process that served each call of a method.
func (f *fake) served(method string) (pids []string) {
	log, _ := os.ReadFile(filepath.Join(f.config.Dir, logFile))
	for line := range strings.Lines(string(log)) {
		if pid, ok := strings.CutPrefix(strings.TrimSpace(line), method+" "); ok {
			pids = append(pids, pid)
		}
	}
	return pids
}

func (f *fake) connect() *grpc.ClientConn {
	conn, err := grpc.NewClient("unix:"+f.pools[0].proxy.addr.String(), grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithDefaultCallOptions(grpc.ForceCodec(rawCodec{}), grpc.MaxCallRecvMsgSize(math.MaxInt32)))
	f.must(err)
	f.t.Cleanup(func() { conn.Close() })
	return conn
}

// call sends a request whose first field is text, and returns the reply and the
// summary of its error.
func (f *fake) call(conn *grpc.ClientConn, name, text string) (reply []byte, summary string) {
	f.t.Helper()
	r := protocol.Request{Method: name, Body: wire.AppendBytes(nil, 1, []byte(text))}
	f.must(conn.Invoke(f.t.Context(), r.Path(6), &r.Body, &reply))
	if refused, ok := errors.AsType[*protocol.Diagnostic](r.Error(reply)); ok {
		summary = refused.Summary
	}
	return reply, summary
}

// stream sends chunks, and returns all that comes back.
func (f *fake) stream(conn *grpc.ClientConn, name string, chunks ...string) (got []string, err error) {
	stream, err := conn.NewStream(f.t.Context(), &grpc.StreamDesc{ClientStreams: true, ServerStreams: true}, protocol.Service(6)+name)
	f.must(err)
	for _, chunk := range chunks {
		message := wire.AppendBytes(nil, 1, []byte(chunk))
		_ = stream.SendMsg(&message)
	}
	_ = stream.CloseSend()
	for {
		var message []byte
		if err := stream.RecvMsg(&message); errors.Is(err, io.EOF) {
			return got, nil
		} else if err != nil {
			return got, err
		}
		got = append(got, string(wire.Bytes(message, 1)))
	}
}

// Eventually is exported for the tests on real engines.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}
