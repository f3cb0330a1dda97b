//go:build !linux

package proc

import "os/exec"

// CanConfine is false: only Linux can enforce Limits.
func CanConfine() bool { return false }

// StartConfined is Start.
func StartConfined(cmd *exec.Cmd, _ Limits, _ <-chan struct{}) error { return Start(cmd) }
