package host

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"sync"

	"github.com/tfroundtrip/tfroundtrip/internal/base/proc"
)

// maxTempDir leaves room, within the 104 bytes of a socket address, for our
// folder and for the folder and file names that go-plugin adds.
const maxTempDir = 48

// sandbox is the private folder of a host's sockets, and the list of its
// processes. A janitor removes both if we are killed.
type sandbox struct {
	dir string

	mu      sync.Mutex
	janitor *proc.Janitor
	pids    []int
	sockets int
}

func newSandbox() (*sandbox, error) {
	parent := os.TempDir()
	if runtime.GOOS != "windows" && (len(parent) > maxTempDir || !filepath.IsAbs(parent)) {
		parent = "/tmp"
	}
	dir, err := os.MkdirTemp(parent, "tfrt")
	if err != nil {
		return nil, fmt.Errorf("making a folder for the provider host's sockets: %w", err)
	}
	return &sandbox{dir: dir, janitor: proc.StartJanitor(dir)}, nil
}

// listen uses loopback TCP only where there are no unix sockets.
func (s *sandbox) listen() (net.Listener, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sockets++
	listener, err := net.Listen("unix", filepath.Join(s.dir, strconv.Itoa(s.sockets)+".sock"))
	if err != nil && runtime.GOOS == "windows" {
		return net.Listen("tcp", "127.0.0.1:0")
	}
	return listener, err
}

func (s *sandbox) add(pid int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pids = append(s.pids, pid)
	s.janitor.Watch(s.pids)
}

func (s *sandbox) remove(pid int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pids = slices.DeleteFunc(s.pids, func(p int) bool { return p == pid })
	s.janitor.Watch(s.pids)
}

func (s *sandbox) close() {
	s.janitor.Close()
	_ = os.RemoveAll(s.dir)
}
