package traffic

import (
	"errors"
	"io/fs"
	"maps"
	"net/http"
	"slices"
	"sync"

	"github.com/zclconf/go-cty/cty"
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
	// Blocks are the provider blocks of the configuration that is stored with the calls.
	Blocks []ProviderBlock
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
	// Dropped names the calls of an earlier recording that were taken out, because their placeholders may
	// now stand for other values, or because it is not known which provider instance made them.
	Dropped []string
	// Marks must be added to the stored configuration. They are keyed by ProviderBlock.Address.
	Marks map[string]Mark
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
	f, summary, err := r.scrubbed(older, redaction, false)
	if err != nil {
		return Summary{}, err
	}
	return summary, f.write(dir)
}

// Snapshot is Save without a file, for Recording.Of to take the replies of one provider instance from. It
// also returns Summary.Replace.
func (r *Recorder) Snapshot(redaction Redaction) (*Recording, func(string) string, error) {
	f, summary, err := r.scrubbed(file{}, redaction, true)
	if err != nil {
		return nil, nil, err
	}
	return &Recording{file: f}, summary.Replace, nil
}

// scrubbed returns the kept calls, merged with those of an older file. exact is as in file.
func (r *Recorder) scrubbed(older file, redaction Redaction, exact bool) (file, Summary, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.listeners.failure(); err != nil {
		return file{}, Summary{}, err
	}
	var newer []exchange
	var callers []caller
	blocks := map[caller]cty.Value{}
	for _, o := range r.usable() {
		newer = append(newer, exchange{
			Call: o.request.name(), Provider: o.provider, Request: o.request, Answers: []answer{o.answer},
		})
		callers, blocks[o.caller] = append(callers, o.caller), r.instances[o.caller].block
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
	n := nameExactly(blocks)
	if !exact {
		n = nameForReplay(blocks, redaction.Blocks, s.text)
	}
	newer, mixed := n.apply(newer, callers)

	f := file{Format: formatVersion, Instances: map[string]environment{}, exact: exact}
	f.Environment = r.environment(s, func(caller) bool { return true }).merge(older.Environment)
	for _, name := range sortedSet(slices.Collect(maps.Values(n.names))) {
		f.Instances[name] = r.environment(s, func(c caller) bool { return n.names[c] == name }).merge(older.Instances[name])
	}
	var dropped []string
	f.Exchanges, dropped = merge(group(newer), older.Exchanges)

	summary := summarize(f.Exchanges)
	summary.Silent, summary.Unrecorded = r.silent(), sortedSet(append(r.unrecorded(s), mixed...))
	summary.Dropped, summary.Marks = dropped, n.marks
	summary.ShortSecrets, summary.Replace = p.tooShort, replacer(p, s, redaction.AnonymizeAccounts)
	return f, summary, nil
}

// usable leaves out the answers after which a provider tries again, since a replay would only be slowed by
// them. A server error stays if it was the only answer: the provider may have gone on without the call.
func (r *Recorder) usable() (usable []keptCall) {
	answered := map[asked]bool{}
	for _, o := range r.kept {
		if !o.answer.transient() {
			answered[o.asked()] = true
		}
	}
	for _, o := range r.kept {
		if !o.answer.transient() {
			usable = append(usable, o)
		} else if o.answer.Status >= http.StatusInternalServerError && !answered[o.asked()] {
			usable, answered[o.asked()] = append(usable, o), true
		}
	}
	return usable
}

// asked is equal for two calls in which one provider instance asks the same.
type asked struct {
	caller
	key string
}

func (c call) asked() asked { return asked{c.caller, c.request.key() + c.request.Role} }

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
	answered, reached := map[asked]bool{}, map[asked]bool{}
	for _, o := range r.usable() {
		answered[o.asked()], reached[asked{o.caller, o.request.Host}] = true, true
	}
	for _, f := range r.failed {
		if !answered[f.asked()] && (f.request.Method != http.MethodConnect || !reached[asked{f.caller, f.request.Host}]) {
			calls = append(calls, s.text(f.request.name()+": "+f.reason))
		}
	}
	for _, o := range r.kept {
		if !answered[o.asked()] {
			calls = append(calls, s.text(o.request.name()+": the server only asked for fewer calls"))
		}
	}
	return calls
}

// silent lists the providers that made no call while the Recorder kept them.
func (r *Recorder) silent() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(r.givenEnv)), func(provider string) bool {
		return slices.ContainsFunc(r.kept, func(o keptCall) bool { return o.provider == provider }) ||
			slices.ContainsFunc(r.failed, func(f failure) bool { return f.provider == provider })
	})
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
