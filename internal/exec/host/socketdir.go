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

// socketDir is the private folder of a host's sockets. It also lists the host's
// processes, so that its cleaner can remove both if this program is killed.
type socketDir struct {
	path string

	mu      sync.Mutex
	cleaner *proc.Cleaner
	pids    []int
	sockets int
}

func newSocketDir() (*socketDir, error) {
	dir, err := proc.SocketDir()
	if err != nil {
		return nil, fmt.Errorf("making a folder for the provider host's sockets: %w", err)
	}
	return &socketDir{path: dir, cleaner: proc.StartCleaner(dir)}, nil
}

// listen uses loopback TCP only where there are no unix sockets.
func (s *socketDir) listen() (net.Listener, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sockets++
	listener, err := net.Listen("unix", filepath.Join(s.path, strconv.Itoa(s.sockets)+".sock"))
	if err != nil && runtime.GOOS == "windows" {
		return net.Listen("tcp", "127.0.0.1:0")
	}
	return listener, err
}

func (s *socketDir) addProcess(pid int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pids = append(s.pids, pid)
	s.cleaner.Watch(s.pids)
}

func (s *socketDir) removeProcess(pid int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pids = slices.DeleteFunc(s.pids, func(p int) bool { return p == pid })
	s.cleaner.Watch(s.pids)
}

func (s *socketDir) close() {
	s.cleaner.Close()
	_ = os.RemoveAll(s.path)
}
