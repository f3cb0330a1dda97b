package proc

// Limits say all that a confined process, and its children, may reach.
type Limits struct {
	// Ports are the TCP ports to which it may connect.
	Ports []uint16
	// Dir is the folder in which it may write.
	Dir string
}
