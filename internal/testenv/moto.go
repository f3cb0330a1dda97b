package testenv

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

// MotoPackages are all that moto_server needs: conda-forge's moto depends on
// flask and flask-cors itself.
var MotoPackages = []string{"moto=5.1.22"}

// MotoServer is a running AWS emulator.
type MotoServer struct {
	URL string
	// Env is a whole environment in which the AWS provider reaches this server and nothing else.
	Env []string
}

var motoListening = regexp.MustCompile(`Running on (http://127\.0\.0\.1:\d+)\s`)

// Moto starts an empty emulator, and stops it when the test ends.
func Moto(t testing.TB) MotoServer {
	t.Helper()
	prefix, err := Cache(t).Packages(t.Context(), MotoPackages)
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	log, err := os.Create(filepath.Join(dir, "moto.log"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()

	env := fencedEnv(t, dir)
	server := exec.Command(filepath.Join(prefix, "bin", "moto_server"), "-H", "127.0.0.1", "-p", "0")
	server.Env, server.Stdout, server.Stderr = env, log, log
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

	url := awaitMoto(t, log.Name(), exited)
	return MotoServer{URL: url, Env: slices.Clip(append(env, "AWS_ENDPOINT_URL="+url))}
}

// awaitMoto returns the address that moto logs once it listens.
func awaitMoto(t testing.TB, logFile string, exited <-chan struct{}) string {
	t.Helper()
	deadline := time.After(2 * time.Minute)
	for {
		logged, err := os.ReadFile(logFile)
		if err != nil {
			t.Fatal(err)
		}
		if match := motoListening.FindSubmatch(logged); match != nil {
			return string(match[1])
		}
		select {
		case <-exited:
			logged, _ = os.ReadFile(logFile)
			t.Fatalf("moto exited:\n%s", logged)
		case <-deadline:
			t.Fatalf("moto did not start:\n%s", logged)
		case <-time.After(25 * time.Millisecond):
		}
	}
}

// fencedEnv has dummy keys, and sends all but loopback to a proxy that is not there.
func fencedEnv(t testing.TB, dir string) []string {
	t.Helper()
	env := slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(strings.ToUpper(pair), "=")
		return strings.HasPrefix(name, "AWS_") || strings.HasPrefix(name, "TF_") || strings.HasSuffix(name, "_PROXY")
	})
	proxy := "http://" + closedPort(t)
	for _, pair := range []string{"HTTP_PROXY=" + proxy, "HTTPS_PROXY=" + proxy, "NO_PROXY=127.0.0.1,localhost"} {
		env = append(env, pair, strings.ToLower(pair))
	}
	return append(env,
		"AWS_ACCESS_KEY_ID=testing",
		"AWS_SECRET_ACCESS_KEY=testing",
		"AWS_REGION=us-east-1",
		"AWS_EC2_METADATA_DISABLED=true",
		"AWS_CONFIG_FILE="+filepath.Join(dir, "no-config"),
		"AWS_SHARED_CREDENTIALS_FILE="+filepath.Join(dir, "no-credentials"),
		"CHECKPOINT_DISABLE=1",
	)
}

// closedPort is a loopback address that refuses connections. It is the local end
// of a connection that lasts as long as the test, so no server is given the port.
func closedPort(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	conn, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	return conn.LocalAddr().String()
}
