package secret

import "testing"

func TestNames(t *testing.T) {
	for _, c := range []struct {
		name                        string
		credential, argument, field bool
	}{
		{"passphrase", true, true, true},
		{"private_key_passphrase", true, true, true},
		{"jwt", true, true, true},
		{"client_token", true, true, true},
		{"MasterUserPassword", true, false, true},
		{"SecretAccessKey", true, false, true},
		{"SecretString", true, false, true},
		{"ClientToken", true, false, false},
		{"NextToken", true, false, false},
		{"SecretId", true, false, false},
		{"token_name", true, false, false},
		{"AWS_ACCESS_KEY_ID", true, false, false},
		{"PWD", false, false, false},
		{"region", false, false, false},
	} {
		got := [3]bool{IsCredential(c.name), IsCredentialArgument(c.name), IsSecretField(c.name)}
		if want := [3]bool{c.credential, c.argument, c.field}; got != want {
			t.Errorf("%s: credential, argument, field = %v, want %v", c.name, got, want)
		}
	}
}
