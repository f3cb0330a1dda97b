package service

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"
)

// TestMain lets the test binary play services, so that tests need no other program.
func TestMain(m *testing.M) {
	if len(os.Args) < 3 || os.Args[1] != "play" {
		os.Exit(m.Run())
	}
	if err := play(os.Args[2], os.Args[3:]); err != nil {
		fmt.Println(err)
		os.Exit(3)
	}
}

func play(role string, args []string) error {
	switch role {
	case "fail":
		return fmt.Errorf("%sthe disk is on fire", strings.Repeat("noise\n", 5000))
	case "hang":
		time.Sleep(time.Hour)
	case "touch":
		return os.WriteFile(args[0], nil, 0o600)
	case "get":
		response, err := http.Get("http://127.0.0.1:" + args[0] + "/env")
		if err != nil {
			return err
		}
		defer response.Body.Close()
		return os.WriteFile("answered", nil, 0o600)
	case "lose-port-once":
		if os.Mkdir(args[1], 0o700) == nil {
			return fmt.Errorf("bind: Address already in use")
		}
	case "owner":
		running, err := NewPool(PoolOptions{}).Get(context.Background(), playing("serve"))
		if err != nil {
			return err
		}
		fmt.Println(running.instance.server.cmd.Process.Pid)
		time.Sleep(time.Hour)
	}
	return serve(args[0])
}

func serve(port string) error {
	warm := time.Now().Add(300 * time.Millisecond)
	http.HandleFunc("/warm", func(w http.ResponseWriter, _ *http.Request) {
		if time.Now().Before(warm) {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	})
	http.HandleFunc("/env", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, os.Environ()) })
	http.HandleFunc("/die", func(http.ResponseWriter, *http.Request) {
		fmt.Println("last words")
		os.Exit(7)
	})
	http.HandleFunc("/fork", func(w http.ResponseWriter, _ *http.Request) {
		if child := exec.Command(os.Args[0], "play", "hang"); child.Start() == nil {
			fmt.Fprint(w, child.Process.Pid)
		}
	})
	return http.ListenAndServe("127.0.0.1:"+port, nil)
}

func role(name string, args ...string) []string {
	return append([]string{must(os.Executable()), "play", name}, args...)
}

// playing is a service in the given role; edits change how it is launched.
func playing(name string, edits ...func(*Launch)) Spec {
	return Spec{Name: "db", Location: "suite.hcl:4", Launch: func(self Self) (Launch, error) {
		port := strconv.Itoa(self.Port)
		launch := Launch{Command: role(name, port), Env: map[string]string{"DB_PORT": port}}
		for _, edit := range edits {
			edit(&launch)
		}
		return launch, nil
	}}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("want an error with %q, got: %v", part, err)
		}
	}
}
