package runner_test

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
	"github.com/tfroundtrip/tfroundtrip/result"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

// useVault makes a server all that this process's environment can reach. So it first
// installs the engine and the provider.
func useVault(t *testing.T, engine string, start func(testing.TB) testenv.VaultServer) runner.Options {
	t.Helper()
	testenv.Provider(t, testenv.Engine(t, engine), "hashicorp/vault", testenv.VaultProviderVersion)
	options := testOptions(t)
	options.Engines = []string{engine}
	useEnv(t, start(t).Env)
	return options
}

func useEnv(t *testing.T, env []string) {
	for _, entry := range env {
		if name, value, _ := strings.Cut(entry, "="); os.Getenv(name) != value {
			t.Setenv(name, value)
		}
	}
}

var binaryBody = regexp.MustCompile(`"base64": "([^"]+)"`)

// wantNoLeak records a folder, and requires a faithful replay and no planted secret.
func wantNoLeak(t *testing.T, dir string, options runner.Options, exit int, errors ...string) {
	t.Helper()
	recording := t.TempDir()
	report := recordFolder(t, dir, runner.Record{Dir: recording}, options)
	wantErrors(t, report, exit, errors...)
	wantText(t, report, sameFindings)
	files := contents(t, recording)
	files["the report"] = asJSON(t, report)
	for name, text := range files {
		for _, body := range binaryBody.FindAllStringSubmatch(text, -1) {
			decoded, err := base64.StdEncoding.DecodeString(body[1])
			must(t, err)
			text += string(decoded)
		}
		if strings.Contains(text, "LEAKED") {
			t.Errorf("%s holds a secret:\n%s", name, text)
		}
	}
}

func TestRecordingsOfVaultHoldNoSecret(t *testing.T) {
	for _, engine := range testenv.Sample(t, []string{recentEngine, "tofu@1.11.5"}) {
		t.Run(engine, func(t *testing.T) {
			options := useVault(t, engine, testenv.Vault)
			t.Run("a JSON document", func(t *testing.T) {
				wantNoLeak(t, casePath(filepath.Join("vault", "record-json")), options, result.ExitFindings,
					"drift import vault_kv_secret_v2.mail data_json delete_all_versions disable_read")
			})
			t.Run("lines that advice would show", func(t *testing.T) {
				options := options
				options.NoAdvice, options.NoProbe = false, false
				wantNoLeak(t, adviceCase("vault-secret-in-advice"), options, result.ExitFindings,
					"drift import vault_kv_secret_v2.mail data_json delete_all_versions disable_read",
					"drift import vault_kv_secret_v2.neighbour delete_all_versions disable_read")
			})
			t.Run("a provider block", func(t *testing.T) {
				wantNoLeak(t, casePath(filepath.Join("vault", "provider-secrets")), options, result.ExitClean)
			})
		})
	}
}

func TestRecordingsOfRandomHoldNoSecret(t *testing.T) {
	t.Parallel()
	for _, engine := range testenv.Sample(t, []string{recentEngine, "tofu@1.11.5"}) {
		options := testOptions(t)
		options.Engines = []string{engine}
		t.Run("a passphrase on "+engine, func(t *testing.T) {
			wantNoLeak(t, casePath(filepath.Join("vault", "provider-passphrase")), options, result.ExitClean)
		})
		t.Run("a sensitive document on "+engine, func(t *testing.T) {
			options.NoAdvice = false
			wantNoLeak(t, adviceCase("secret-in-advice"), options, result.ExitFindings, "replace import random_id.rotate keepers")
		})
	}
}

func TestAnErrorThatQuotesPartOfADocument(t *testing.T) {
	t.Parallel()
	root := newFaultyRoot(t, thing("a", `secret = jsonencode({ relay = { login = "LEAKED-leaf" } })`)+`-- scenario.hcl --
after_apply { command = ["sh", "-c", "echo $0; false", jsondecode(faulty_thing.a.secret).relay.login] }`)
	report := root.Run(t)
	if wantText(t, report, "(sensitive value)"); strings.Contains(asJSON(t, report), "LEAKED") {
		t.Error(asJSON(t, report))
	}
}
