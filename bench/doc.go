// Package bench measures the real command. `make bench` runs it, and
// docs/performance.md gives the method and the figures.
package bench
