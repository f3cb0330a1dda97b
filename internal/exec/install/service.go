package install

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"

	svchost "github.com/hashicorp/terraform-svchost"
)

// Service reads JSON from a service of a Terraform host, with the user's login for that host.
type Service struct {
	lister lister
	host   svchost.Hostname
	base   *url.URL
}

// Service finds a service such as "tfe.v2". A token that is not empty is used unless a
// TF_TOKEN_ variable gives one.
func (c *Cache) Service(ctx context.Context, kind EngineKind, hostname, name, token string) (*Service, error) {
	host, err := svchost.ForComparison(hostname)
	if err != nil {
		return nil, err
	}
	s := &Service{host: host, lister: lister{client: &http.Client{Timeout: listTimeout}, config: c.cliConfigs[kind]}}
	if token != "" {
		s.lister.config.tokens = map[string]string{host.String(): token}
	}
	document := &url.URL{Scheme: "https", Host: host.String(), Path: "/.well-known/terraform.json"}
	address := s.lister.config.services[host.String()][name]
	if address == "" {
		var services map[string]json.RawMessage
		if document, err = s.lister.getJSON(ctx, document, host, &services); err != nil {
			return nil, err
		}
		if json.Unmarshal(services[name], &address) != nil {
			return nil, fmt.Errorf("%s has no service %s", host.ForDisplay(), name)
		}
	}
	s.base, err = document.Parse(address)
	return s, err
}

// Get decodes the JSON at a path below the service's address. A 404 is fs.ErrNotExist.
func (s *Service) Get(ctx context.Context, path string, query url.Values, into any) error {
	address := s.base.JoinPath(path)
	address.RawQuery = query.Encode()
	_, err := s.lister.getJSON(ctx, address, s.host, into)
	return err
}
