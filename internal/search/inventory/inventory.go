// Package inventory lists the objects that provider blocks can see, with their children. It only reads.
//
// It works out from a provider's schemas how each type is listed and to which type it belongs, and takes
// the rest from the package listings. Every object is imported and read, so its target is known to work.
// An inventory is never whole: Coverage and Failures say what it can have missed.
package inventory

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/search/cloud"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/ctyvalue"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers/listings"
)

// DefaultTimeLimit is how long one call may stay silent, unless Options say otherwise.
const DefaultTimeLimit = time.Minute

// Block is one configured provider block.
type Block struct {
	// Name is how a resource refers to it, such as "aws" or "aws.west".
	Name string
	// Provider is its source, such as "hashicorp/aws".
	Provider string
	Client   cloud.Provider
	// Schemas must have all of the provider's types, and not only those in use.
	Schemas *protocol.Schemas
	// Reconfigure gives a client whose settings differ from the block's, and a function that closes it.
	// Only List needs it.
	Reconfigure func(ctx context.Context, settings map[string]cty.Value) (cloud.Provider, func(), error)

	// knowledge takes the place of the provider's built-in file, in tests.
	knowledge *listings.File
}

// Options narrow and pace a listing.
type Options struct {
	// Types and ExcludeTypes are globs, and an object must have all of Tags. Children go with their parent.
	Types, ExcludeTypes []string
	Tags                map[string]string
	// UnusedRegions are globs for the regions that are not asked for the owners of global objects.
	UnusedRegions []string
	// TimeLimit is how long one call may stay silent.
	TimeLimit time.Duration
	// Progress, if set, is called after each step, by one goroutine at a time.
	Progress func(Progress)
}

// Progress counts the steps of a listing. Total grows as objects are found.
type Progress struct{ Done, Total, Objects int }

// Inventory is what was found. None of it is redacted.
type Inventory struct {
	// Objects are in the order of block, type and target. They include those that are set aside.
	Objects  []*Object
	Failures []Failure
	Coverage []Coverage
	// RegionFailures hide no object, but global objects are held back for them.
	RegionFailures []RegionFailure
}

// Object is one existing object, as an import gives it.
type Object struct {
	protocol.Object
	Block string
	// Target is an ID, unless none was found that imports the object.
	Target cloud.Target
	// Name is what a person calls it. A child's tells it from its siblings, and a setting has none.
	Name    string
	Service string
	// Parent is nil for an object of its own. It may be set aside, or be left out by the Options.
	Parent *Object
	// SetAside is nil for an object that can be adopted.
	SetAside *SetAside
	// Given is the position of a parent that was given to Children.
	Given int
}

// SetAside says why an object is not a person's to adopt.
type SetAside struct {
	// Kind is "cloud", "service", "default", "superseded", or "unknown" if what would tell could not be read.
	Kind   string
	Reason string
	// AcceptedBy, if set, is the name to put in Options.ExcludeTypes in order to adopt an "unknown" object even so.
	AcceptedBy string
	// InOtherRegion says that an "unknown" object is held back only for the RegionFailures.
	InOtherRegion bool
}

// Failure is a type of which objects may be missing.
type Failure struct {
	Block string
	// Type is a resource type, or a data source that serves many.
	Type string
	// Err is one of Count errors.
	Err   error
	Count int
	// Denied says that the credentials do not allow the call.
	Denied bool
}

// Coverage says how much of a provider block was looked at. It names only the types that the Options select.
type Coverage struct {
	Block string
	// Types is the number of the provider's resource types.
	Types int
	// Listed types have a listing that did not fail. Of the Partly listed ones only some objects can be
	// found, such as those that have a tag or that another object refers to.
	Listed, Partly []string
	// Unrecognized are the objects that the cloud named, but that no import gives.
	Unrecognized []string
	// Gaps are in the order of their types.
	Gaps []Gap
}

// Gap is a type of which objects may be missing although nothing failed, and which the user has reason to expect:
// objects of it or of its parent type were found, most accounts have some, or Options.Types asks for it.
type Gap struct {
	Type string
	// Parent is empty unless objects of that type were found.
	Parent string
	// Partly says that some of the objects can be found.
	Partly bool
}

// List lists all that the blocks can list. A listing that fails is no error, but a Failure.
func List(ctx context.Context, blocks []Block, options Options) (*Inventory, error) {
	progress := &progressCounter{report: options.Progress}
	walks := lo.Map(blocks, func(block Block, _ int) *walk { return newWalk(block, options, progress) })
	if err := options.validateFor(walks); err != nil {
		return nil, err
	}
	parts := make([]*Inventory, len(blocks))
	var running sync.WaitGroup
	for i, w := range walks {
		running.Go(func() { parts[i] = w.listAll(ctx) })
	}
	running.Wait()
	whole := &Inventory{}
	for _, part := range parts {
		whole.Objects = append(whole.Objects, part.Objects...)
		whole.Failures = append(whole.Failures, part.Failures...)
		whole.Coverage = append(whole.Coverage, part.Coverage...)
	}
	shareOwners(whole.Objects)
	whole.RegionFailures = askAllRegions(ctx, walks, whole.Objects)
	return whole, context.Cause(ctx)
}

// Children lists the children of some objects, and theirs. A parent needs only its TypeName and Value.
// The result has no Coverage.
func Children(ctx context.Context, block Block, parents []protocol.Object, options Options) (*Inventory, error) {
	w := newWalk(block, options, &progressCounter{report: options.Progress})
	return w.listChildren(ctx, parents), context.Cause(ctx)
}

// Root is the first of the object's ancestors, or the object itself.
func (o *Object) Root() *Object {
	for o.Parent != nil {
		o = o.Parent
	}
	return o
}

// globalID is the ARN, or the like, of the object's root or of the nearest object below that has one.
// What looks like a child's own may be that of its target.
func (o *Object) globalID() string {
	if o.Parent != nil {
		if id := o.Parent.globalID(); id != "" {
			return id
		}
	}
	return cloud.KeyOf(o.TypeName, o.Value).GlobalID()
}

func (o *Object) attribute(name string) cty.Value { return ctyvalue.Attribute(o.Value, name) }

func (o *Object) text(name string) string { return ctyvalue.Text(o.attribute(name)) }

func sortObjects(objects []*Object) {
	slices.SortFunc(objects, func(a, b *Object) int {
		if a.TypeName != b.TypeName {
			return cmp.Compare(a.TypeName, b.TypeName)
		}
		return cmp.Compare(a.Target.String(), b.Target.String())
	})
}
