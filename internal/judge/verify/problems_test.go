package verify

import "testing"

func TestALostConnectionIsNotTheProvidersFault(t *testing.T) {
	for text, want := range map[string]bool{
		"decomposing response: read tcp 127.0.0.1:2->127.0.0.1:1: use of closed network connection": true,
		"write tcp 127.0.0.1:2->127.0.0.1:1: write: broken pipe":                                    true,
		"dial tcp 127.0.0.1:1: connect: network is unreachable":                                     true,
		`StatusCode: 0, RequestID: , request send failed, Post "http://127.0.0.1:1/": EOF`:          true,
		"Cannot import non-existent remote object":                                                  false,
		"unexpected format of ID, expected USER/POLICY_ARN":                                         false,
	} {
		if got := IsEnvironmentError(text); got != want {
			t.Errorf("IsEnvironmentError(%q) = %t", text, got)
		}
	}
}
