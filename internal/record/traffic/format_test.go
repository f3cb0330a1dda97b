package traffic

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tfroundtrip/tfroundtrip/internal/base/jsonvalue"
)

func folderWith(t *testing.T, text string) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "mon dépôt")
	if err := errors.Join(os.Mkdir(dir, 0o700), os.WriteFile(filepath.Join(dir, FileName), []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
	return dir
}

// The sample in testdata/v1 is frozen: every later release must replay it.
func TestVersion1Replays(t *testing.T) {
	sample := stored("testdata/v1")
	for name, text := range map[string]string{
		"as written":      sample,
		"BOM and CRLF":    "\ufeff" + strings.ReplaceAll(sample, "\n", "\r\n"),
		"on one line":     string(compact([]byte(sample))),
		"with new fields": strings.Replace(sample, `"format": 1,`, `"format": 1, "later": [],`, 1),
	} {
		t.Run(name, func(t *testing.T) {
			_, env := replay(t, folderWith(t, text))
			expect(t, "text", queryCall("eu-west-1/sts", "Action=GetCallerIdentity&Version=2011-06-15").send(t, env).body,
				"<GetCallerIdentityResponse>\n<Account>999999990001</Account></GetCallerIdentityResponse>")
			expect(t, "JSON", jsonCall("eu-west-1/ssm", "AmazonSSM.GetParameter", `{"Name":"a"}`).send(t, env).body,
				`{"Parameter":{"Value":"redactedsecretvalue00001","Version":1.0}}`)
			expect(t, "binary", ask{url: "$EXAMPLE_URL/logo?size=2"}.send(t, env).body, "\xff\x00")
			expect(t, "second answer", ask{url: "$EXAMPLE_URL/logo?size=2"}.send(t, env).status, 404)
			expect(t, "environment", parseEnv(env)["AWS_REGION"]+" "+parseEnv(env)["EXAMPLE_TOKEN"], "eu-west-1 "+DummyCredential)
		})
	}
}

func TestBadRecordingsAreRefusedByName(t *testing.T) {
	sample := stored("testdata/v1")
	edited := func(old, with string) string { return strings.Replace(sample, old, with, 1) }
	for _, c := range []struct{ name, text, want string }{
		{"newer format", `{"format": 3, "exchanges": {}}`, "newer format 3"},
		{"other JSON", `[]`, "not a recording"},
		{"no end mark", edited(endMark, ""), "cut short"},
		{"merge conflict", edited(`  "exchanges"`, "<<<<<<< HEAD\n  \"exchanges\""), "line 12: the recording is damaged"},
		{"two recordings", sample + sample, "damaged"},
		{"no answer", edited(`"answers"`, `"none"`), `exchange 1 ("GET endpoint.invalid/v1/logo") has no answer`},
		{"bad status", edited("404", "4040"), "has the status 4040"},
		{"bad base64", edited("/wA=", "?"), "damaged"},
		{"sets a library path", edited("EXAMPLE_TOKEN", "LD_PRELOAD"), `may not set the variable "LD_PRELOAD"`},
		{"sets a proxy", edited("EXAMPLE_URL", "HTTPS_PROXY"), `may not set the variable "HTTPS_PROXY"`},
		{"names a socket", edited("http://endpoint.invalid/v1", "unix:///example.sock"), `may not set the variable "EXAMPLE_URL"`},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir := folderWith(t, c.text)
			_, err := Load(dir)
			if text := fmt.Sprint(err); !strings.Contains(text, c.want) || !strings.Contains(text, FileName) {
				t.Errorf("got %v, want %s", err, c.want)
			}
			if _, err := recordWith(t, nil).Save(dir, Redaction{}); err == nil || stored(dir) != c.text {
				t.Error("Save wrote over a file that it could not read")
			}
		})
	}
}

func TestEveryCutIsRefused(t *testing.T) {
	sample := strings.TrimSpace(stored("testdata/v1"))
	for length := range len(sample) {
		if _, err := parse([]byte(sample[:length])); !errors.Is(err, errCutShort) {
			t.Fatalf("cut at %d: %v", length, err)
		}
	}
}

func TestLoadLimits(t *testing.T) {
	if _, err := Load(t.TempDir()); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("no file: %v", err)
	}
	dir := folderWith(t, "")
	if err := os.Truncate(filepath.Join(dir, FileName), maxFileSize+1); err != nil {
		t.Fatal(err)
	}
	if _, err := Load(dir); !strings.Contains(fmt.Sprint(err), "limit of 64 MiB") {
		t.Errorf("a large file: %v", err)
	}
}

func TestBodiesAreStoredByteForByte(t *testing.T) {
	pieces := rapid.SampledFrom([]string{`{"a":`, "1.0", "}", "[", "]", ", ", " ", "null", `"\u00e9<"`, "\"\u2028\"", "<a>", "&", "\r\n", "\xff", "é", strings.Repeat("x", 90)})
	rapid.Check(t, func(t *rapid.T) {
		original := answer{Body: body(strings.Join(rapid.SliceOf(pieces).Draw(t, "pieces"), ""))}
		var loaded answer
		if err := json.Unmarshal(must(jsonvalue.Marshal(original, "  ")), &loaded); err != nil || !bytes.Equal(loaded.Body, original.Body) {
			t.Fatalf("%q came back as %q: %v", original.Body, loaded.Body, err)
		}
	})
}
