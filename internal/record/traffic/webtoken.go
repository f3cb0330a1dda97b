package traffic

import (
	"encoding/base64"
	"encoding/json"
	"net/http"
	"regexp"
	"strings"
)

var webToken = regexp.MustCompile(`^eyJ[\w-]+\.[\w-]+\.[\w-]*$`)

// claims are those that providers read from their own access token. azurerm takes
// the tenant and the caller's IDs from them, and puts those into plans. They say who
// calls, and without the signature they prove nothing.
type claims struct {
	Expires  int64  `json:"exp"`
	Object   string `json:"oid,omitempty"`
	Tenant   string `json:"tid,omitempty"`
	App      string `json:"appid,omitempty"`
	Scopes   string `json:"scp,omitempty"`
	Identity string `json:"idtyp,omitempty"`
}

func claimsOf(token string) (c claims) {
	// A token that cannot be read has no claims that a provider could have used.
	payload, _ := base64.RawURLEncoding.DecodeString(strings.Split(token, ".")[1])
	_ = json.Unmarshal(payload, &c)
	return c
}

// dummyWebToken returns an unsigned token with the same claims, which expires in 2100.
func dummyWebToken(token string) string {
	c := claimsOf(token)
	c.Expires = 4102444800
	payload, _ := json.Marshal(c) // Strings and a number always marshal.
	encode := base64.RawURLEncoding.EncodeToString
	return encode([]byte(`{"alg":"none"}`)) + "." + encode(payload) + "." + DummyCredential
}

// tokenAnswer is an OAuth server's answer that hands out a token.
func tokenAnswer(token string) answer {
	text, _ := json.Marshal(struct {
		Token     string `json:"access_token"`
		Type      string `json:"token_type"`
		ExpiresIn int    `json:"expires_in"`
	}{token, "Bearer", 3600})
	return answer{Status: http.StatusOK, Header: map[string]string{"content-type": "application/json"}, Body: text}
}
