package session

// IsHosted reports whether the providers run under the provider host.
func (s *Session) IsHosted() bool { return s.host != nil }
