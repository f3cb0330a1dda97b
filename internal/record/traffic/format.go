// Package traffic captures the HTTP calls of providers, stores them without
// credentials, and serves them again with no network. docs/recordings.md
// describes the format and how requests are matched.
package traffic

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"

	"github.com/tfroundtrip/tfroundtrip/internal/base/jsonvalue"
)

// FileName is the file of exchanges. A folder that holds it is a recording.
const FileName = "exchanges.json"

const (
	// formatVersion 2 says which provider instance each reply was given to. Version 1 is still read.
	formatVersion = 2
	// endMark shows that the file is complete. A checksum would stop people from
	// editing out what they do not want to share.
	endMark = "end of recording"

	maxBodySize = 16 << 20
	maxFileSize = 64 << 20
)

// Recording is a loaded file of exchanges. It is not changed by replay, so
// players may share it.
type Recording struct {
	file file
}

type file struct {
	Format      int         `json:"format"`
	Environment environment `json:"environment,omitzero"`
	// Instances has the environment of each provider instance that has a name.
	Instances map[string]environment `json:"instances,omitempty"`
	Exchanges []exchange             `json:"exchanges"`
	End       string                 `json:"end"`

	// exact is set if the instances are named by nameExactly. Such a file is never stored.
	exact bool
}

func (f file) environmentOf(instance string) environment {
	if own, named := f.Instances[instance]; named {
		return own
	}
	return f.Environment
}

// environment is what providers took from their environment and need again.
type environment struct {
	AWSRegion string `json:"aws_region,omitempty"`
	// Credentials names the variables that get a dummy on replay.
	Credentials []string `json:"credentials,omitempty"`
	// Endpoints maps variables to the URLs that they held.
	Endpoints map[string]string `json:"endpoints,omitempty"`
	// Settings are the providers' variables that hold no secret, such as GOOGLE_PROJECT.
	Settings map[string]string `json:"settings,omitempty"`
	// Token is the dummy of a web token that came from outside the recorded calls, as
	// from `az login`. It answers the requests for a token that a replay makes instead.
	Token string `json:"token,omitempty"`
	// Unreachable maps the hosts that could not be reached to the reason. A provider may do without one.
	Unreachable map[string]string `json:"unreachable,omitempty"`
}

// exchange is one request with its answers, in the order in which they came.
type exchange struct {
	// Call is for readers, and takes no part in matching.
	Call     string `json:"call"`
	Provider string `json:"provider"`
	// Instance is empty if the provider has only one.
	Instance string   `json:"instance,omitempty"`
	Request  request  `json:"request"`
	Answers  []answer `json:"answers"`
}

type request struct {
	// Service and Region are set for AWS.
	Service string `json:"service,omitempty"`
	Region  string `json:"region,omitempty"`
	// Role is the assumed role whose keys signed the request.
	Role   string            `json:"role,omitempty"`
	Method string            `json:"method"`
	Host   string            `json:"host"`
	Path   string            `json:"path"`
	Query  string            `json:"query,omitempty"`
	Header map[string]string `json:"header,omitempty"`
	Body   body              `json:"body,omitempty"`
}

type answer struct {
	Status int               `json:"status"`
	Header map[string]string `json:"header,omitempty"`
	Body   body              `json:"body,omitempty"`
}

// Load reads the recording in dir. The error wraps fs.ErrNotExist when there is none.
func Load(dir string) (*Recording, error) {
	path := filepath.Join(dir, FileName)
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file", path)
	case info.Size() > maxFileSize:
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", path, maxFileSize>>20)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	f, err := parse(bytes.TrimPrefix(text, []byte("\ufeff")))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return &Recording{file: f}, nil
}

var errCutShort = errors.New("the recording is cut short: its end mark is missing; copy or record it again")

func parse(text []byte) (f file, err error) {
	// The version is read alone first, since a newer format may have any shape.
	var head struct {
		Format int `json:"format"`
	}
	var syntax *json.SyntaxError
	switch err := json.NewDecoder(bytes.NewReader(text)).Decode(&head); {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return f, errCutShort
	case errors.As(err, &syntax):
		return f, fmt.Errorf("line %d: the recording is damaged: %w", 1+bytes.Count(text[:syntax.Offset-1], []byte("\n")), err)
	case err != nil || head.Format < 1:
		return f, errors.New(`this is not a recording: it has no "format" number`)
	case head.Format > formatVersion:
		return f, fmt.Errorf("the recording has the newer format %d, and this release reads format %d: upgrade tfroundtrip", head.Format, formatVersion)
	}
	if err := json.Unmarshal(text, &f); err != nil {
		return f, fmt.Errorf("the recording is damaged: %w", err)
	}
	if f.End != endMark {
		return f, errCutShort
	}
	for i, e := range f.Exchanges {
		if err := e.validate(); err != nil {
			return f, fmt.Errorf("the recording is damaged: exchange %d (%q) %w", i+1, e.Call, err)
		}
	}
	for _, own := range f.Instances {
		if err := own.validate(); err != nil {
			return f, err
		}
	}
	return f, f.Environment.validate()
}

func (e exchange) validate() error {
	if e.Request.Method == "" {
		return errors.New("has no request")
	}
	if len(e.Answers) == 0 {
		return errors.New("has no answer")
	}
	for _, a := range e.Answers {
		if a.Status < 200 || a.Status > 599 {
			return fmt.Errorf("has the status %d", a.Status)
		}
	}
	return nil
}

func (f file) write(dir string) error {
	f.End = endMark
	if f.Exchanges == nil {
		f.Exchanges = []exchange{}
	}
	text, err := jsonvalue.Marshal(f, "  ")
	if err != nil {
		return err
	}
	if len(text) > maxFileSize {
		return fmt.Errorf("the recording would be larger than the limit of %d MiB: record fewer resources", maxFileSize>>20)
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	return atomic.WriteFile(filepath.Join(dir, FileName), bytes.NewReader(text))
}
