package proc

// Cleaner does nothing on Windows, where a job object ends the processes.
type Cleaner struct{}

// StartCleaner returns a cleaner that does nothing.
func StartCleaner(string) *Cleaner { return &Cleaner{} }

// Watch does nothing.
func (*Cleaner) Watch([]int) {}

// Close does nothing.
func (*Cleaner) Close() {}
