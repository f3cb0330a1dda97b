//go:build !linux

package proc

// Peers lists nothing: only Linux shows a process's connections without a privilege or a C library.
func Peers([]int) []string { return nil }
