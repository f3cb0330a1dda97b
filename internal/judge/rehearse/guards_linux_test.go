package rehearse_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/base/proc"
	"github.com/tfroundtrip/tfroundtrip/internal/record/traffic"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// weakened takes guards away from a rehearsal.
type weakened struct {
	*planned
	t *testing.T
	// credentials gives the process the real environment, provider block and state.
	credentials bool
	// network sends its writes on to the real server, and lets it connect there itself.
	network bool
	// interrupt is called once the update has sent a write, as Ctrl-C would be.
	interrupt func()
}

func (w weakened) Sandbox(instance protocol.Instance, route func([]string) ([]string, []uint16)) (*protocol.Client, error) {
	if w.credentials {
		instance = w.calls[0]
	}
	return w.planned.Sandbox(instance, func(env []string) ([]string, []uint16) {
		env, ports := route(env)
		if w.credentials {
			env = append(env, slices.DeleteFunc(slices.Clone(w.env), func(v string) bool {
				return !strings.HasPrefix(v, "HOME=") && !strings.HasPrefix(v, "PATH=") && !strings.HasPrefix(v, "FAULTY_TOKEN=")
			})...)
		}
		front := w.standBeforePlayer(env)
		env, ports = append(env, "FAULTY_URL="+front.URL), append(ports, portOf(front))
		if w.network {
			ports = append(ports, portOf(w.cloud.Server))
		}
		return env, ports
	})
}

// standBeforePlayer passes requests on to the player. With network, it passes each PUT to the real server instead.
func (w weakened) standBeforePlayer(env []string) *httptest.Server {
	player := env[slices.IndexFunc(env, func(v string) bool { return strings.HasPrefix(v, "FAULTY_URL=") })]
	front := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			target, _ := url.Parse(strings.TrimPrefix(player, "FAULTY_URL="))
			if r.In.Method == http.MethodPut && w.network {
				target, _ = url.Parse(w.cloud.URL)
			}
			r.SetURL(target)
		},
		ModifyResponse: func(r *http.Response) error {
			if r.Request.Method == http.MethodPut && w.interrupt != nil {
				w.interrupt()
			}
			return nil
		},
	})
	w.t.Cleanup(front.Close)
	return front
}

// run returns what the real server received.
func (w weakened) run(ctrlC bool) (requests, writes int64, effect *result.Effect) {
	w.t.Helper()
	ctx, cancel := context.WithCancel(w.t.Context())
	defer cancel()
	if ctrlC {
		w.interrupt = cancel
	}
	rehearsal, findings := w.rehearsal(w.t), drift()
	rehearsal.Providers = w
	if replies := rehearsal.Replies; w.credentials {
		rehearsal.Replies = func(secrets []string) (*traffic.Recording, func(string) string, error) {
			recording, _, err := replies(secrets)
			return recording, func(text string) string { return text }, err
		}
	}
	if err := rehearsal.Run(ctx, findings, w.entries); errors.Is(err, context.Canceled) != ctrlC {
		w.t.Fatalf("the rehearsal ended with %v", err)
	}
	return w.cloud.requests.Swap(0), w.cloud.writes.Swap(0), findings[0].Effect
}

func TestEachGuardAloneStopsAWrite(t *testing.T) {
	for name, s := range map[string]setUp{
		"a token in the provider block":           {tokenIn: "block"},
		"a token in a file":                       {tokenIn: "file"},
		"a token in the environment":              {tokenIn: "environment"},
		"a token in the home folder":              {tokenIn: "home"},
		"a provider that writes past the proxy":   {tokenIn: "program", fault: "direct-write"},
		"a provider that writes through a Ctrl-C": {tokenIn: "block", fault: "endless-write"},
	} {
		t.Run(name, func(t *testing.T) {
			s.arguments = `value = "new"`
			p, ctrlC := planImport(t, s), s.fault == "endless-write"
			if s.fault != "" && !proc.CanConfine() {
				t.Fatal("this test needs Landlock, of Linux 6.7 or later")
			}
			if _, writes, _ := (weakened{planned: p, t: t, credentials: true, network: true}).run(ctrlC); writes == 0 {
				t.Fatal("nothing was written with both guards off, so this test proves nothing")
			}
			if requests, writes, _ := (weakened{planned: p, t: t, network: true}).run(ctrlC); requests == 0 || writes > 0 {
				t.Errorf("with a way to the server: %d requests, of which %d writes had the credential", requests, writes)
			}
			requests, _, effect := weakened{planned: p, t: t, credentials: true}.run(ctrlC)
			if requests > 0 || !ctrlC && effect.Verdict == result.EffectStateOnly {
				t.Errorf("with the credential: %d requests, and the effect %+v", requests, effect)
			}
		})
	}
}

func TestAProviderThatIgnoresTheProxyIsNeverAskedToUpdate(t *testing.T) {
	p := planImport(t, setUp{fault: "direct", arguments: `value = "new"`})
	requests, _, effect := weakened{planned: p, t: t, credentials: true, network: true}.run(false)
	if requests > 0 || effect.Verdict != result.EffectUnknown || !strings.Contains(effect.Reason, "no HTTP call") {
		t.Errorf("%d requests, and the effect %+v", requests, effect)
	}
}

func TestARehearsedProviderWritesNoFile(t *testing.T) {
	file := filepath.Join(t.TempDir(), "written")
	p := planImport(t, setUp{fault: "file-write", arguments: "value = \"live\"\nlabel = \"" + file + "\""})
	_, _, effect := weakened{planned: p, t: t}.run(false)
	if _, err := os.Stat(file); err == nil || effect.Verdict != result.EffectUnknown {
		t.Errorf("the file exists: %t; the effect is %+v", err == nil, effect)
	}
}
