package install_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/armor"
	"github.com/ProtonMail/go-crypto/openpgp/packet"
	"github.com/hashicorp/go-version"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/install"
)

func newSigner() *openpgp.Entity {
	return must(openpgp.NewEntity("test", "", "test@example.com", &packet.Config{Algorithm: packet.PubKeyAlgoEdDSA}))
}

func sign(signer *openpgp.Entity, text string) string {
	var signature bytes.Buffer
	check(openpgp.DetachSign(&signature, signer, strings.NewReader(text), nil))
	return signature.String()
}

// release is where a site keeps one release's files.
type release struct{ archive, sums, signature string }

func releaseOf(kind install.EngineKind, number string) release {
	stem := fmt.Sprintf("/%s/%s/%[1]s_%[2]s_", kind, number)
	if kind == install.Tofu {
		return release{stem + platform + ".tar.gz", stem + "SHA256SUMS", stem + "SHA256SUMS.gpgsig"}
	}
	return release{stem + platform + ".zip", stem + "SHA256SUMS", stem + "SHA256SUMS.sig"}
}

func archiveOf(kind install.EngineKind, number string) string {
	if kind == install.Tofu {
		return tarballOf(map[string]string{"tofu": engineScript("OpenTofu v" + number)})
	}
	return zipOf("terraform", engineScript("Terraform v"+number))
}

// releaseSite serves signed releases of both engines, laid out as their makers do.
type releaseSite struct {
	*site
	server *httptest.Server
	signer *openpgp.Entity
}

func newReleaseSite(t *testing.T) releaseSite {
	t.Setenv("PATH", t.TempDir())
	s := releaseSite{site: newSite(), signer: newSigner()}
	s.server = httptest.NewServer(s.site)
	t.Cleanup(s.server.Close)

	var terraforms, tofus []string
	for _, number := range []string{"1.4.7", "1.6.0", "1.7.5", "1.10.0", "1.11.0-rc1"} {
		r := s.publish(install.Terraform, number, archiveOf(install.Terraform, number))
		index := fmt.Sprintf(`{"name":"terraform","version":%q,"shasums":%q,"shasums_signature":%q,"builds":[{"os":%q,"arch":%q,"filename":%q,"url":%q}]}`,
			number, path.Base(r.sums), path.Base(r.signature), runtime.GOOS, runtime.GOARCH, path.Base(r.archive), r.archive)
		s.put("/terraform/"+number+"/index.json", index)
		terraforms = append(terraforms, fmt.Sprintf("%q:%s", number, index))

		r = s.publish(install.Tofu, number, archiveOf(install.Tofu, number))
		tofus = append(tofus, fmt.Sprintf(`{"id":%q,"files":[%q,%q,%q]}`, number, path.Base(r.archive), path.Base(r.sums), path.Base(r.signature)))
	}
	s.put("/terraform/index.json", `{"versions":{`+strings.Join(terraforms, ",")+`}}`)
	s.put("/tofu/api.json", `{"versions":[`+strings.Join(tofus, ",")+`]}`)
	return s
}

func (s releaseSite) publish(kind install.EngineKind, number, archive string) release {
	r := releaseOf(kind, number)
	sums := fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(archive)), path.Base(r.archive))
	s.put(r.archive, archive)
	s.put(r.sums, sums)
	s.put(r.signature, sign(s.signer, sums))
	return r
}

func (s releaseSite) open(t *testing.T, dir string) *install.Cache {
	var key bytes.Buffer
	armored := must(armor.Encode(&key, openpgp.PublicKeyType, nil))
	check(s.signer.Serialize(armored))
	check(armored.Close())
	cache := open(t, dir, install.Official)
	cache.UseSite(s.server.URL, key.String())
	return cache
}

func TestOfficialEngineDownloads(t *testing.T) {
	for _, kind := range []install.EngineKind{install.Terraform, install.Tofu} {
		spec, r := string(kind)+"@1.7.5", releaseOf(kind, "1.7.5")
		for _, tc := range []struct {
			name   string
			damage func(releaseSite)
			want   string
		}{
			{"bad checksum", func(s releaseSite) { s.put(r.archive, archiveOf(kind, "1.7.6")) }, "checksum"},
			{"bad signature", func(s releaseSite) { s.put(r.signature, sign(newSigner(), s.get(r.sums))) }, "ignature"},
			{"missing archive", func(s releaseSite) { s.handle(r.archive, http.NotFound) }, "404"},
			{"another version inside", func(s releaseSite) { s.publish(kind, "1.7.5", archiveOf(kind, "1.6.0")) }, "the download is " + string(kind) + "@1.6.0"},
			{"cut download", func(s releaseSite) {
				s.handle(r.archive, func(w http.ResponseWriter, _ *http.Request) {
					w.Header().Set("Content-Length", "100000")
					fmt.Fprint(w, s.get(r.archive)[:20])
				})
			}, "cut short"},
			{"unreachable site", func(s releaseSite) { s.server.Close() }, "--source conda-forge"},
		} {
			t.Run(string(kind)+"/"+tc.name, func(t *testing.T) {
				dir, site := t.TempDir(), newReleaseSite(t)
				tc.damage(site)
				cache := site.open(t, dir)
				_, err := cache.Engine(t.Context(), spec, nil)
				wantError(t, err, tc.want)
				if left := names(must(cache.List())); left != "" {
					t.Errorf("the cache holds %s", left)
				}
			})
		}

		t.Run(string(kind)+"/good, then cached", func(t *testing.T) {
			dir, site := t.TempDir(), newReleaseSite(t)
			first := must(site.open(t, dir).Engine(t.Context(), spec, nil))
			if first.String() != spec || !strings.Contains(read(first.Path), "v1.7.5") {
				t.Errorf("got %s at %s", first, first.Path)
			}
			site.server.Close()
			if again := must(site.open(t, dir).Engine(t.Context(), spec, nil)); again.Path != first.Path {
				t.Errorf("got %s, want %s", again.Path, first.Path)
			}
		})
	}
}

func TestOddVersionInOpenTofusListIsAnError(t *testing.T) {
	site := newReleaseSite(t)
	site.put("/tofu/api.json", `{"versions":[{"id":"1.7.5"},{"id":"nightly"}]}`)
	_, err := site.open(t, t.TempDir()).Engine(t.Context(), "tofu", nil)
	wantError(t, err, "nightly")
}

func TestEngineChoice(t *testing.T) {
	for _, tc := range []struct {
		name, spec, required string
		onPath               map[string]string // executable to banner
		cached               string
		want, wantError      string
	}{
		{name: "newest release, not a candidate", want: "terraform@1.10.0"},
		{name: "newest release allowed", spec: "opentofu", required: "< 1.8", want: "tofu@1.7.5"},
		{name: "cached before newer", cached: "terraform@1.6.0", want: "terraform@1.6.0"},
		{name: "cached but refused", cached: "terraform@1.6.0", required: "~> 1.7.0", want: "terraform@1.7.5"},
		{name: "PATH before cached", onPath: map[string]string{"terraform": "Terraform v1.5.2"}, cached: "terraform@1.6.0", want: "terraform@1.5.2"},
		{name: "OpenTofu alone on PATH", onPath: map[string]string{"tofu": "OpenTofu v1.9.1"}, want: "tofu@1.9.1"},
		{name: "PATH too old", onPath: map[string]string{"terraform": "Terraform v1.3.9"}, want: "terraform@1.10.0"},
		{name: "PATH refused", onPath: map[string]string{"terraform": "Terraform v1.5.2"}, required: ">= 1.6", want: "terraform@1.10.0"},
		{name: "OpenTofu under Terraform's name", spec: "terraform", onPath: map[string]string{"terraform": "OpenTofu v1.9.1"}, want: "terraform@1.10.0"},
		{name: "named version on PATH", spec: "terraform@1.5.2", onPath: map[string]string{"terraform": "Terraform v1.5.2"}, want: "terraform@1.5.2"},
		{name: "named candidate", spec: "terraform@1.11.0-rc1", required: ">= 1.5", want: "terraform@1.11.0-rc1"},
		{name: "path", spec: "./my engine", onPath: map[string]string{"my engine": "OpenTofu v1.9.1"}, want: "tofu@1.9.1"},
		{name: "path refused", spec: "./tf", onPath: map[string]string{"tf": "Terraform v1.5.2"}, required: ">= 1.6", wantError: `terraform@1.5.2 does not meet the configuration's required_version ">= 1.6"`},
		{name: "path of something else", spec: "./tf", onPath: map[string]string{"tf": "hello"}, wantError: "neither Terraform nor OpenTofu"},
		{name: "path of nothing", spec: "./tf", wantError: "no such file"},
		{name: "version refused", spec: "terraform@1.6.0", required: ">= 1.7", wantError: "does not meet"},
		{name: "version too old", spec: "terraform@1.4.7", wantError: "import blocks need 1.5.0"},
		{name: "version that does not exist", spec: "terraform@1.7.9", wantError: "the nearest are 1.6.0, 1.7.5, 1.10.0"},
		{name: "only old releases allowed", required: "< 1.5", wantError: `meets ">= 1.5.0, < 1.5"`},
		{name: "partial version", spec: "terraform@1.7", wantError: "not a full version"},
		{name: "unknown engine", spec: "terrafrom@1.7.5", wantError: "unknown engine"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			dir, bin, site := t.TempDir(), t.TempDir(), newReleaseSite(t)
			if tc.cached != "" {
				must(site.open(t, dir).Engine(t.Context(), tc.cached, nil))
			}
			for name, banner := range tc.onPath {
				write(filepath.Join(bin, name), engineScript(banner))
			}
			t.Setenv("PATH", bin)
			t.Chdir(bin)
			var required version.Constraints
			if tc.required != "" {
				required = must(version.NewConstraint(tc.required))
			}

			got, err := site.open(t, dir).Engine(t.Context(), tc.spec, &install.Root{Required: func(install.Engine) version.Constraints { return required }})
			if tc.wantError != "" {
				wantError(t, err, tc.wantError)
			} else if err != nil || got.String() != tc.want || !filepath.IsAbs(got.Path) {
				t.Errorf("got %s at %s, %v; want %s", got, got.Path, err, tc.want)
			}
		})
	}
}
