package host

import (
	"context"
	"io"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/tfroundtrip/tfroundtrip/internal/base/console"
	"github.com/tfroundtrip/tfroundtrip/internal/base/proc"
)

// pipeGrace is how long a dead provider's own children may hold its output open.
const pipeGrace = 200 * time.Millisecond

// child is a provider's operating-system process. It replaces go-plugin's own
// runner, which cannot give the process its own group or tell how it ended.
type child struct {
	host   *Host
	cmd    *exec.Cmd
	stdout handshakePipe
	// stderr is file descriptor 2, which gets logs and panics. relayed is what the
	// provider writes to os.Stderr after the handshake, which go-plugin sends by gRPC.
	stderr, relayed tail
	log             providerLog
	oom             proc.OOMWatch
	// exited is closed when the process has ended or could not start.
	exited chan struct{}

	mu sync.Mutex
	// pid is 0 before the start and after the exit.
	pid int
	// terminal is where a login program that the provider runs asks its questions.
	terminal *console.Terminal
	// killed is set when we ended the process, or forbade it to start.
	killed bool
}

func newChild(h *Host, provider Provider) *child {
	binary, err := filepath.Abs(provider.Binary)
	cmd := &exec.Cmd{Path: binary, Args: []string{binary}, Err: err, Env: provider.environment(), Dir: h.config.Dir, WaitDelay: pipeGrace}
	return &child{host: h, cmd: cmd, exited: make(chan struct{})}
}

func (c *child) Start(context.Context) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.killed {
		return context.Canceled
	}
	stderr, err := c.log.open(&c.stderr)
	if err != nil {
		return err
	}
	c.stdout.reader, c.stdout.writer = io.Pipe()
	c.cmd.Stdout, c.cmd.Stderr = &c.stdout, stderr
	c.oom = proc.WatchOOM()
	if err := c.startProcess(); err != nil {
		c.terminal.Close()
		c.log.close()
		return err
	}
	pid := c.cmd.Process.Pid
	c.pid = pid
	c.host.socketDir.addProcess(pid)
	go func() {
		_ = c.cmd.Wait()
		c.mu.Lock()
		c.pid = 0
		c.mu.Unlock()
		proc.KillOrphans(pid)
		c.terminal.Close()
		c.log.close()
		c.host.socketDir.removeProcess(pid)
		close(c.exited)
		_ = c.stdout.writer.Close()
	}()
	return nil
}

func (c *child) startProcess() error {
	if limits := c.host.limits; limits != nil {
		console.Deny(c.cmd) // A rehearsal must not get credentials by asking for them.
		return proc.StartConfined(c.cmd, *limits, c.exited)
	}
	c.terminal = console.Attach(c.cmd)
	return proc.Start(c.cmd)
}

// idle says that the process has no call to answer, and so no question for the user.
func (c *child) idle() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.terminal.Idle()
}

func (c *child) Wait(context.Context) error {
	<-c.exited
	return nil
}

func (c *child) Kill(context.Context) error {
	c.kill()
	return nil
}

func (c *child) kill() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.pid != 0 {
		_ = proc.KillGroup(c.pid)
	}
	c.killed = c.killed || c.pid != 0 || c.cmd.Process == nil
}

// diedByItself reports whether a process that has exited was not killed by us.
func (c *child) diedByItself() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.cmd.Process != nil && !c.killed
}

func (c *child) Stdout() io.ReadCloser { return c.stdout.reader }

// Stderr gives go-plugin nothing to parse.
func (c *child) Stderr() io.ReadCloser { return io.NopCloser(strings.NewReader("")) }

func (c *child) Name() string { return c.cmd.Path }

func (c *child) ID() string {
	if c.cmd.Process == nil {
		return ""
	}
	return strconv.Itoa(c.cmd.Process.Pid)
}

func (c *child) Diagnose(context.Context) string { return "" }

func (c *child) PluginToHost(network, address string) (string, string, error) {
	return network, address, nil
}

func (c *child) HostToPlugin(network, address string) (string, string, error) {
	return network, address, nil
}
