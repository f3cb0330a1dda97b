package proc

// Janitor does nothing on Windows, where a job object ends the processes.
type Janitor struct{}

// StartJanitor returns a janitor that does nothing.
func StartJanitor(string) *Janitor { return &Janitor{} }

// Watch does nothing.
func (*Janitor) Watch([]int) {}

// Close does nothing.
func (*Janitor) Close() {}
