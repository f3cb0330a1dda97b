// Package env converts between the two forms of a process's environment.
package env

import (
	"maps"
	"slices"
	"strings"
)

// Proxies are the variables that name a proxy. Programs also read them in lower case.
var Proxies = []string{"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"}

// Map gives the values by name. A later entry wins, as it does for a new process.
func Map(entries []string) map[string]string {
	values := make(map[string]string, len(entries))
	for _, entry := range entries {
		// Windows has variables whose names begin with "=".
		if i := strings.Index(entry[min(1, len(entry)):], "="); i >= 0 {
			values[entry[:i+1]] = entry[i+2:]
		}
	}
	return values
}

// List gives the entries of the form NAME=VALUE, sorted by name.
func List(values map[string]string) []string {
	entries := make([]string, 0, len(values))
	for _, name := range slices.Sorted(maps.Keys(values)) {
		entries = append(entries, name+"="+values[name])
	}
	return entries
}

// IsProxySetting reports whether a variable decides which proxy a program uses.
func IsProxySetting(name string) bool {
	name = strings.ToUpper(name)
	// Go ignores HTTP_PROXY when REQUEST_METHOD is set.
	return slices.Contains(Proxies, name) || name == "NO_PROXY" || name == "REQUEST_METHOD"
}
