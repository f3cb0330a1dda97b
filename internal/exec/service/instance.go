package service

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/install"
)

const (
	defaultStartTimeout = 2 * time.Minute
	pollInterval        = 50 * time.Millisecond
	portAttempts        = 3
)

// instance is one started service, with its folder and its fence.
type instance struct {
	spec    Spec
	root    string
	prefix  string
	account account
	fence   *Fence
	self    Self
	env     []string
	server  *process
}

func startInstance(ctx context.Context, spec Spec, needs map[string]Self, options PoolOptions) (Running, error) {
	prefix, err := installPackages(ctx, spec, options)
	if err != nil {
		return Running{}, err
	}
	options.Log("starting service " + spec.Name)
	in := &instance{spec: spec, prefix: prefix, account: accountFor(spec), self: Self{Needs: needs}}
	launch, err := in.start(ctx)
	if err != nil {
		return Running{}, errors.Join(err, in.close())
	}
	return Running{Name: spec.Name, Port: in.self.Port, Env: launch.Env, prefix: prefix, instance: in}, nil
}

func installPackages(ctx context.Context, spec Spec, options PoolOptions) (string, error) {
	if len(spec.Packages) == 0 || options.Packages == nil {
		return "", nil
	}
	prefix, err := options.Packages(ctx, spec.Packages)
	if errors.Is(err, install.ErrNoPackages) {
		return "", nil
	}
	return prefix, err
}

func (in *instance) start(ctx context.Context) (launch Launch, err error) {
	if in.root, err = os.MkdirTemp(in.account.tempDir(), "tfroundtrip-service-"); err != nil {
		return launch, err
	}
	if in.fence, err = NewFence(filepath.Join(in.root, "home")); err != nil {
		return launch, err
	}
	if in.prefix, err = in.account.reachable(in.prefix, in.root); err != nil {
		return launch, err
	}

	limit := cmp.Or(in.spec.StartTimeout, defaultStartTimeout)
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("it was not ready within its start_timeout of %s", limit))
	defer cancel()
	for attempt := 1; ; attempt++ {
		if launch, err = in.attempt(ctx); err == nil {
			return launch, nil
		}
		in.stop()
		output := in.output()
		// The port was free when chosen, but anybody may have taken it since.
		if ctx.Err() != nil || attempt == portAttempts || !strings.Contains(strings.ToLower(output), "address already in use") {
			return launch, fmt.Errorf("%w%s", err, output)
		}
	}
}

func (in *instance) dataDir() string { return filepath.Join(in.root, "data") }

func (in *instance) address() string {
	return net.JoinHostPort("127.0.0.1", strconv.Itoa(in.self.Port))
}

// attempt starts the service on a new port, in an empty folder.
func (in *instance) attempt(ctx context.Context) (launch Launch, err error) {
	err = errors.Join(os.RemoveAll(in.logFile()), os.RemoveAll(in.dataDir()), os.Mkdir(in.dataDir(), 0o700), in.account.own(in.root))
	if err != nil {
		return launch, err
	}
	if err := in.choosePorts(); err != nil {
		return launch, err
	}
	in.self.Dir, in.self.Password = in.dataDir(), rand.Text()
	if launch, err = in.spec.Launch(in.self); err != nil {
		return launch, err
	}
	in.env = append(in.fence.Env(os.Environ(), []Running{{Env: launch.Env, prefix: in.prefix}}), markerVariable+"="+in.root)
	// The service's temporary files are then removed with its folder.
	in.env = append(in.env, "TMPDIR="+in.fence.home)

	if err := in.run(ctx, launch.Setup...); err != nil {
		return launch, err
	}
	if in.server, err = in.spawn(launch.Command); err != nil {
		return launch, err
	}
	if err := in.awaitReady(ctx, launch.Ready); err != nil {
		return launch, err
	}
	return launch, in.run(ctx, launch.AfterStart...)
}

// choosePorts keeps each port open until all are chosen, so that they differ.
func (in *instance) choosePorts() error {
	in.self.Ports = map[string]int{}
	for i := range len(in.spec.PortNames) + 1 {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return err
		}
		defer listener.Close()
		if port := listener.Addr().(*net.TCPAddr).Port; i == 0 {
			in.self.Port = port
		} else {
			in.self.Ports[in.spec.PortNames[i-1]] = port
		}
	}
	return nil
}

func (in *instance) awaitReady(ctx context.Context, ready Ready) error {
	var waiting error
	for {
		err := in.probe(ctx, ready)
		if waiting == nil || ctx.Err() == nil {
			waiting = err
		}
		if errors.Is(err, exec.ErrNotFound) {
			return err
		}
		// Wait after a success too: another program may have taken the port and
		// answered, in which case our server is about to exit.
		select {
		case <-in.server.done:
			return in.server.exit()
		case <-time.After(pollInterval):
		}
		if err == nil {
			return nil
		}
		if ctx.Err() != nil {
			return fmt.Errorf("%w: %w", context.Cause(ctx), waiting)
		}
	}
}

func (in *instance) probe(ctx context.Context, ready Ready) error {
	if err := in.dial(); err != nil {
		return err
	}
	if err := errors.Join(in.get(ctx, "http", ready.HTTPPath), in.get(ctx, "https", ready.HTTPSPath)); err != nil {
		return err
	}
	if len(ready.Command) > 0 {
		return in.run(ctx, ready.Command)
	}
	return nil
}

func (in *instance) dial() error {
	conn, err := net.DialTimeout("tcp", in.address(), 10*time.Second)
	if err != nil {
		return fmt.Errorf("nothing listens on %s", in.address())
	}
	return conn.Close()
}

// get does nothing for an empty path.
func (in *instance) get(ctx context.Context, scheme, path string) error {
	if path == "" {
		return nil
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, scheme+"://"+in.address()+"/"+strings.TrimPrefix(path, "/"), nil)
	if err != nil {
		return err
	}
	// A bare transport uses no proxy and follows no redirect. The certificate is not
	// checked: the service has just made it, and the request carries no secret.
	transport := &http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("GET %s answered %s", path, response.Status)
	}
	return nil
}

func (in *instance) alive() error {
	// A dying server drops its clients, then its port, and only then has an exit status.
	exitWait, err := pollInterval, in.dial()
	if err != nil {
		exitWait = time.Second
	}
	if in.server.wait(exitWait) {
		err = in.server.exit()
	}
	if err != nil {
		return fmt.Errorf("%s: service %q died during the run: %w%s", in.spec.Location, in.spec.Name, err, in.output())
	}
	return nil
}

func (in *instance) close() error {
	if in.root == "" {
		return nil
	}
	in.stop()
	if in.fence != nil {
		in.fence.Close()
	}
	return os.RemoveAll(in.root)
}
