// Package service runs the emulators and servers that scenarios ask for, and
// fences a scenario's programs in, so that they reach those and no real cloud.
package service

import (
	"encoding/json"
	"slices"
	"time"
)

// Spec describes a service.
type Spec struct {
	Name string
	// Location is the "file:line" that errors point to.
	Location string
	// Packages are conda specs, such as "moto=5.1.22", that hold the programs.
	Packages []string
	// Unprivileged runs the programs as nobody when we are root.
	Unprivileged bool
	// StartTimeout bounds Setup, the wait for readiness and AfterStart; 0 is two minutes.
	StartTimeout time.Duration
	// External marks a service that somebody else runs: only its Env is used.
	External bool
	// PerScenario gives each run of a scenario a service of its own.
	PerScenario bool
	// PortNames name the ports that it needs besides the one that its clients use.
	PortNames []string
	// Needs are the services that this one refers to. They are started first.
	Needs []Spec
	// Launch fills in what depends on the port and folder that the pool chose.
	Launch func(Self) (Launch, error)
}

// Self is what the pool gives a service.
type Self struct {
	Port int
	// Ports has a free port for each of Spec.PortNames.
	Ports map[string]int
	// Dir is an empty, private folder, and the programs' working folder.
	Dir string
	// Password is random, to keep the machine's other users out of the service.
	Password string
	// Needs holds what the pool gave to each of Spec.Needs, by name.
	Needs map[string]Self
}

// Launch says how to start a service and how to reach it.
type Launch struct {
	// Setup commands run to their end, in order, before Command starts.
	Setup   [][]string
	Command []string
	// AfterStart commands run to their end, in order, once the service is ready.
	AfterStart [][]string
	// Env is given to the service, and to the programs of its scenarios.
	Env   map[string]string
	Ready Ready
}

// Ready adds tests of readiness to the first one, that the port is open.
type Ready struct {
	// HTTPPath and HTTPSPath must answer a GET with a 2xx status.
	HTTPPath, HTTPSPath string
	// Command must exit with status 0.
	Command []string
}

// Owned reports whether we start the service, so that all in it is ours to destroy.
func (s Spec) Owned() bool { return !s.External }

// private reports whether the service, or one that it needs, is for one scenario.
func (s Spec) private() bool { return s.PerScenario || slices.ContainsFunc(s.Needs, Spec.private) }

// TrialSelf stands in for what the pool will choose, so that Launch can be called before a start.
func (s Spec) TrialSelf() Self {
	self := Self{Port: 1, Ports: map[string]int{}, Dir: "dir", Needs: map[string]Self{}}
	for i, name := range s.PortNames {
		self.Ports[name] = 2 + i
	}
	return self
}

// key is equal for specs that would start the same thing, wherever they were written.
func (s Spec) key() (string, error) {
	self := s.TrialSelf()
	for _, needed := range s.Needs {
		key, err := needed.key()
		if err != nil {
			return "", err
		}
		self.Needs[needed.Name] = Self{Port: 1, Dir: "dir", Password: key}
	}
	launch, err := s.Launch(self)
	if err != nil {
		return "", err
	}
	key, err := json.Marshal(struct {
		Name         string
		Packages     []string
		Unprivileged bool
		Launch       Launch
		Self         Self
	}{s.Name, s.Packages, s.Unprivileged, launch, self})
	return string(key), err
}
