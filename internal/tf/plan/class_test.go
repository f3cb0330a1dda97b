package plan

import "testing"

func TestEnvironmentErrors(t *testing.T) {
	for text, want := range map[string]bool{
		"decomposing response: read tcp 127.0.0.1:2->127.0.0.1:1: use of closed network connection": true,
		"write tcp 127.0.0.1:2->127.0.0.1:1: write: broken pipe":                                    true,
		"dial tcp 127.0.0.1:1: connect: network is unreachable":                                     true,
		`StatusCode: 0, RequestID: , request send failed, Post "http://127.0.0.1:1/": EOF`:          true,
		`Get "https://k8s.example.com/api/v1/namespaces/a": Blocked by policy`:                      true,
		`unexpected ID "https://sqs.example.com/1/a": expected an ARN`:                              false,
		"Cannot import non-existent remote object":                                                  false,
		"unexpected format of ID, expected USER/POLICY_ARN":                                         false,
		"api error ThrottlingException: slow down":                                                  true,
		"api error UnauthorizedOperation: not allowed":                                              true,
		"api error RequestThrottled: slow down":                                                     true,
		`pods "a" is forbidden: User cannot get it`:                                                 true,
		`"throttle_settings": conflicts with quota_settings`:                                        false,
		`"throttling": conflicts with unauthorized_cache_control_header_strategy`:                   false,
		"Invalid value: unauthorized_redirect must be set":                                          false,
		"expected response_type to be one of [THROTTLED UNAUTHORIZED], got x":                       false,
	} {
		if got := Classify(text).Environment; got != want {
			t.Errorf("Classify(%q).Environment = %t", text, got)
		}
	}
}
