package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-retryablehttp"
	"github.com/hashicorp/go-version"
	"github.com/hashicorp/hc-install/product"
	"github.com/hashicorp/hc-install/releases"
	"github.com/opentofu/tofudl"
	"github.com/samber/lo"
)

const (
	// downloadTimeout replaces the 30 seconds that hc-install allows.
	downloadTimeout = 30 * time.Minute
	// connectTimeout is short and not retried, so that a firewall that drops
	// packets is reported within seconds.
	connectTimeout = 8 * time.Second
)

// official is the sourceClient of the Official source.
type official struct {
	cache     *Cache
	transport http.RoundTripper

	// Empty values mean the makers' own sites and signing keys.
	terraformSite, terraformKey string
	tofuSite                    []tofudl.ConfigOpt
}

func newOfficial(c *Cache) *official {
	client := retryablehttp.NewClient() // its transport honours the proxy variables
	client.Logger = nil
	client.RetryMax, client.RetryWaitMin = 2, 250*time.Millisecond
	if transport, ok := client.HTTPClient.Transport.(*http.Transport); ok {
		transport.DialContext = (&net.Dialer{Timeout: connectTimeout}).DialContext
	}
	client.CheckRetry = func(ctx context.Context, reply *http.Response, err error) (bool, error) {
		if timeout := net.Error(nil); errors.As(err, &timeout) && timeout.Timeout() {
			return false, nil
		}
		return retryablehttp.DefaultRetryPolicy(ctx, reply, err)
	}
	client.ErrorHandler = retryablehttp.PassthroughErrorHandler
	return &official{cache: c, transport: &retryablehttp.RoundTripper{Client: client}}
}

const reachHint = "if the official sites cannot be reached from here, try --source conda-forge"

func withReachHint(err error) error {
	var request *url.Error
	if errors.As(err, &request) && !errors.Is(err, context.Canceled) {
		return fmt.Errorf("%w; %s", request, reachHint)
	}
	return err
}

func (o *official) listEngine(ctx context.Context, kind EngineKind) ([]*version.Version, error) {
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	list := o.listTerraform
	if kind == Tofu {
		list = o.listTofu
	}
	versions, err := list(ctx, &http.Client{Transport: o.transport})
	if err != nil && !errors.Is(err, context.Canceled) {
		// A proxy that refuses the site answers with a status, so the hint suits every failure.
		return nil, fmt.Errorf("%w; %s", err, reachHint)
	}
	return versions, err
}

func (o *official) listTerraform(ctx context.Context, client *http.Client) ([]*version.Version, error) {
	found, err := (&releases.Versions{Product: product.Terraform, ApiBaseURL: o.terraformSite, HTTPClient: client, ListTimeout: listTimeout}).List(ctx)
	var versions []*version.Version
	for _, source := range found {
		if release, ok := source.(*releases.ExactVersion); ok {
			versions = append(versions, release.Version)
		}
	}
	return versions, err
}

func (o *official) listTofu(ctx context.Context, client *http.Client) (_ []*version.Version, err error) {
	defer recoverTofudl(&err)
	site, err := o.tofuDownloader(client)
	if err != nil {
		return nil, err
	}
	found, err := site.ListVersions(ctx)
	names := lo.Map(found, func(release tofudl.VersionWithArtifacts, _ int) string { return string(release.ID) })
	return parseVersions(names), err
}

// recoverTofudl is for tofudl's panic on a version that it cannot parse, in the list that it downloads.
func recoverTofudl(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("reading OpenTofu's list of releases: %v", cause)
	}
}

func (o *official) tofuDownloader(client *http.Client) (tofudl.Downloader, error) {
	return tofudl.New(append([]tofudl.ConfigOpt{tofudl.ConfigHTTPClient(client)}, o.tofuSite...)...)
}

func (o *official) fetchEngine(ctx context.Context, kind EngineKind, v *version.Version, dir string) error {
	ctx, cancel := context.WithTimeout(ctx, downloadTimeout)
	defer cancel()
	monitor := &downloadMonitor{next: o.transport}
	defer o.cache.reportProgress(fmt.Sprintf("%s %s", kind, v), monitor.bytes.Load)()

	fetch := o.fetchTerraform
	if kind == Tofu {
		fetch = o.fetchTofu
	}
	err := fetch(ctx, &http.Client{Transport: monitor}, v, dir)
	if err != nil && monitor.err != nil {
		err = monitor.err
	}
	return withReachHint(err)
}

func (o *official) fetchTerraform(ctx context.Context, client *http.Client, v *version.Version, dir string) error {
	release := releases.ExactVersion{
		Product: product.Terraform, Version: v, InstallDir: dir, Timeout: downloadTimeout,
		ApiBaseURL: o.terraformSite, ArmoredPublicKey: o.terraformKey, HTTPClient: client,
	}
	var logged strings.Builder
	release.SetLogger(log.New(&logged, "", 0))
	path, err := release.Install(ctx)
	// hc-install's clean-up overwrites the error of a wrong checksum, which is then only in its log.
	for line := range strings.Lines(logged.String()) {
		if strings.HasPrefix(line, "checksum does not match") {
			return errors.New(strings.TrimSpace(line))
		}
	}
	if err != nil {
		return err
	}
	return os.Chmod(path, 0o755)
}

func (o *official) fetchTofu(ctx context.Context, client *http.Client, v *version.Version, dir string) (err error) {
	defer recoverTofudl(&err)
	site, err := o.tofuDownloader(client)
	if err != nil {
		return err
	}
	binary, err := site.Download(ctx, tofudl.DownloadOptVersion(tofudl.Version(v.String())))
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, executableName(string(Tofu))), binary, 0o755)
}

// downloadMonitor counts the bytes of one install's requests, and keeps the first
// failure: both libraries lose it, and tofudl then blames the checksum.
type downloadMonitor struct {
	next  http.RoundTripper
	bytes atomic.Int64
	err   error
}

func (w *downloadMonitor) RoundTrip(request *http.Request) (*http.Response, error) {
	// A redirect to a storage service carries a signature in its query.
	address := request.URL.Host + request.URL.Path
	reply, err := w.next.RoundTrip(request)
	if err != nil {
		w.fail(&url.Error{Op: "Get", URL: address, Err: err})
		return nil, err
	}
	if reply.StatusCode >= http.StatusBadRequest {
		w.fail(fmt.Errorf("%s answered %s", address, reply.Status))
	}
	reply.Body = monitoredBody{reply.Body, w, address}
	return reply, nil
}

func (w *downloadMonitor) fail(err error) { w.err = cmp.Or(w.err, err) }

type monitoredBody struct {
	io.ReadCloser
	monitor *downloadMonitor
	address string
}

func (b monitoredBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.monitor.bytes.Add(int64(n))
	if err != nil && !errors.Is(err, io.EOF) {
		b.monitor.fail(fmt.Errorf("the download of %s was cut short: %w", b.address, err))
	}
	return n, err
}
