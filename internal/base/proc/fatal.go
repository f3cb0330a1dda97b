package proc

import "runtime/debug"

// AbortOnFatalError makes this process end with SIGABRT where Go would exit with status 2,
// which means "findings" here. That is on a fatal error of the runtime, such as running out
// of memory, and on a panic that nothing recovers. Go has no way to choose another status.
func AbortOnFatalError() {
	forbidCoreFiles()
	debug.SetTraceback("crash")
}
