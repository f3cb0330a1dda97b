package traffic

import (
	"cmp"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"
)

// environment returns what a replay of the calls of some provider instances needs.
func (r *Recorder) environment(s *scrubber, isWanted func(caller) bool) environment {
	kept := lo.Filter(r.kept, func(o keptCall, _ int) bool { return isWanted(o.caller) })
	e := environment{AWSRegion: r.awsRegion(kept), Endpoints: variables{}, Settings: variables{}, Unreachable: variables{}}
	hosts, providers, env := map[string]bool{}, map[string]bool{}, maps.Clone(r.originalEnv)
	for _, o := range kept {
		if o.request.Service == "" {
			hosts[o.request.Host], providers[o.provider] = true, true
			maps.Copy(env, r.instances[o.caller].foundEnv)
		}
	}
	for name, value := range env {
		if server := serverURL(name, value); server != nil && maySet(name, endpointVariable) {
			if host := cmp.Or(r.aliases[server.Host], recordedHost(server)); hosts[host] {
				e.Endpoints[name] = s.text(addressOf(url.URL{Scheme: server.Scheme, Host: host, Path: server.Path}))
			}
		} else if r.credentials[value] && value != "" && maySet(name, credentialVariable) {
			e.Credentials = append(e.Credentials, name)
		}
	}
	for provider := range providers {
		for name, value := range r.originalEnv.of(provider) {
			value = s.text(value)
			if maySet(name, settingVariable) && settingValue.MatchString(value) && !slices.Contains(e.Credentials, name) {
				e.Settings[name] = value
			}
		}
	}
	for _, f := range r.failed {
		if f.unreachable != "" && isWanted(f.caller) {
			e.Unreachable[s.text(f.request.Host)] = s.text(f.unreachable)
		}
	}
	for _, o := range kept {
		delete(e.Unreachable, s.text(o.request.Host))
	}
	addAzureLogin(&e, s, kept)
	e.Credentials = sortedSet(e.Credentials)
	return e
}

func (r *Recorder) awsRegion(kept []keptCall) string {
	var regions []string
	for _, o := range kept {
		if service := o.request.Service; service == "sts" || service != "" && !slices.Contains(globalServices, service) {
			regions = append(regions, o.request.Region)
		}
	}
	if len(regions) == 0 {
		return ""
	}
	// A region that came from a profile shows only in the signatures. A login is not signed.
	return cmp.Or(r.originalEnv["AWS_REGION"], r.originalEnv["AWS_DEFAULT_REGION"], commonest(regions))
}

// commonest returns the value that occurs most often, leaving out empty ones.
func commonest(values []string) (most string) {
	counts := lo.CountValues(lo.Compact(values))
	for _, value := range slices.Sorted(maps.Keys(counts)) {
		if counts[value] > counts[most] {
			most = value
		}
	}
	return most
}

var azureSubscription = regexp.MustCompile(`(?i)^/subscriptions/([\w-]+)`)

// addAzureLogin lets a replay log in with a client secret, however the recorded run
// did: the Azure CLI, a managed identity and a certificate are all missing there. The
// tenant and the client come from the token that was used.
func addAzureLogin(e *environment, s *scrubber, kept []keptCall) {
	setDefault := func(name, value string) {
		if e.Settings[name] == "" && settingValue.MatchString(value) {
			e.Settings[name] = value
		}
	}
	var tokens, subscriptions, listed []string
	for _, o := range kept {
		tokens = append(tokens, o.bearer)
		if match := azureSubscription.FindStringSubmatch(o.request.Path); match != nil {
			subscriptions = append(subscriptions, match[1])
			if strings.TrimPrefix(o.request.Path, match[0]) == "/providers" {
				listed = append(listed, match[1])
			}
		}
	}
	for _, token := range sortedSet(tokens) {
		if !webToken.MatchString(token) || claimsOf(token).Tenant == "" {
			continue
		}
		e.Token, e.Credentials = s.text(token), append(e.Credentials, "ARM_CLIENT_SECRET")
		setDefault("ARM_TENANT_ID", s.text(claimsOf(token).Tenant))
		setDefault("ARM_CLIENT_ID", s.text(claimsOf(token).App))
	}
	if e.Token != "" {
		// A provider that lists the resource providers does so for its own subscription. Other calls may be
		// about another one.
		setDefault("ARM_SUBSCRIPTION_ID", s.text(cmp.Or(commonest(listed), commonest(subscriptions))))
	}
}
