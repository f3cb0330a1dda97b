// Package origin follows the value of a resource's argument back to where the
// user wrote it, or should write it, and says what to change there to get another.
//
// It evaluates expressions without the engine and knows only the common functions,
// so what it returns are candidates. A plan must decide.
package origin

import (
	"errors"
	"fmt"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hcledit"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// Input is a root module with all that its expressions can refer to.
type Input struct {
	Config *tfconfig.Config
	// Read gives the text of a file of Config, or of VariableFiles.
	Read func(path string) (string, error)
	// Variables has the values that were given, without the defaults.
	Variables map[string]cty.Value
	// VariableFiles are the .tfvars files in use. A later one wins.
	VariableFiles []string
	// Elsewhere marks the variables whose value in those files, if any, does not win.
	Elsewhere map[string]bool
	// OwnFile, if set, is the one of VariableFiles that serves this environment alone.
	OwnFile string
	// IsShared, if set, reports whether a file is a copy of a source that other roots share.
	// A variable that is declared in one is given its value from outside, never a new default.
	IsShared func(path string) bool
	// Workspace is the value of terraform.workspace. It is empty if that is not known.
	Workspace string
	// Resource gives what a reference to a block, such as module.a["x"].aws_vpc.this,
	// evaluates to, or cty.DynamicVal. It may be nil.
	Resource func(block string) cty.Value
}

// Tracer follows values in one Root. It parses each file once, and is not safe
// for concurrent use.
type Tracer struct {
	root    Input
	files   map[string]*hcledit.File
	modules map[*tfconfig.Module]*module
	top     *instance
	// given has the assignment of each root variable that has been looked for.
	given map[string]*assignment
}

// New returns a Tracer.
func New(root Input) *Tracer {
	t := &Tracer{root: root, files: map[string]*hcledit.File{}, modules: map[*tfconfig.Module]*module{}, given: map[string]*assignment{}}
	t.top = t.newInstance("", InRoot)
	return t
}

// file parses a file in native syntax, or returns nil.
func (t *Tracer) file(path string) *hcledit.File {
	if file, done := t.files[path]; done || path == "" {
		return file
	}
	t.files[path] = nil
	if text, err := t.root.Read(path); err == nil && !strings.HasSuffix(path, ".json") {
		t.files[path], _ = hcledit.Parse(path, text) // What is not valid is for the engine to report.
	}
	return t.files[path]
}

// Resource finds the block of a resource instance. The error completes the
// sentence "No edit was looked for, because".
func (t *Tracer) Resource(addr string) (*Block, error) {
	parsed, _ := address.Parse(addr)
	if len(parsed) < 2 {
		return nil, fmt.Errorf("%s is not the address of a resource", addr)
	}
	in, local := t.instance(parsed), parsed.Local()
	if in == nil {
		return nil, errNotNative
	}
	syntax := in.module.resources[local.Block()]
	if name, isData := strings.CutPrefix(local.Block(), "data."); isData {
		syntax = in.module.data[name]
	}
	if syntax == nil {
		return nil, errNotNative
	}
	return &Block{Syntax: syntax, scope: in.scope.repeated(syntax, local[len(local)-1].Key)}, nil
}

var errNotNative = errors.New("its block or a module call above it is in JSON syntax, and only native syntax is edited")

// Call finds the module block of a module, by its key in tfconfig.Config.Modules. The error is as for Resource.
func (t *Tracer) Call(key string) (*Block, error) {
	in := t.top
	for name := range strings.SplitSeq(key, ".") {
		if in = in.child(address.Step{Name: name}); in == nil {
			return nil, errNotNative
		}
	}
	return in.call, nil
}

// instance finds the module instance that holds a resource, or returns nil.
func (t *Tracer) instance(resource address.Parsed) *instance {
	in := t.top
	for calls := resource[:len(resource)-len(resource.Local())]; len(calls) > 0 && in != nil; calls = calls[2:] {
		in = in.child(calls[1])
	}
	return in
}
