package traffic

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"net/url"
	"slices"
	"sync"
)

// Redaction says what Save replaces besides credentials and well-known secret fields.
type Redaction struct {
	// Secrets are the values that the schema or the configuration marks
	// sensitive. Their placeholders are numbered in this order.
	Secrets []string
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
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := errors.Join(r.err, r.listeners.failure()); err != nil {
		return Summary{}, err
	}
	var older file
	if existing, err := Load(dir); err == nil {
		older = existing.file
	} else if !errors.Is(err, fs.ErrNotExist) {
		return Summary{}, err
	}

	var newer []exchange
	for _, o := range r.kept {
		newer = append(newer, exchange{Call: o.request.name(), Provider: o.provider, Request: o.request, Answers: []answer{o.answer}})
	}
	p := r.placeholders(newer, older.Exchanges, redaction)
	s, err := newScrubber(p.of)
	if err != nil {
		return Summary{}, err
	}
	needs := r.environment(s).merge(older.Environment)
	// Older exchanges are scrubbed again, since this run may know of more secrets.
	for _, exchanges := range [][]exchange{newer, older.Exchanges} {
		for i := range exchanges {
			if exchanges[i], err = s.exchange(exchanges[i]); err != nil {
				return Summary{}, err
			}
		}
	}
	merged, dropped := merge(group(newer), older.Exchanges)
	if err := (file{Environment: needs, Exchanges: merged}).write(dir); err != nil {
		return Summary{}, err
	}

	summary := summarize(merged)
	summary.Silent, summary.Unrecorded, summary.Dropped = r.silent(), r.unrecorded(s), dropped
	summary.ShortSecrets, summary.Replace = p.tooShort, replacer(p, s, redaction.AnonymizeAccounts)
	return summary, nil
}

func (r *Recorder) placeholders(newer, older []exchange, redaction Redaction) *placeholders {
	p := &placeholders{of: map[string]string{}}
	for _, e := range r.listeners.allEndpoints() {
		// Servers write their own address into links and IDs.
		if !e.metadata {
			p.of[e.address] = e.host
			if e.target.Port() != "" {
				p.of[e.target.Host] = e.host
			}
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

// environment returns the variables that a replay of the kept calls needs.
func (r *Recorder) environment(s *scrubber) environment {
	e := environment{Endpoints: map[string]string{}}
	hosts, regions := map[string]bool{}, map[string]int{}
	for _, o := range r.kept {
		if o.request.Service == "" {
			hosts[o.request.Host] = true
		} else if !slices.Contains(globalServices, o.request.Service) || o.request.Service == "sts" {
			regions[o.request.Region]++
		}
	}
	for name, value := range r.originalEnv {
		if server := serverURL(name, value); server != nil && maySet(name, endpointVariable) {
			if host := cmp.Or(r.aliases[server.Host], recordedHost(server)); hosts[host] {
				e.Endpoints[name] = s.text((&url.URL{Scheme: server.Scheme, Host: host, Path: server.Path}).String())
			}
		} else if r.credentials[value] && value != "" && maySet(name, credentialVariable) {
			e.Credentials = append(e.Credentials, name)
		}
	}
	// A region that came from a profile shows only in the signatures.
	for _, region := range slices.Sorted(maps.Keys(regions)) {
		if regions[region] > regions[e.AWSRegion] || e.AWSRegion == "" {
			e.AWSRegion = region
		}
	}
	if region := cmp.Or(r.originalEnv["AWS_REGION"], r.originalEnv["AWS_DEFAULT_REGION"]); len(regions) > 0 && region != "" {
		e.AWSRegion = region
	}
	return e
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
