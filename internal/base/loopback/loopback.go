// Package loopback recognises this machine's own addresses. Go sends no call to
// one through a proxy, so neither the fence nor the recorder sees such a call.
package loopback

import (
	"net"
	"net/url"
)

// IsURL reports whether a URL's host is localhost or a loopback address.
func IsURL(text string) bool {
	server, err := url.Parse(text)
	return err == nil && (server.Hostname() == "localhost" || net.ParseIP(server.Hostname()).IsLoopback())
}

// IsAddress is IsURL that also accepts a host and port with no scheme, such as "127.0.0.1:8500".
func IsAddress(text string) bool {
	server, err := url.Parse("//" + text)
	return IsURL(text) || err == nil && server.Port() != "" && IsURL(server.String())
}
