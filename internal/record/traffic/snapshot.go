package traffic

import "errors"

// Snapshot is Save without a file. It also returns Summary.Replace.
func (r *Recorder) Snapshot(redaction Redaction) (*Recording, func(string) string, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := errors.Join(r.err, r.listeners.failure()); err != nil {
		return nil, nil, err
	}
	var kept []exchange
	for _, o := range r.kept {
		kept = append(kept, exchange{Call: o.request.name(), Provider: o.provider, Request: o.request, Answers: []answer{o.answer}})
	}
	p := r.placeholders(kept, nil, redaction)
	s, err := newScrubber(p.of)
	if err != nil {
		return nil, nil, err
	}
	for i := range kept {
		if kept[i], err = s.exchange(kept[i]); err != nil {
			return nil, nil, err
		}
	}
	return &Recording{file{Environment: r.environment(s), Exchanges: group(kept)}}, replacer(p, s, redaction.AnonymizeAccounts), nil
}
