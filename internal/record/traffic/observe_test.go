package traffic

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestCallsAreToldFromTheirProtocol(t *testing.T) {
	const form, zip = "application/x-www-form-urlencoded", "UEsDBBQAAAAIAA"
	for name, test := range map[string]struct {
		service, method, url, target, contentType, body string
		want                                            Call
	}{
		"a JSON read": {service: "ssm", method: "POST", url: "/", target: "AmazonSSM.GetParameter", want: Call{Operation: "ssm:GetParameter", Reads: true}},
		"a JSON write": {
			service: "ssm", method: "POST", url: "/", target: "AmazonSSM.PutParameter", body: `{"Password":"unmarked","Value":"redactedsecretvalue00001"}`,
			want: Call{Operation: "ssm:PutParameter", Body: `{"Password":"(sensitive value)","Value":"(sensitive value)"}`},
		},
		"a write by GET": {service: "sns", method: "GET", url: "/?Action=Subscribe", want: Call{Operation: "sns:Subscribe"}},
		"a name that only begins like a read": {
			service: "x", method: "POST", url: "/", contentType: form, body: "Action=Listen&To=a%2Fb", want: Call{Operation: "x:Listen", Body: "Action=Listen&To=a/b"},
		},
		"a REST read": {service: "lambda", method: "GET", url: "/functions/f", want: Call{Operation: "lambda:GET /functions/f", Reads: true}},
		"a file in base64": {
			service: "lambda", method: "PUT", url: "/functions/f/code", body: `{"ZipFile":"` + strings.Repeat(zip, 10) + `"}`,
			want: Call{Operation: "lambda:PUT /functions/f/code", Body: `{"ZipFile":"(140 characters)"}`},
		},
		"an object":   {service: "s3", method: "PUT", url: "/b/keys.json", body: `{"a":"b"}`, want: Call{Operation: "s3:PUT /b/keys.json", Body: "(9 bytes)"}},
		"another API": {method: "DELETE", url: "/v1/a", want: Call{Operation: "DELETE /v1/a"}},
		"a login that the player answers itself": {
			method: "POST", url: "/oauth2/token", contentType: form, body: "grant_type=a",
			want: Call{Operation: "POST /oauth2/token", Reads: true, Recorded: true, Body: "grant_type=a"},
		},
		"a write that looks like a login": {
			method: "POST", url: "/clients", contentType: form, body: "grant_type=a", want: Call{Operation: "POST /clients", Body: "grant_type=a"},
		},
		"Vault's LIST": {method: "LIST", url: "/v1/a", want: Call{Operation: "LIST /v1/a", Reads: true}},
	} {
		t.Run(name, func(t *testing.T) {
			player, err := NewPlayer(&Recording{file{Environment: environment{Token: "a.b.c"}}}, Options{Dir: t.TempDir()})
			if err != nil {
				t.Fatal(err)
			}
			defer player.Close()
			var got Call
			player.Observe(func(c Call) { got = c })
			live := httptest.NewRequest(test.method, test.url, strings.NewReader(test.body))
			live.Header = http.Header{"X-Amz-Target": {test.target}, "Content-Type": {test.contentType}}
			if test.service != "" {
				live.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential=key/20240101/us-east-1/"+test.service+"/aws4_request")
			}
			player.listeners.handle(destination{host: alias(1)}, live).Body.Close()
			got.Key = ""
			if got != test.want {
				t.Errorf("got %+v, want %+v", got, test.want)
			}
		})
	}
}
