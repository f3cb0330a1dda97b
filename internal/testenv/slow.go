//go:build slow

package testenv

const exhaustive = true
