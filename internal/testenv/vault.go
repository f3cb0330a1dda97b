package testenv

import (
	"crypto/rand"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// The releases of Vault and of its provider that the tests use.
const (
	VaultPackage         = "vault=2.0.1"
	VaultProviderVersion = "5.9.0"
)

// VaultServer is a running Vault in development mode, with a KV version 2 mount at "secret".
type VaultServer struct {
	URL, Token string
	// Env is a whole environment in which the Vault provider reaches this server and nothing else.
	Env []string
}

// Vault starts an empty server, and stops it when the test ends.
func Vault(t testing.TB) VaultServer {
	t.Helper()
	return startVault(t, "http")
}

// VaultTLS is Vault over HTTPS. The server has its own authority, which VAULT_CACERT names.
func VaultTLS(t testing.TB) VaultServer {
	t.Helper()
	return startVault(t, "https")
}

func startVault(t testing.TB, scheme string) VaultServer {
	t.Helper()
	prefix, err := Cache(t).Packages(t.Context(), []string{VaultPackage})
	if err != nil {
		t.Fatal(err)
	}
	dir, address := t.TempDir(), freeAddress(t)
	// Without this the server also takes the next port.
	config := filepath.Join(dir, "server.hcl")
	if err := os.WriteFile(config, []byte("disable_clustering = true\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	v := VaultServer{URL: scheme + "://" + address, Token: "dummy-" + rand.Text()}
	v.Env = slices.DeleteFunc(fencedEnv(t, dir), func(pair string) bool { return strings.HasPrefix(pair, "VAULT_") })
	server := exec.Command(filepath.Join(prefix, "bin", "vault"), "server", "-dev", "-dev-no-store-token",
		"-config="+config, "-dev-listen-address="+address, "-dev-root-token-id="+v.Token)
	server.Env = append(slices.Clip(v.Env), "HOME="+dir)
	v.Env = append(v.Env, "VAULT_ADDR="+v.URL, "VAULT_TOKEN="+v.Token)
	if scheme == "https" {
		server.Args = append(server.Args, "-dev-tls", "-dev-tls-cert-dir="+dir)
		v.Env = append(v.Env, "VAULT_CACERT="+filepath.Join(dir, "vault-ca.pem"))
	}
	v.Env = slices.Clip(v.Env)
	// Vault prints this once it has unsealed itself and made its mounts.
	serve(t, server, "Development mode should NOT be used in production")
	return v
}

func freeAddress(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}

// serve runs a server until the test ends, and waits until it has printed ready.
func serve(t testing.TB, server *exec.Cmd, ready string) {
	t.Helper()
	log, err := os.Create(filepath.Join(t.TempDir(), "server.log"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	server.Stdout, server.Stderr = log, log
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	exited := make(chan struct{})
	go func() {
		_ = server.Wait()
		close(exited)
	}()
	t.Cleanup(func() {
		_ = server.Process.Kill()
		<-exited
	})
	deadline := time.After(2 * time.Minute)
	for {
		logged, err := os.ReadFile(log.Name())
		if err != nil {
			t.Fatal(err)
		}
		if strings.Contains(string(logged), ready) {
			return
		}
		select {
		case <-exited:
			logged, _ = os.ReadFile(log.Name())
			t.Fatalf("%s exited:\n%s", server.Path, logged)
		case <-deadline:
			t.Fatalf("%s did not start:\n%s", server.Path, logged)
		case <-time.After(25 * time.Millisecond):
		}
	}
}
