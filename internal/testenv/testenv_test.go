package testenv

import (
	"net"
	"net/http"
	"strings"
	"testing"
)

func TestMotoAnswersInsideAFence(t *testing.T) {
	t.Setenv("AWS_PROFILE", "production")
	t.Setenv("TF_CLI_ARGS_plan", "-refresh=false")
	t.Setenv("no_proxy", "*")
	moto := Moto(t)

	reply, err := http.Get(moto.URL + "/moto-api/data.json")
	if err != nil {
		t.Fatal(err)
	}
	reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		t.Errorf("moto answered %s", reply.Status)
	}

	env := map[string]string{}
	for _, pair := range moto.Env {
		name, value, _ := strings.Cut(pair, "=")
		env[name] = value
	}
	for name, want := range map[string]string{
		"AWS_PROFILE": "", "TF_CLI_ARGS_plan": "", "no_proxy": "127.0.0.1,localhost", "AWS_ENDPOINT_URL": moto.URL,
	} {
		if env[name] != want {
			t.Errorf("%s = %q, want %q", name, env[name], want)
		}
	}
	if conn, err := net.Dial("tcp", strings.TrimPrefix(env["HTTPS_PROXY"], "http://")); err == nil {
		conn.Close()
		t.Error("the proxy accepts connections")
	}
}
