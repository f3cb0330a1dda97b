package traffic

import (
	"fmt"
	"slices"
	"time"

	"github.com/zclconf/go-cty/cty"
)

// hostState is how the calls of one provider instance to one host have gone.
type hostState struct {
	// verified is set once the recorder has made a TLS connection to the host.
	verified bool
	// bypassed says why the provider makes its own TLS connections to the host, which are not recorded.
	bypassed string
	// waiting counts the calls in progress.
	waiting int
	// failingSince is zero unless the latest try failed.
	failingSince time.Time
}

// host returns the state of a host. The caller holds Recorder.mu.
func (in *instance) host(name string) *hostState {
	if in.hosts[name] == nil {
		in.hosts[name] = &hostState{}
	}
	return in.hosts[name]
}

// track counts a call as in progress until done is called with whether it failed. done returns how long
// the host had been failing before, or a negative time if it had not.
func (r *Recorder) track(host *hostState) (done func(failed bool) time.Duration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	host.waiting++
	return func(failed bool) time.Duration {
		r.mu.Lock()
		defer r.mu.Unlock()
		host.waiting--
		switch {
		case !failed:
			host.failingSince = time.Time{}
		case !host.failingSince.IsZero():
			return time.Since(host.failingSince)
		default:
			host.failingSince = time.Now()
		}
		return -1
	}
}

// Awaited lists the hosts that a call is waiting for, and those whose latest call failed.
func (r *Recorder) Awaited() (hosts []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, in := range r.instances {
		for name, host := range in.hosts {
			if host.waiting > 0 || !host.failingSince.IsZero() {
				hosts = append(hosts, name)
			}
		}
	}
	return sortedSet(hosts)
}

const tlsHint = "give a private authority or a client certificate in the provider's block, " +
	"or in its variables, such as VAULT_CACERT"

func (r *Recorder) update(change func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change()
}

// bypass has a provider make its own TLS connections to a host from now on.
func (r *Recorder) bypass(host *hostState, because string) {
	r.update(func() { host.bypassed = because + "; " + tlsHint })
}

func (r *Recorder) noteDistrust(t tunnel) {
	r.mu.Lock()
	host := r.instances[t.caller].host(recordedHost(t.server))
	r.mu.Unlock()
	r.bypass(host, "it refused the recorder's certificate")
}

// Problems says, for each host whose calls passed the recorder unread, why they did.
func (r *Recorder) Problems() (problems []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, in := range r.instances {
		problems = append(problems, in.problems()...)
	}
	return sortedSet(problems)
}

// ProblemsOf is Problems for the instance of one provider block.
func (r *Recorder) ProblemsOf(provider string, block cty.Value) []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	number := slices.Index(r.blocks[provider], argumentsOf(block).digest())
	if in := r.instances[caller{provider, number}]; in != nil {
		return sortedSet(in.problems())
	}
	return nil
}

func (in *instance) problems() (problems []string) {
	for name, host := range in.hosts {
		if host.bypassed != "" {
			problems = append(problems,
				fmt.Sprintf("the calls of %s to %s were not recorded, because %s", in.provider, name, host.bypassed))
		}
	}
	return problems
}
