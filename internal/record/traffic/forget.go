package traffic

// Forget drops the calls that were kept so far. The credentials in them stay known.
func (r *Recorder) Forget() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.kept, r.failed = nil, nil
}
