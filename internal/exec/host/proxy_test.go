package host

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/base/crash"
	"github.com/tfroundtrip/tfroundtrip/internal/base/wire"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
	"github.com/tfroundtrip/tfroundtrip/result"
)

func TestStreamsAndBigMessagesPassUnchanged(t *testing.T) {
	f := newFake(t, "").start()
	big := strings.Repeat("x", 9<<20)
	if got, err := f.stream(f.connect(), "WriteStateBytes", "a", big, "c"); err != nil || !slices.Equal(got, []string{"a", big, "c"}) {
		t.Errorf("%d chunks came back, with error %v", len(got), err)
	}
	if reply, _ := f.call(f.connect(), "ApplyResourceChange", big); string(wire.Bytes(reply, 1)) != big {
		t.Errorf("%d bytes came back", len(reply))
	}
}

func TestReadOnlyRefusesEveryWrite(t *testing.T) {
	f := newFake(t, "")
	f.config.ReadOnly = true
	conn := f.start().connect()
	for _, name := range []string{"ApplyResourceChange", "LockState", "UnlockState", "DeleteState"} {
		if _, summary := f.call(conn, name, "fake_used"); summary != "Change refused" || len(f.served(name)) > 0 {
			t.Errorf("%s: %q, served by %v", name, summary, f.served(name))
		}
	}
	for _, name := range []string{"InvokeAction", "WriteStateBytes", "MethodOfTomorrow"} {
		if _, err := f.stream(conn, name, "a"); err == nil || len(f.served(name)) > 0 {
			t.Errorf("%s: %v, served by %v", name, err, f.served(name))
		}
	}
	if !strings.Contains(f.FallbackReason(), "MethodOfTomorrow") {
		t.Errorf("fallback reason = %q", f.FallbackReason())
	}
}

func TestACallAboutACutTypeAsksForAFallback(t *testing.T) {
	f := newFake(t, "").start()
	if f.call(f.connect(), "ReadResource", "fake_used"); f.FallbackReason() != "" {
		t.Errorf("fallback reason = %q", f.FallbackReason())
	}
	if f.call(f.connect(), "ReadResource", "fake_unused"); !strings.Contains(f.FallbackReason(), "fake_unused") {
		t.Errorf("fallback reason = %q", f.FallbackReason())
	}
}

func TestTheEnginesShutdownEndsNoProcess(t *testing.T) {
	f := newFake(t, "").start()
	for range 2 {
		conn := f.connect()
		f.call(conn, protocol.ConfigureProvider, "a")
		f.call(conn, protocol.StopProvider, "")
		_ = conn.Invoke(t.Context(), "/plugin.GRPCController/Shutdown", new([]byte), new([]byte))
		conn.Close()
	}
	if len(f.served(protocol.ConfigureProvider)) != 1 || len(f.served(protocol.StopProvider)) > 0 {
		t.Errorf("configured %v and stopped %v", f.served(protocol.ConfigureProvider), f.served(protocol.StopProvider))
	}
}

func TestRefusalsAreNotReused(t *testing.T) {
	for _, name := range []string{protocol.ValidateProviderConfig, protocol.ConfigureProvider} {
		t.Run(name, func(t *testing.T) {
			f := newFake(t, "error-in-"+name).start()
			if _, summary := f.call(f.connect(), name, "a"); summary != "Refused" {
				t.Errorf("first reply: %q", summary)
			}
			f.setFaults("")
			if _, summary := f.call(f.connect(), name, "a"); summary != "" {
				t.Errorf("second reply: %q", summary)
			}
			if pids := f.served(protocol.ConfigureProvider); len(pids) > 0 && pids[0] == pids[1] {
				t.Error("a process was configured twice")
			}
		})
	}
}

func TestOnlyTheGivenEnvironmentReachesAProvider(t *testing.T) {
	t.Setenv("AMBIENT_SECRET", "x")
	f := newFake(t, "")
	f.config.Providers[0].Env = []string{"GIVEN=1", "GOGC=50", "TF_LOG_SDK=debug"}
	reply, _ := f.start().call(f.connect(), "GetMetadata", "")
	env := strings.Split(string(wire.Bytes(reply, 20)), "\n")
	for variable, want := range map[string]bool{
		"AMBIENT_SECRET=x": false, "GIVEN=1": true, "TF_LOG_PROVIDER_FAKE=error": true,
		"TF_LOG_SDK=debug": true, "TF_LOG_SDK=off": false, "GOGC=50": true, "GOMEMLIMIT=1GiB": false,
	} {
		if slices.Contains(env, variable) != want {
			t.Errorf("has %s: %t", variable, !want)
		}
	}
}

func TestStartRefusesWhatItCannotServe(t *testing.T) {
	for _, fault := range []string{"protocol-7", "no-plugin", "error-in-GetProviderSchema", "no binary"} {
		t.Run(fault, func(t *testing.T) {
			f := newFake(t, fault)
			if fault == "no binary" {
				f.config.Providers[0].Binary += "-gone"
			}
			if _, err := Start(t.Context(), f.config); !errors.Is(err, ErrUnsupported) || !strings.Contains(err.Error(), "a/fake") {
				t.Errorf("error = %v", err)
			}
		})
	}
}

func TestADeathBeforeServingIsACrash(t *testing.T) {
	for fault, want := range map[string]result.Crash{
		"panic-at-start":             {Cause: result.CausePanic, Message: "no start", Stack: "serveFake"},
		"exit-at-start":              {Cause: result.CauseExit, Message: "exit status 7", Stack: "licence expired"},
		"panic-in-GetProviderSchema": {Cause: result.CausePanic, Message: "in GetProviderSchema", Stack: "handleFake"},
	} {
		check := func(t *testing.T, got result.Crash) {
			if got.Cause != want.Cause || !strings.Contains(got.Message, want.Message) ||
				!strings.Contains(got.Stack, want.Stack) || len(got.Stack) > headBytes {
				t.Errorf("report = %+v", got)
			}
		}
		t.Run(fault+" with a cold cache", func(t *testing.T) {
			_, err := Start(t.Context(), newFake(t, fault).config)
			crashed, ok := errors.AsType[*CrashError](err)
			if !ok {
				t.Fatalf("error = %v", err)
			}
			check(t, crashed.Crash.Report)
		})
		t.Run(fault+" with a warm cache", func(t *testing.T) {
			f := newFake(t, "schema-required").warm()
			f.setFaults(fault)
			_, summary := f.start().call(f.connect(), "ValidateResourceConfig", "fake_used")
			crashes := f.TakeCrashes()
			if id, role, _ := ParseMarker(summary); len(crashes) != 1 || id != crashes[0].ID || role != crash.Bystander {
				t.Fatalf("%q, crashes %+v", summary, crashes)
			}
			check(t, crashes[0].Report)
		})
	}
}

func TestADeathInConfigure(t *testing.T) {
	f := newFake(t, "").start()
	conn := f.connect()
	f.call(conn, protocol.ConfigureProvider, "a")
	f.setFaults("panic-in-" + protocol.ConfigureProvider)
	f.Restart()
	seen := map[string]bool{}
	for range 5 {
		_, summary := f.call(conn, "ReadResource", "fake_used")
		if _, role, _ := ParseMarker(summary); role != crash.Bystander || seen[summary] {
			t.Errorf("a read got %q", summary)
		}
		seen[summary] = true
	}
	if _, summary := f.call(f.connect(), protocol.ConfigureProvider, "a"); !strings.Contains(summary, "culprit") {
		t.Errorf("Configure got %q", summary)
	}
	if crashes := f.TakeCrashes(); len(crashes) != 1 || crashes[0].Report.Call != protocol.ConfigureProvider || len(f.served(protocol.ConfigureProvider)) != 3 {
		t.Errorf("crashes %+v after configuring %v", crashes, f.served(protocol.ConfigureProvider))
	}
}

func TestADeathInAStreamIsNotRepeated(t *testing.T) {
	f := newFake(t, "panic-in-InvokeAction").start()
	_, err := f.stream(f.connect(), "InvokeAction", "a")
	if err == nil || !strings.Contains(err.Error(), "-culprit-") || len(f.served("InvokeAction")) != 1 {
		t.Errorf("error %v, served by %v", err, f.served("InvokeAction"))
	}
}
