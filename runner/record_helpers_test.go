//go:build slow || demo

package runner_test

import (
	"io"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
)

// motoCloud is an emulator that stands for the user's own account.
type motoCloud struct{ testenv.MotoServer }

// useMoto makes the emulator all that this process's environment can reach. So
// it first installs the engine and the releases of the AWS provider.
func useMoto(t *testing.T, engine string, releases ...string) motoCloud {
	t.Helper()
	for _, release := range releases {
		testenv.Provider(t, testenv.Engine(t, engine), "hashicorp/aws", release)
	}
	server := testenv.Moto(t)
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
			must(t, os.Unsetenv(name))
		}
	}
	useEnv(t, server.Env)
	return motoCloud{server}
}

// send makes one call, and returns the answer.
func (c motoCloud) send(t *testing.T, service, body string, header http.Header) []byte {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, c.URL, strings.NewReader(body))
	must(t, err)
	request.Header = header
	// moto reads the region and the API from the signature, which it does not check.
	header.Set("Authorization", "AWS4-HMAC-SHA256 Credential=test/20240101/us-east-1/"+service+"/aws4_request")
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	must(t, err)
	if response.StatusCode != http.StatusOK {
		t.Fatalf("%s: %s", response.Status, answer)
	}
	return answer
}
