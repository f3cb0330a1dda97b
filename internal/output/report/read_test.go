package report

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/tfroundtrip/tfroundtrip/result"
)

func mustRead(t *testing.T, path string) *result.Report {
	t.Helper()
	r, err := Read(path)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func saved(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "my café.json")
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func frozen(t *testing.T) string {
	return strings.ReplaceAll(mustReadFile(t, frozenPath), "\r\n", "\n")
}

func TestFormat1OpensWhole(t *testing.T) {
	r := mustRead(t, frozenPath)
	if diff := cmp.Diff(frozen(t), rendered(t, JSON, r, Options{})); diff != "" {
		t.Errorf("something was lost or changed:\n%s", diff)
	}
	r.Settle()
	if diff := cmp.Diff(frozen(t), rendered(t, JSON, r, Options{})); diff != "" {
		t.Errorf("its fingerprints or verdicts are no longer ours:\n%s", diff)
	}
}

func TestReadFilesAsPeopleSaveThem(t *testing.T) {
	utf16 := func(order unicode.Endianness) string {
		encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(frozen(t))
		if err != nil {
			t.Fatal(err)
		}
		return encoded
	}
	for name, content := range map[string]string{
		"byte-order mark": "\ufeff" + frozen(t),
		"CRLF":            strings.ReplaceAll(frozen(t), "\n", "\r\n"),
		"UTF-16 LE":       utf16(unicode.LittleEndian),
		"UTF-16 BE":       utf16(unicode.BigEndian),
		"new fields":      strings.ReplaceAll(frozen(t), `"status":`, `"later": {"x": ["[[{"]}, "status":`),
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(frozen(t), rendered(t, JSON, mustRead(t, saved(t, content)), Options{})); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestReadNewValues(t *testing.T) {
	r := mustRead(t, saved(t, `{"format_version": "1.7", "scenarios": [
		{"name": "a", "status": "passed", "findings": [{"kind": "haunted", "severity": "warning", "stage": "dusk"}]},
		{"name": "b", "status": "deferred"}]}`))
	if r.ExitCode() != result.ExitUnverified {
		t.Errorf("exit %d with a status that we do not know", r.ExitCode())
	}
	for _, format := range Formats() {
		wantAll(t, rendered(t, format, r, Options{Verbose: true}), "haunted", "deferred")
	}
}

func TestReadRefuses(t *testing.T) {
	for name, c := range map[string]struct{ content, want string }{
		"an empty file":        {" \n", "the file is empty"},
		"a text report":        {"passed  a\n", "not a JSON report"},
		"other JSON":           {`{"runs": []}`, `no "format_version"`},
		"a Terraform plan":     {`{"format_version": "1.2", "terraform_version": "1.15.5"}`, "a Terraform plan or state"},
		"no scenarios":         {`{"format_version": "1.0"}`, `no "scenarios"`},
		"a newer major format": {`{"format_version": "2.0", "scenarios": {"a": 1}}`, `its format is "2.0", and this release reads format 1`},
		"a made-up format":     {`{"format_version": "one", "scenarios": []}`, `no release wrote format "one"`},
		"a cut file":           {"{\"format_version\": \"1.0\",\n\"scenarios\": [{", "damaged or not JSON: line 2"},
		"two reports in one":   {strings.Repeat(`{"format_version": "1.0", "scenarios": []}`+"\n", 2), "line 2"},
		"a wrong type":         {`{"format_version": "1.0", "scenarios": [{"name": 1}]}`, `"scenarios.name" cannot be a JSON number`},
		"no status":            {`{"format_version": "1.0", "scenarios": [{"name": "a"}]}`, `scenario 1 ("a") has no "status"`},
		"an impossible shard":  {`{"format_version": "1.0", "scenarios": [], "shard": {"index": 4, "count": 3}}`, "shard 4/3"},
		"deep nesting":         {`{"a":` + strings.Repeat("[", 1e6), "nested more than 200 levels"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := Read(saved(t, c.content))
			wantError(t, err, "my café.json", c.want)
		})
	}
	t.Run("a huge file", func(t *testing.T) {
		path := saved(t, "{")
		if err := os.Truncate(path, maxReportMiB<<20+1); err != nil {
			t.Fatal(err)
		}
		_, err := Read(path)
		wantError(t, err, "larger than 128 MiB")
	})
	t.Run("a missing file", func(t *testing.T) {
		_, err := Read("absent.json")
		wantError(t, err, "absent.json")
	})
}
