package host_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/host"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
)

// plannedImport has the engine plan the import of a thing whose value is never read.
// It returns a client, and the engine's import and plan calls.
func plannedImport(t *testing.T, engine string, config host.Config) (*rig, *protocol.Client, []protocol.Exchange) {
	r := newRig(t, engine, config, "main.tf", useFaulty+importThing("a")+`
resource "faulty_thing" "a" {
  name  = "a"
  value = "v"
  fault = "lost-value"
  action { type = "t" }
}`, "store/thing-a.json", `{"id": "thing-a", "name": "a", "region": "local", "fault": "lost-value", "action": [{"type": "t"}]}`)
	r.KeepCalls(protocol.ImportResourceState, protocol.PlanResourceChange)
	r.plan()
	instances := r.TakeCalls()
	if len(instances) != 1 || len(instances[0].Calls) != 2 || len(r.TakeCalls()) > 0 {
		t.Fatalf("kept %+v, want an import and a plan, once", instances)
	}
	client, err := r.Client(instances[0])
	r.must(err)
	t.Cleanup(client.Close)
	return r, client, instances[0].Calls
}

func TestDirectCallsAgreeWithTheEngine(t *testing.T) {
	onEngines(t, func(t *testing.T, engine string, config host.Config) {
		r, client, calls := plannedImport(t, engine, config)
		entry := r.show().ResourceChanges[0]
		kept, err := client.Schemas.Change(calls[1])
		r.must(err)
		if !kept.Matches(entry) || !slices.Equal(kept.Changed(), []string{"value"}) {
			t.Errorf("the kept plan changes %v, and matches: %t", kept.Changed(), kept.Matches(entry))
		}

		imported, err := client.ImportByIdentity(t.Context(), "faulty_thing", map[string]cty.Value{"id": cty.StringVal("thing-a")})
		r.must(err)
		read, err := client.Read(t.Context(), imported[0])
		r.must(err)
		again, err := client.Plan(t.Context(), read, kept.Config)
		r.must(err)
		if !again.Matches(entry) || len(again.Replace) > 0 {
			t.Errorf("planned %#v, replacing %v", again.Planned.Value, again.Replace)
		}
		moved, err := protocol.Fill(client.Schemas.Resources["faulty_thing"], map[string]cty.Value{"name": cty.StringVal("a"), "zone": cty.StringVal("z")})
		r.must(err)
		if other, err := client.Plan(t.Context(), read, moved); err != nil || other.Matches(entry) || len(other.Replace) != 1 || !other.Replace[0].Equals(cty.GetAttrPath("zone")) {
			t.Errorf("a new zone replaces %v, with error %v", other.Replace, err)
		}
		if _, err := client.Apply(t.Context(), again); err == nil || len(r.logged("update")) > 0 {
			t.Errorf("a direct apply gave %v, and updated %v", err, r.logged("update"))
		}
		if configured := r.logged("configure"); len(configured) != 1 {
			t.Errorf("configured %v, want the engine's process reused", configured)
		}
	})
}

func TestDirectCallsOutliveACrashAndAHang(t *testing.T) {
	t.Parallel()
	r, client, calls := plannedImport(t, terraform, faultyConfig(t, 5))
	stored := r.read("store/thing-a.json")
	resend := func(ctx context.Context, fault string) error {
		r.must(os.WriteFile(filepath.Join(r.dir, "store/thing-a.json"), []byte(strings.Replace(stored, "lost-value", fault, 1)), 0o600))
		reply, err := client.Call(ctx, calls[0].Request)
		return errors.Join(err, calls[0].Error(reply))
	}
	crashed, ok := errors.AsType[*protocol.CrashError](resend(t.Context(), "panic-on-import"))
	if !ok || !strings.HasSuffix(crashed.Crash.Function, "panicOnImport") || len(r.logged("import")) != 2 {
		t.Fatalf("crash %+v after the imports %v", crashed, r.logged("import"))
	}
	if _, ok := errors.AsType[*protocol.Diagnostic](resend(t.Context(), "error-on-import")); !ok {
		t.Error("the provider's error was lost")
	}
	brief, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if err := resend(brief, "hang-on-import"); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a hang gave %v", err)
	}
	r.must(resend(t.Context(), "lost-value"))
	if crashes := r.TakeCrashes(); len(crashes) > 0 {
		t.Errorf("the next engine command would be blamed for %+v", crashes)
	}
}
