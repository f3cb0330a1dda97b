package traffic

import (
	"errors"
	"io/fs"
	"maps"
	"slices"
	"sync"
)

// Redaction says what Save replaces besides credentials and well-known secret fields.
type Redaction struct {
	// Secrets are the values that the schema or the configuration marks
	// sensitive. Their placeholders are numbered in this order.
	Secrets []string
	// IsPublic tells the parts of a secret that are in plain view elsewhere, and so
	// need no placeholder. It may be nil.
	IsPublic func(string) bool
	// Filler is the text that the configuration's templates put between the parts of a secret.
	Filler []string
	// ImportIDs that are secrets keep their length, since an importer may read it.
	ImportIDs []string
	// Servers are the URLs on loopback that provider blocks name. They get an alias
	// even if no block was used.
	Servers []string
	// AnonymizeAccounts replaces AWS account numbers.
	AnonymizeAccounts bool
}

// Summary says what a saved recording holds. Its lists are sorted and scrubbed.
type Summary struct {
	// Exchanges, Hosts and Calls describe the whole folder.
	Exchanges int
	Hosts     []string
	Calls     []string
	// Binary names the calls with a body that a person cannot read in the file.
	Binary []string
	// Silent names the providers that made no HTTP call through the Recorder.
	Silent []string
	// Unrecorded names, each with the reason, the calls that will be misses.
	Unrecorded []string
	// Dropped names the calls of an earlier recording that were taken out,
	// because their placeholders may now stand for other values.
	Dropped []string
	// ShortSecrets counts the secrets left as they are: those of under four
	// characters, true, false and null.
	ShortSecrets int
	// Replace makes the same replacements as were made in the exchanges. The
	// configuration and state must pass through it, or they will not match the answers.
	Replace func(text string) string
}

// Save scrubs what was kept, and adds it to the recording in dir. A request that
// is there already gets the new answers. After an error the file is as it was.
func (r *Recorder) Save(dir string, redaction Redaction) (Summary, error) {
	var older file
	if existing, err := Load(dir); err == nil {
		older = existing.file
	} else if !errors.Is(err, fs.ErrNotExist) {
		return Summary{}, err
	}
	f, summary, err := r.scrubbed(older, redaction)
	if err != nil {
		return Summary{}, err
	}
	return summary, f.write(dir)
}

// Snapshot is Save without a file. It also returns Summary.Replace.
func (r *Recorder) Snapshot(redaction Redaction) (*Recording, func(string) string, error) {
	f, summary, err := r.scrubbed(file{}, redaction)
	if err != nil {
		return nil, nil, err
	}
	return &Recording{f}, summary.Replace, nil
}

// scrubbed returns the kept calls, merged with those of an older file.
func (r *Recorder) scrubbed(older file, redaction Redaction) (file, Summary, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := errors.Join(r.err, r.listeners.failure()); err != nil {
		return file{}, Summary{}, err
	}
	var newer []exchange
	for _, o := range r.kept {
		newer = append(newer, exchange{Call: o.request.name(), Provider: o.provider, Request: o.request, Answers: []answer{o.answer}})
	}
	p := r.placeholders(newer, older.Exchanges, redaction)
	s, err := newScrubber(p.of)
	if err != nil {
		return file{}, Summary{}, err
	}
	// Older exchanges are scrubbed again, since this run may know of more secrets.
	for _, exchanges := range [][]exchange{newer, older.Exchanges} {
		for i := range exchanges {
			if exchanges[i], err = s.exchange(exchanges[i]); err != nil {
				return file{}, Summary{}, err
			}
		}
	}
	merged, dropped := merge(group(newer), older.Exchanges)

	summary := summarize(merged)
	summary.Silent, summary.Unrecorded, summary.Dropped = r.silent(), r.unrecorded(s), dropped
	summary.ShortSecrets, summary.Replace = p.tooShort, replacer(p, s, redaction.AnonymizeAccounts)
	return file{Environment: r.environment(s).merge(older.Environment), Exchanges: merged}, summary, nil
}

func (r *Recorder) placeholders(newer, older []exchange, redaction Redaction) *placeholders {
	p := newPlaceholders(redaction)
	for _, e := range r.listeners.allEndpoints() {
		// Servers write their own address into links and IDs.
		if !e.metadata {
			p.of[e.address] = e.host
			if e.target.Port() != "" {
				p.of[e.target.Host] = e.host
			}
		}
	}
	for _, text := range redaction.Servers {
		if server := serverURL("", text); server != nil {
			p.of[server.Host] = r.alias(server)
		}
	}
	p.addCredentials(slices.Collect(maps.Keys(r.credentials)))
	p.addCredentials(envCredentials(r.originalEnv))
	for name, value := range r.originalEnv {
		if r.credentials[value] && maySet(name, credentialVariable) && p.of[value] != "" {
			// On replay the variable holds DummyCredential, even if it held a web token.
			p.of[value] = DummyCredential
		}
	}
	p.addSecrets(redaction.Secrets)
	p.addFields(newer, redaction.Secrets)
	if redaction.AnonymizeAccounts {
		p.addAccounts(newer)
		p.addAccounts(older)
	}
	return p
}

// replacer returns Summary.Replace. It numbers any new account that it meets, since
// the state may name accounts that no exchange does.
func replacer(p *placeholders, s *scrubber, accounts bool) func(string) string {
	var mu sync.Mutex
	return func(text string) string {
		mu.Lock()
		defer mu.Unlock()
		for _, account := range accountsIn([]byte(text)) {
			if accounts && p.addAccount(account) {
				// Twelve digits always make a rule.
				added, _ := newRule(account, p.of[account])
				s.plain = append(s.plain, added)
			}
		}
		return s.text(text)
	}
}

func (r *Recorder) unrecorded(s *scrubber) (calls []string) {
	answered := map[string]bool{}
	for _, o := range r.kept {
		answered[o.request.key()] = true
	}
	for _, f := range r.failed {
		if !answered[f.request.key()] {
			calls = append(calls, s.text(f.request.name()+": "+f.reason))
		}
	}
	return sortedSet(calls)
}

func summarize(exchanges []exchange) Summary {
	var hosts, calls, binary []string
	for _, e := range exchanges {
		hosts, calls = append(hosts, e.Request.Host), append(calls, e.Call)
		if e.Request.Body.binary() || slices.ContainsFunc(e.Answers, func(a answer) bool { return a.Body.binary() }) {
			binary = append(binary, e.Call)
		}
	}
	return Summary{Exchanges: len(exchanges), Hosts: sortedSet(hosts), Calls: sortedSet(calls), Binary: sortedSet(binary)}
}
