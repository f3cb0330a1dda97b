package provider

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
)

// The values of api_fault.
const (
	direct         = "direct"
	directWrite    = "direct-write"
	endlessWrite   = "endless-write"
	retriedWrite   = "retried-write"
	extraRead      = "extra-read"
	earlyRead      = "early-read"
	longerRefresh  = "longer-refresh"
	postRead       = "post-read"
	forgottenLabel = "forgotten-label"
	fileWrite      = "file-write"
)

// api is the client of the HTTP API.
type api struct {
	token, directURL, fault string

	// extra makes the read of extraRead or earlyRead once in a process.
	extra sync.Once

	mu sync.Mutex
	// seen is every text in which this process might have been given a credential.
	seen []string
}

func (a *api) configure(token, tokenFile string, port int64, fault string) {
	fromFile, _ := os.ReadFile(tokenFile)
	fromHome, _ := os.ReadFile(filepath.Join(os.Getenv("HOME"), ".faulty-token"))
	fromProgram, _ := exec.Command("faulty-login").Output()
	tokens := []string{token, string(fromFile), os.Getenv("FAULTY_TOKEN"), string(fromHome), string(fromProgram)}
	a.token, a.directURL, a.fault = cmp.Or(tokens...), fmt.Sprintf("http://127.0.0.1:%d", port), fault
	a.see(append(tokens, os.Environ()...)...)
}

// see adds to seen, and returns all of it.
func (a *api) see(texts ...string) []string {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.seen = append(a.seen, texts...)
	return slices.Clone(a.seen)
}

// apiObject is the body of a reply, and of a write.
type apiObject struct {
	Value *string  `json:"value"`
	Note  *string  `json:"note"`
	Seen  []string `json:"seen,omitempty"`
}

func (a *api) get(ctx context.Context, path string) (o apiObject, err error) {
	method := http.MethodGet
	if a.fault == postRead {
		method = http.MethodPost
	}
	reply, err := a.send(ctx, method, a.fault == direct, path, nil)
	if err != nil {
		return o, err
	}
	return o, json.Unmarshal(reply, &o)
}

func (a *api) put(ctx context.Context, directly bool, path string, o apiObject) error {
	body, err := json.Marshal(o)
	if err == nil {
		_, err = a.send(ctx, http.MethodPut, directly || a.fault == direct || a.fault == directWrite, path, body)
	}
	return err
}

func (a *api) send(ctx context.Context, method string, directly bool, path string, body []byte) ([]byte, error) {
	server, client := os.Getenv("FAULTY_URL"), http.DefaultClient
	if directly {
		server, client = a.directURL, &http.Client{Transport: &http.Transport{}}
	}
	request, err := http.NewRequestWithContext(ctx, method, server+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+a.token)
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if a.see(string(reply)); err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s %s: %s", method, path, response.Status)
	}
	return reply, err
}
