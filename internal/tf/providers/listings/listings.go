// Package listings holds what an inventory must know of a provider besides its schemas: how to list the
// types that the provider cannot list, and which objects are not a person's to adopt. The knowledge is in
// one HCL file for each provider, and a provider needs none. A file holds:
//
//	skip = [GLOB, ...]         types that are never listed, since another type manages the same thing
//	on_request = [GLOB, ...]   types that hold data, and are listed only for someone who names them
//	unused = [TEXT, ...]       parts of the errors that say that a service is not in use, and so has no objects
//	owners_source = NAME       the data source by whose exclusion a user accepts that owners may be unknown
//	type "TYPE" {...}          a Type
//	set_aside "KIND" {...}     a Rule
//	fact "NAME" {...}          a Fact, which any expression can use as fact.NAME
//	global_ids {...}           GlobalIDs
//	regions {...}              Regions
//	function "NAME" {...}      a helper for the expressions
//
// Only a data source that changes nothing belongs in these files.
package listings

import (
	"embed"
	"fmt"
	"maps"
	"path"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/userfunc"
	"github.com/hashicorp/hcl/v2/gohcl"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers"
)

// File is what is known of one provider.
type File struct {
	Skip      []string   `hcl:"skip,optional"`
	OnRequest []string   `hcl:"on_request,optional"`
	Unused    []string   `hcl:"unused,optional"`
	Types     []Type     `hcl:"type,block"`
	Rules     []Rule     `hcl:"set_aside,block"`
	Facts     []Fact     `hcl:"fact,block"`
	GlobalIDs *GlobalIDs `hcl:"global_ids,block"`
	Regions   *Regions   `hcl:"regions,block"`
	// OwnersSource concerns only the rules that are for every type.
	OwnersSource string `hcl:"owners_source,optional"`
	// Functions are those that the expressions may call.
	Functions map[string]function.Function
}

// NoParent is the Parent of a type that is no child, whatever its arguments suggest.
const NoParent = "none"

// Type corrects and completes what the schemas say of a resource type.
type Type struct {
	Type string `hcl:"type,label"`
	// Parent is the type to which its objects belong, and Argument is the one that names the parent.
	Parent   string `hcl:"parent,optional"`
	Argument string `hcl:"argument,optional"`
	// AlsoOf is another type whose objects a person expects to come with these, though they are not listed by it.
	AlsoOf string `hcl:"also_of,optional"`
	// Common says that most accounts have such objects, so the report always says if they are listed only in part.
	Common bool `hcl:"common,optional"`
	// Name gives what a person calls the object, which is self.
	Name *hcl.Attribute `hcl:"name"`
	// ImportID gives the import ID from the identity that the list resource gave, which is self.
	ImportID *hcl.Attribute `hcl:"import_id"`
	// Keep is false for an object that another type manages better, or that is no longer there.
	Keep *hcl.Attribute `hcl:"keep"`
	// Partial says that the provider's list resource leaves out some objects.
	Partial bool   `hcl:"partial,optional"`
	Lists   []List `hcl:"list,block"`
}

// List is one way to find the objects of a type. With ids, it gives import IDs, for which it may read the
// data source that source names as data. Without ids, it gives the arguments of the provider's list resource.
// arguments may be a list, for one call each. A List that mentions parent runs for each parent.
// Unless it is partial, it takes the place of the way that the schemas give.
type List struct {
	// From is a type whose objects refer to the wanted ones. The List runs for each of them, as from.
	From string `hcl:"from,optional"`
	// Through is a resource type that the parent's ID imports, and that names the children. It is read as data.
	Through string `hcl:"through,optional"`
	// Fallback limits the List to the releases that have no list resource for the type.
	Fallback bool `hcl:"fallback,optional"`
	// Partial says that the List is known to miss objects, or to name some that do not exist.
	Partial         bool `hcl:"partial,optional"`
	providers.Query `hcl:",remain"`
}

// Rule sets objects aside. Its expressions see the object as self, and also its parent, type, name and tags.
// The first rule that holds decides. A condition that cannot be evaluated does not hold.
// If none holds, but one uses a fact that could not be read in full, the object is held back.
type Rule struct {
	Kind string `hcl:"kind,label"`
	// Types are globs. A rule with none is for every type.
	Types  []string       `hcl:"types,optional"`
	When   *hcl.Attribute `hcl:"when"`
	Reason hcl.Expression `hcl:"reason"`
	// Open says that a person may add children to the object, so they are judged by themselves.
	Open bool `hcl:"open,optional"`
	// EveryRegion applies the rule to a global object with the facts of each of the Regions in turn.
	// Its facts must be maps, and it must not hold if they are all empty.
	EveryRegion bool `hcl:"every_region,optional"`
}

// Regions says how to ask all of an account's regions for the owners of its global objects.
// The ids of its Query are the names of the regions.
type Regions struct {
	// Account and Own give the account and the region that a provider block reaches.
	Account hcl.Expression `hcl:"account"`
	Own     hcl.Expression `hcl:"own"`
	// Global says whether something in another region can own an object. It sees the object's type, and its id as
	// Fact.Covers does.
	Global hcl.Expression `hcl:"global"`
	// Argument sets the region in the provider block. If the OwnersSource has it too, the provider takes a region
	// in each call, and an import takes it after the ID and ImportSeparator.
	Argument        string `hcl:"argument"`
	ImportSeparator string `hcl:"import_separator"`
	providers.Query `hcl:",remain"`
}

// Fact is a value that is read once, when an expression first needs it.
type Fact struct {
	Name string `hcl:"name,label"`
	// From makes the fact the merged maps that Value gives for each object of a type. Only a Rule may use it.
	From  string         `hcl:"from,optional"`
	Value hcl.Expression `hcl:"value"`
	// InParts, if set, has arguments that read the same in several calls, for when the one call fails.
	// The fact is then the merged maps of those that succeed.
	InParts *hcl.Attribute `hcl:"in_parts"`
	// Covers says whether the calls that succeeded, whose arguments are parts, tell all about the object
	// whose global ID is id. A child has that of its parent, and id is empty for an object with none.
	Covers          *hcl.Attribute `hcl:"covers"`
	providers.Query `hcl:",remain"`
}

// GlobalIDs says how to find an object from an ID that also tells its service and kind, as an ARN does.
// Such IDs come from IDs, and from the attributes of other objects.
type GlobalIDs struct {
	// Pattern has the groups service, scope, kind and name.
	Pattern string `hcl:"pattern"`
	// Scopes gives the values of the group scope that are the provider block's own.
	Scopes hcl.Expression `hcl:"scopes"`
	// Services has the words with which a service's types begin, where they differ from its name.
	Services map[string][]string `hcl:"services,optional"`
	// Types has the types of "SERVICE:KIND", where the names do not tell them.
	Types map[string][]string `hcl:"types,optional"`
	// ImportIDs gives the import IDs to try, from id and the groups.
	ImportIDs hcl.Expression `hcl:"import_ids"`
	// IDs gives those that the cloud itself names, which are those of the objects that have a tag.
	IDs hcl.Expression `hcl:"ids"`
}

//go:embed *.hcl
var sources embed.FS

var files = sync.OnceValue(func() map[string]*File {
	all := map[string]*File{}
	entries, _ := sources.ReadDir(".") // The folder is embedded.
	for _, entry := range entries {
		source, _ := sources.ReadFile(entry.Name())
		file, err := Parse(entry.Name(), source)
		if err != nil {
			panic(fmt.Sprintf("the embedded listings: %v", err))
		}
		all[strings.TrimSuffix(entry.Name(), ".hcl")] = file
	}
	return all
})

// For takes a provider's source address. It goes by the last part, so that a fork or a beta counts too.
func For(source string) *File {
	if file := files()[strings.TrimSuffix(path.Base(source), "-beta")]; file != nil {
		return file
	}
	return &File{Functions: builtInFunctions()}
}

// Parse reads one provider's file.
func Parse(name string, source []byte) (*File, error) {
	parsed, diags := hclsyntax.ParseConfig(source, name, hcl.InitialPos)
	if diags.HasErrors() {
		return nil, diags
	}
	file := &File{Functions: builtInFunctions()}
	scope := &hcl.EvalContext{Functions: file.Functions}
	helpers, body, diags := userfunc.DecodeUserFunctions(parsed.Body, "function",
		func() *hcl.EvalContext { return scope })
	maps.Copy(file.Functions, helpers)
	if diags = diags.Extend(gohcl.DecodeBody(body, scope, file)); diags.HasErrors() {
		return nil, diags
	}
	return file, nil
}
