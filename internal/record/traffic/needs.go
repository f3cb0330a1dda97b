package traffic

import (
	"cmp"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// environment returns the variables that a replay of the kept calls needs.
func (r *Recorder) environment(s *scrubber) environment {
	e := environment{AWSRegion: r.awsRegion(), Endpoints: map[string]string{}, Settings: map[string]string{}}
	hosts, providers := map[string]bool{}, map[string]bool{}
	for _, o := range r.kept {
		if o.request.Service == "" {
			hosts[o.request.Host], providers[o.provider] = true, true
		}
	}
	for name, value := range overlay(r.originalEnv, r.foundEnv) {
		if server := serverURL(name, value); server != nil && maySet(name, endpointVariable) {
			if host := cmp.Or(r.aliases[server.Host], recordedHost(server)); hosts[host] {
				e.Endpoints[name] = s.text((&url.URL{Scheme: server.Scheme, Host: host, Path: server.Path}).String())
			}
		} else if r.credentials[value] && value != "" && maySet(name, credentialVariable) {
			e.Credentials = append(e.Credentials, name)
		}
	}
	for provider := range providers {
		for name, value := range r.originalEnv.of(provider) {
			if value = s.text(value); maySet(name, settingVariable) && settingValue.MatchString(value) && !slices.Contains(e.Credentials, name) {
				e.Settings[name] = value
			}
		}
	}
	r.addAzureLogin(&e, s)
	return e
}

func (r *Recorder) awsRegion() (most string) {
	calls := map[string]int{}
	for _, o := range r.kept {
		if service := o.request.Service; service == "sts" || service != "" && !slices.Contains(globalServices, service) {
			calls[o.request.Region]++
		}
	}
	if len(calls) == 0 {
		return ""
	}
	// A region that came from a profile shows only in the signatures.
	for _, region := range slices.Sorted(maps.Keys(calls)) {
		if calls[region] > calls[most] || most == "" {
			most = region
		}
	}
	return cmp.Or(r.originalEnv["AWS_REGION"], r.originalEnv["AWS_DEFAULT_REGION"], most)
}

var azureSubscription = regexp.MustCompile(`^/subscriptions/([\w-]+)`)

// addAzureLogin lets a replay log in with a client secret, however the recorded run
// did: the Azure CLI, a managed identity and a certificate are all missing there. The
// tenant and the client come from the token that was used.
func (r *Recorder) addAzureLogin(e *environment, s *scrubber) {
	setDefault := func(name, value string) {
		if e.Settings[name] == "" && settingValue.MatchString(value) {
			e.Settings[name] = value
		}
	}
	for _, token := range slices.Sorted(maps.Keys(r.credentials)) {
		if !webToken.MatchString(token) || claimsOf(token).Tenant == "" {
			continue
		}
		e.Token, e.Credentials = s.text(token), append(e.Credentials, "ARM_CLIENT_SECRET")
		setDefault("ARM_TENANT_ID", s.text(claimsOf(token).Tenant))
		setDefault("ARM_CLIENT_ID", s.text(claimsOf(token).App))
	}
	for _, o := range r.kept {
		// The provider lists these when it starts, for its own subscription.
		if match := azureSubscription.FindStringSubmatch(o.request.Path); match != nil && e.Token != "" && strings.TrimPrefix(o.request.Path, match[0]) == "/providers" {
			setDefault("ARM_SUBSCRIPTION_ID", s.text(match[1]))
		}
	}
}
