package runner_test

import (
	"io"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
)

const sameFindings = "A replay gave the same findings."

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
	for _, entry := range server.Env {
		if name, value, _ := strings.Cut(entry, "="); os.Getenv(name) != value {
			t.Setenv(name, value)
		}
	}
	return motoCloud{server}
}

// call makes a call of a query API, and returns one element of the answer.
func (c motoCloud) call(t *testing.T, service, action, element string, form url.Values) string {
	t.Helper()
	form.Set("Action", action)
	form.Set("Version", map[string]string{"ec2": "2016-11-15", "elasticloadbalancing": "2015-12-01", "sns": "2010-03-31"}[service])
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, c.URL, strings.NewReader(form.Encode()))
	must(t, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	// moto reads the region and the API from the signature, which it does not check.
	request.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential=test/20240101/us-east-1/"+service+"/aws4_request")
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	must(t, err)
	match := regexp.MustCompile("<" + element + ">([^<]+)<").FindSubmatch(answer)
	if match == nil {
		t.Fatalf("%s gave no %s:\n%s", action, element, answer)
	}
	return string(match[1])
}

// editRecorded replaces the first occurrence of a text that a file must hold.
func editRecorded(t *testing.T, path, old, replacement string) {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	if !strings.Contains(string(data), old) {
		t.Fatalf("%s does not hold %q:\n%s", path, old, data)
	}
	must(t, os.WriteFile(path, []byte(strings.Replace(string(data), old, replacement, 1)), 0o644))
}
