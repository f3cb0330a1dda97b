package install_test

import (
	"crypto/sha256"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	tfaddr "github.com/hashicorp/terraform-registry-address"
	"golang.org/x/mod/sumdb/dirhash"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/install"
	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
)

func widgetZip(number string) string {
	return zipOf("terraform-provider-widget_v"+number+"_x5", "widget "+number)
}

// mirror is a network mirror, and the only place that the CLI configuration allows.
type mirror struct {
	*site
	server *httptest.Server
	source tfaddr.Provider
	config string
}

func newMirror(t *testing.T, engine install.Engine, numbers ...string) mirror {
	home := isolate(t)
	m := mirror{site: newSite(), source: tfaddr.MustParseProviderSource(engine.RegistryHost() + "/hashicorp/widget")}
	m.server = httptest.NewTLSServer(m.site)
	t.Cleanup(m.server.Close)
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: m.server.Certificate().Raw})
	t.Setenv("SSL_CERT_FILE", write(filepath.Join(home, "mirror.pem"), string(certificate)))
	m.config = write(filepath.Join(home, ".terraformrc"), fmt.Sprintf("provider_installation {\n network_mirror { url = %q }\n}\n", m.server.URL+"/"))
	m.publish(numbers...)
	return m
}

func (m mirror) publish(numbers ...string) {
	dir := "/" + m.source.String() + "/"
	for _, number := range numbers {
		m.put(dir+number+".json", fmt.Sprintf(`{"archives":{%q:{"url":%q}}}`, platform, number+".zip"))
		m.put(dir+number+".zip", widgetZip(number))
	}
	m.put(dir+"index.json", `{"versions":{"`+strings.Join(numbers, `":{},"`)+`":{}}}`)
}

// provider asks as a new process would.
func (m mirror) provider(t *testing.T, dir string, engine install.Engine, constraints string, hashes ...string) (install.Provider, error) {
	cache := open(t, dir, install.Official)
	cache.UseTransport(m.server.Client().Transport)
	return cache.Provider(t.Context(), engine, install.ProviderRequest{Source: m.source, Constraints: constraints, Hashes: hashes})
}

func TestLockFileHashes(t *testing.T) {
	archive := write(filepath.Join(t.TempDir(), "widget.zip"), widgetZip("1.0.0"))
	h1 := must(dirhash.HashZip(archive, dirhash.Hash1))
	zh := fmt.Sprintf("zh:%x", sha256.Sum256([]byte(read(archive))))
	otherH1, otherZh := "h1:"+strings.Repeat("A", 43)+"=", "zh:"+strings.Repeat("0", 64)

	for _, spec := range testenv.Engines {
		t.Run(spec, func(t *testing.T) {
			engine := testenv.Engine(t, spec)
			dir, m := t.TempDir(), newMirror(t, engine, "1.0.0")
			for _, step := range []struct {
				name      string
				hashes    []string
				refused   bool
				downloads int
			}{
				{"wrong hashes, cold", []string{otherH1, otherZh}, true, 1},
				{"no hashes", nil, false, 1},
				{"the package's hash", []string{otherH1, h1}, false, 0},
				{"the archive's hash", []string{otherZh, zh}, false, 1},
				{"the archive's hash again", []string{zh, otherZh}, false, 0},
				{"a wrong hash that stood beside a right one", []string{otherZh}, true, 1},
				{"a wrong hash, warm", []string{otherH1}, true, 1},
			} {
				before := m.count(".zip")
				p, err := m.provider(t, dir, engine, "1.0.0", step.hashes...)
				if step.refused {
					wantError(t, err, "checksums")
				} else if err != nil || read(p.Binary) != "widget 1.0.0" {
					t.Errorf("%s: got %+v, %v", step.name, p, err)
				}
				if got := m.count(".zip") - before; got != step.downloads {
					t.Errorf("%s: %d downloads, want %d", step.name, got, step.downloads)
				}
			}
			if got := names(must(open(t, dir, install.Official).List())); got != "provider widget 1.0.0" {
				t.Errorf("the cache holds %s", got)
			}
		})
	}
}

func TestProviderConstraints(t *testing.T) {
	engine := testenv.Engine(t, "terraform@1.15.5")
	dir, m := t.TempDir(), newMirror(t, engine, "1.0.0", "1.2.0", "1.10.0", "2.0.0", "3.0.0-beta1")
	for _, tc := range []struct{ name, constraints, want, wantError string }{
		{name: "none", want: "2.0.0"},
		{name: "major only", constraints: "~> 1", want: "1.10.0"},
		{name: "range", constraints: ">= 1.0, < 2.0, != 1.10.0", want: "1.2.0"},
		{name: "short exact", constraints: "= 1.2", want: "1.2.0"},
		{name: "exact within a range", constraints: ">= 1.0, 1.2.0", want: "1.2.0"},
		{name: "pre-release by name", constraints: "3.0.0-beta1", want: "3.0.0-beta1"},
		{name: "absent", constraints: "1.3.0", wantError: "the nearest are 1.0.0, 1.2.0, 1.10.0, 2.0.0"},
		{name: "nothing meets it", constraints: "> 4", wantError: `meets "> 4"`},
		{name: "two pins", constraints: "1.0.0, 1.2.0", wantError: "no version can meet"},
		{name: "not a constraint", constraints: "newest", wantError: "invalid version constraint"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			p, err := m.provider(t, dir, engine, tc.constraints)
			if tc.wantError != "" {
				wantError(t, err, tc.wantError)
			} else if err != nil || p.Version != tc.want || read(p.Binary) != "widget "+tc.want {
				t.Errorf("got %+v, %v; want %s", p, err, tc.want)
			}
		})
	}
}

func TestOpenConstraintOverTime(t *testing.T) {
	engine := testenv.Engine(t, "terraform@1.15.5")
	dir, m := t.TempDir(), newMirror(t, engine, "1.0.0")
	expect := func(when, constraints, want string, notes int) {
		t.Helper()
		if p, err := m.provider(t, dir, engine, constraints); err != nil || p.Version != want || len(p.Notes) != notes {
			t.Errorf("%s: got %+v, %v; want %s with %d notes", when, p, err, want, notes)
		}
	}
	expect("at first", "", "1.0.0", 0)
	m.publish("1.0.0", "1.1.0")
	expect("while the listing is fresh", "", "1.0.0", 0)
	expect("when the listing has nothing that would do", ">= 1.1", "1.1.0", 0)
	m.publish("1.0.0", "1.1.0", "1.2.0")
	age(dir, 7*time.Hour)
	expect("hours later", "", "1.2.0", 0)

	m.handle("/"+m.source.String()+"/index.json", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) })
	age(dir, 7*time.Hour)
	expect("when listing fails", "< 1.2", "1.1.0", 1)
	expect("pinned, when listing fails", "1.0.0", "1.0.0", 0)
}

func TestEngineChoosesWhenOnlyItCanList(t *testing.T) {
	engine := testenv.Engine(t, "tofu@1.11.5")
	dir, m := t.TempDir(), newMirror(t, engine, "1.0.0", "1.1.0")
	index := "/" + m.source.String() + "/index.json"
	m.handle(index, func(w http.ResponseWriter, r *http.Request) {
		if !strings.Contains(r.UserAgent(), "OpenTofu") {
			w.WriteHeader(http.StatusUnauthorized)
		}
		fmt.Fprint(w, m.get(index))
	})
	for range 2 {
		if p, err := m.provider(t, dir, engine, "~> 1.0"); err != nil || p.Version != "1.1.0" || len(p.Notes) > 0 {
			t.Fatalf("got %+v, %v", p, err)
		}
	}
	if got := m.count(".zip"); got != 1 {
		t.Errorf("%d downloads", got)
	}
}

func TestUnpackedMirrorIsCopied(t *testing.T) {
	engine := testenv.Engine(t, "terraform@1.5.7")
	for name, configure := range map[string]func(t *testing.T, dir string){
		"a relative TF_CLI_CONFIG_FILE": func(t *testing.T, dir string) {
			write("my.tfrc", fmt.Sprintf("provider_installation {\r\n filesystem_mirror { path = %q }\r\n}\r\n", dir))
			t.Setenv("TF_CLI_CONFIG_FILE", "my.tfrc")
		},
		"TF_CLI_ARGS_init": func(t *testing.T, dir string) {
			write(".terraformrc", "provider_installation {\n filesystem_mirror { path = \"/nowhere\" }\n}\n")
			t.Setenv("TF_CLI_ARGS_init", "-from-module=./absent -plugin-dir '"+dir+"'")
		},
	} {
		t.Run(name, func(t *testing.T) {
			home := isolate(t)
			t.Chdir(home)
			dir := filepath.Join(home, "mon miroir é")
			pkg := filepath.Join(dir, widget.String(), "1.0.0", platform)
			write(filepath.Join(pkg, "LICENSE"), "licence")
			check(os.Symlink(write(filepath.Join(home, "real"), "widget"), filepath.Join(pkg, "terraform-provider-widget")))
			configure(t, dir)
			t.Setenv("TF_DATA_DIR", filepath.Join(home, "data"))

			p, err := open(t, t.TempDir(), install.Official).Provider(t.Context(), engine, install.ProviderRequest{Source: widget})
			if err != nil {
				t.Fatal(err)
			}
			write(filepath.Join(home, "real"), "changed")
			if read(p.Binary) != "widget" || read(filepath.Join(p.Dir, "LICENSE")) != read(filepath.Join(pkg, "LICENSE")) {
				t.Errorf("%s is not a copy", p.Dir)
			}
			if _, err := os.Stat(filepath.Join(home, "data")); err == nil {
				t.Error("the user's TF_DATA_DIR was written to")
			}
		})
	}
}

func TestBrokenCLIConfigurationDoesNotLeadPastTheMirror(t *testing.T) {
	m := newMirror(t, terraform, "1.0.0")
	write(m.config, "provider_installation {")
	_, err := m.provider(t, t.TempDir(), terraform, "1.0.0")
	wantError(t, err, m.config)
}

func TestDevOverrides(t *testing.T) {
	for _, tc := range []struct{ name, file, text string }{
		{"short source", ".terraformrc", "provider_installation {\n dev_overrides { \"hashicorp/widget\" = %q }\n}"},
		{"full source", ".terraformrc", "provider_installation {\n dev_overrides = { \"registry.terraform.io/HashiCorp/widget\" = %q }\n}"},
		{"JSON in the configuration folder", ".terraform.d/dev.tfrc.json", `{"provider_installation": {"dev_overrides": {"hashicorp/widget": %q}}}`},
	} {
		t.Run(tc.name, func(t *testing.T) {
			home := isolate(t)
			build := write(filepath.Join(home, "go/bin/terraform-provider-widget"), "dev")
			write(filepath.Join(home, tc.file), fmt.Sprintf(tc.text, filepath.Dir(build)))
			cache := open(t, t.TempDir(), install.CondaForge)

			_, err := cache.Provider(t.Context(), terraform, install.ProviderRequest{Source: widget, Constraints: "1.0.0"})
			wantError(t, err, "dev_overrides", tc.file, "--provider widget="+filepath.Dir(build))
			if notes := must(cache.LocalProvider(widget, build)).Notes; len(notes) != 0 {
				t.Errorf("the same build has notes %q", notes)
			}
			if notes := must(cache.LocalProvider(widget, write(filepath.Join(home, "other"), "other"))).Notes; len(notes) != 1 {
				t.Errorf("another build has notes %q", notes)
			}
		})
	}
}
