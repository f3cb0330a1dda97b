// Package errtext shortens errors for use in messages.
package errtext

import "strings"

// FirstLine gives an error's first line without its closing punctuation, so that it fits into a sentence.
func FirstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return strings.TrimRight(line, ".:")
}
