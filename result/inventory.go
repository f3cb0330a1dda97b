package result

// Inventory is what adopt found in the cloud. It is never known to be whole: a provider can
// list only some of its types.
type Inventory struct {
	// DryRun is set when each unmanaged object is a finding, and nothing was written.
	DryRun bool `json:"dry_run,omitempty"`
	// Filters are the flags that narrowed the listing, such as "--type aws_s3_*".
	Filters []string `json:"filters,omitempty"`
	// Providers has a row for each provider block.
	Providers []ListedProvider `json:"providers,omitempty"`
	// States are the states whose objects count as managed.
	States []ReadState `json:"states,omitempty"`
	// Types has a row for each resource type of which an object was found.
	Types []TypeCount `json:"types,omitempty"`
	// SetAside are the unmanaged objects that are not adopted, each with a Reason.
	SetAside []Object `json:"set_aside,omitempty"`
	// Failures are the listings that failed or were denied.
	Failures []ListingFailure `json:"failures,omitempty"`
	// Gaps are the types that a user would expect to be listed, but that the provider cannot list in full.
	Gaps []ListingGap `json:"gaps,omitempty"`
	// Files are the files that were written.
	Files []string `json:"files,omitempty"`
}

// ListedProvider says how much of one provider block could be listed.
type ListedProvider struct {
	// Name is, for example, "aws" or "aws.eu".
	Name string `json:"name"`
	// Types counts the provider's resource types, and Listed those that could be listed. Of the Partly
	// listed ones only some objects can be found, such as those that have a tag.
	Types  int `json:"types"`
	Listed int `json:"listed"`
	Partly int `json:"partly,omitempty"`
	// Unrecognized are the IDs of objects that the cloud named, but for which no resource type was found.
	Unrecognized []string `json:"unrecognized,omitempty"`
}

// ReadState is one workspace of a root module.
type ReadState struct {
	Root      string `json:"root"`
	Workspace string `json:"workspace"`
	// Objects counts those in the state, and those that pending import blocks name.
	Objects int `json:"objects"`
}

// TypeCount counts the objects of one resource type. Unmanaged leaves out those that are set aside.
type TypeCount struct {
	Type      string `json:"type"`
	Unmanaged int    `json:"unmanaged"`
	Managed   int    `json:"managed"`
	SetAside  int    `json:"set_aside"`
}

// Object is something that exists in the cloud.
type Object struct {
	Type string `json:"type"`
	// Provider is the provider block through which it was found.
	Provider string `json:"provider"`
	// ID is its import ID, or its identity as JSON. It is empty if that holds a secret.
	ID     string `json:"id,omitempty"`
	Reason string `json:"reason,omitempty"`
}

// ListingFailure is a listing whose objects may be missing from an inventory.
type ListingFailure struct {
	Provider string `json:"provider"`
	// Type is empty when nothing of the provider block could be listed.
	Type   string `json:"type,omitempty"`
	Reason string `json:"reason"`
}

// ListingGap is a resource type whose objects may be missing from an inventory, although no listing failed.
type ListingGap struct {
	Type string `json:"type"`
	// Parent is the type of the found objects to which they would belong. It is empty for a type that --type asked for.
	Parent string `json:"parent,omitempty"`
	// Partly says that some of the objects can be found.
	Partly bool `json:"partly,omitempty"`
}
