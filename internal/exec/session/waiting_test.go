package session

import (
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/host"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

func load(t *testing.T, text string) *tfconfig.Config {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "main.tf"), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	config, err := tfconfig.Load(dir, false)
	if err != nil {
		t.Fatal(err)
	}
	return config
}

// Time is simulated here, so no sleep takes any.
func TestWatchSpeaksOnlyWhenNothingHappens(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		said := make(chan string, 10)
		after := func(wait time.Duration, want ...string) {
			t.Helper()
			time.Sleep(wait)
			synctest.Wait()
			var got []string
			for len(said) > 0 {
				got = append(got, <-said)
			}
			if !slices.Equal(got, want) {
				t.Fatalf("got %q, want %q", got, want)
			}
		}
		var ended, repeats atomic.Int64
		clock := NewClock(nil)
		stop := clock.Watch(func(text string) { said <- text })
		clock.Stage("import")
		clock.update(func(w *work) {
			w.pending = func() ([]host.PendingCall, int) { return nil, int(ended.Load()) }
			w.events = func() []plan.Event {
				return slices.Repeat([]plan.Event{{Type: "apply_progress"}}, int(repeats.Add(1)))
			}
		})
		for range 5 {
			after(quietLimit - lookEvery)
			ended.Add(1)
		}
		after(quietLimit+lookEvery, "Nothing has happened for 30s. Waiting for the import stage to end.")
		after(quietLimit, "Nothing has happened for 1m0s. Waiting for the import stage to end.")
		after(quietLimit)
		clock.Stage("advice")
		after(quietLimit+lookEvery, "Nothing has happened for 30s. Waiting for the advice stage to end.")
		stop()
		after(time.Hour)
	})
}

func TestDescribe(t *testing.T) {
	config := load(t, `
resource "aws_vpc" "main" {}
resource "aws_subnet" "a" {}
resource "aws_subnet" "b" { count = 9 }
data "aws_vpc" "other" {}
`)
	call := func(method, typeName string) []host.PendingCall {
		return slices.Repeat([]host.PendingCall{{Provider: "hashicorp/aws", Method: method, TypeName: typeName}}, 2)
	}
	reading := []plan.Event{
		{Type: "refresh_start", Address: "aws_subnet.a"}, {Type: "refresh_start", Address: "aws_subnet.b[3]"},
		{Type: "refresh_complete", Address: "aws_subnet.a"},
	}
	const aws = "Waiting for the provider hashicorp/aws to "
	for name, c := range map[string]struct {
		calls  []host.PendingCall
		events []plan.Event
		hosts  []string
		plain  bool
		want   string
	}{
		"a login": {
			calls: call(protocol.ConfigureProvider, ""), hosts: []string{"sts.example.com"},
			want: aws + "log in and check its settings. It is calling sts.example.com.",
		},
		"a read": {
			calls: call(protocol.ReadResource, "aws_subnet"), events: reading, want: aws + "read aws_subnet.b[3].",
		},
		"a data source":    {calls: call(protocol.ReadDataSource, "aws_vpc"), want: aws + "read data.aws_vpc.other."},
		"the only import":  {calls: call(protocol.ImportResourceState, "aws_vpc"), want: aws + "import aws_vpc.main."},
		"an unknown type":  {calls: call("Other", "aws_eip"), want: aws + "answer Other for a resource of type aws_eip."},
		"the engine alone": {want: "Waiting for `terraform plan`."},
		"one of two imports": {
			calls: call(protocol.ImportResourceState, "aws_subnet"), events: reading,
			want: aws + "import aws_subnet.a or aws_subnet.b.",
		},
		"no host":             {plain: true, events: reading, want: aws + "finish with aws_subnet.b[3]."},
		"no host and no step": {plain: true, want: "Waiting for `terraform plan`, which runs hashicorp/aws."},
	} {
		t.Run(name, func(t *testing.T) {
			w := work{
				command: "terraform plan", config: config, registry: "registry.terraform.io",
				events: func() []plan.Event { return c.events }, hosts: func() []string { return c.hosts },
			}
			if !c.plain {
				w.pending = func() ([]host.PendingCall, int) { return c.calls, 0 }
			}
			if got := w.describe(c.calls, c.events); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}
