package install

import (
	"context"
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
	s.base, err = s.lister.discover(ctx, host, name)
	return s, err
}

// Get decodes the JSON at a path below the service's address. A 404 is fs.ErrNotExist.
func (s *Service) Get(ctx context.Context, path string, query url.Values, into any) error {
	address := s.base.JoinPath(path)
	address.RawQuery = query.Encode()
	_, err := s.lister.getJSON(ctx, address, s.host, into)
	return err
}
