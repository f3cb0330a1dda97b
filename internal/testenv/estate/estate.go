// Package estate makes AWS estates from a seed, for tests that compare tfroundtrip with a real
// apply. An estate is the objects that exist, a state that holds some of them, a root module and a
// command to run on it. The package imports nothing of the product, and does not say which estates
// are harmful: only the apply does.
package estate

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Command is what to run on an estate.
type Command string

// The commands, as they are typed.
const (
	Check    Command = "check"
	Fix      Command = "check --fix"
	FixAll   Command = "check --fix=all"
	Discover Command = "discover --out found.tf"
)

// Env is an environment that uses the root module. The command always runs in Dev.
type Env string

// The environments. Where an estate has var-files, they are dev.tfvars and prod.tfvars.
const (
	Dev  Env = "dev"
	Prod Env = "prod"
)

// ProdPrefix starts the names of Prod's resources in Setup, so that one apply makes both environments.
const ProdPrefix = "prod_"

// Estate is made by Generate. Every resource, variable and local in it has the seed in its name,
// and so has every object, so that many estates can share one root module and one account.
type Estate struct {
	Seed    int
	Command Command
	// Stories names the parts that the estate is made of.
	Stories []string
	// Provider is the text of the terraform and provider blocks.
	Provider string
	// Workspaces has the workspace of each environment. If both have the same, each keeps its
	// state in a place of its own, and Prod's is not in the folder.
	Workspaces map[Env]string
	// VarFiles says whether each environment has a var-file.
	VarFiles bool

	// Setup is the configuration whose apply makes all the objects that exist.
	Setup string
	// Unmanaged are the addresses in Setup that no state of the estate holds.
	Unmanaged []string
	// Objects maps an address of the root module to the one in Setup that made its object.
	// It is for Discover, and has no entry for a resource whose object does not exist.
	Objects map[string]string

	// DeniedShare is the share of the API's read actions that are denied to the command.
	DeniedShare float64
	// DeniedObject, if set, is the address in Setup of an object that the command may not read.
	DeniedObject string

	files  map[string]string
	random *rand.Rand
	// buckets says whether the provider block lets S3 buckets work on moto.
	buckets bool
}

// Generate gives the same estate for the same seed.
func Generate(seed int) *Estate {
	e := &Estate{
		Seed:    seed,
		Objects: map[string]string{},
		files:   map[string]string{},
		random:  rand.New(rand.NewPCG(uint64(seed), 0)),
	}
	e.chooseProvider()
	switch seed % 5 {
	case 0:
		e.planDiscover()
	case 1:
		e.planFix()
	default:
		e.planCheck()
	}
	return e
}

func (e *Estate) chooseProvider() {
	settings, workspace := "", "default"
	switch e.Seed % 3 {
	case 0:
		workspace = string(Dev)
	case 1:
		settings = "default_tags {\ntags = { Owner = \"platform\" }\n}\n"
	case 2:
		// With an account ID the provider reads a bucket's tags from a host that does not exist.
		settings = "skip_credentials_validation = true\nskip_requesting_account_id = true\n"
		e.buckets = true
	}
	e.Workspaces = map[Env]string{Dev: workspace}
	e.Provider = format(`terraform {
required_providers {
aws = { source = "hashicorp/aws", version = "` + ProviderVersion + `" }
}
}

provider "aws" {
region = "us-east-1"
max_retries = 1
s3_use_path_style = true
skip_metadata_api_check = true
` + settings + "}\n")
}

// ProviderVersion is the release of the AWS provider that the estates are written for.
const ProviderVersion = "6.46.0"

// Files gives the root module's files but for the provider's, by name. The function gives an
// attribute of a resource that Setup made, such as the ID for an import block.
func (e *Estate) Files(attribute func(address, name string) string) map[string]string {
	files := map[string]string{}
	for name, text := range e.files {
		files[name] = format(setupValue.ReplaceAllStringFunc(text, func(match string) string {
			parts := setupValue.FindStringSubmatch(match)
			return attribute(parts[1], parts[2])
		}))
	}
	return files
}

var resourceType = regexp.MustCompile(`resource "(aws_\w+)"`)

// Types lists the AWS resource types that the estate uses.
func (e *Estate) Types() []string {
	var types []string
	for _, match := range resourceType.FindAllStringSubmatch(e.Setup+e.files[mainFile], -1) {
		types = append(types, match[1])
	}
	slices.Sort(types)
	return slices.Compact(types)
}

func (e *Estate) String() string {
	return fmt.Sprintf("seed %d (%s: %s)", e.Seed, e.Command, strings.Join(e.Stories, "; "))
}

var seededName = regexp.MustCompile(`(?:\b|` + ProdPrefix + `)s(\d+)[a-z]?_`)

// SeedsIn lists the estates whose resources, variables or files a text names.
func SeedsIn(text string) []int {
	var seeds []int
	for _, match := range seededName.FindAllStringSubmatch(text, -1) {
		if seed, err := strconv.Atoi(match[1]); err == nil && !slices.Contains(seeds, seed) {
			seeds = append(seeds, seed)
		}
	}
	return seeds
}

// Prefix starts a name that SeedsIn takes for one of this estate.
func (e *Estate) Prefix() string { return fmt.Sprintf("s%d_", e.Seed) }

func (e *Estate) chance(share float64) bool { return e.random.Float64() < share }

func pick[T any](e *Estate, choices ...T) T { return choices[e.random.IntN(len(choices))] }

// denyReads denies some read actions, or the reads of one object.
func (e *Estate) denyReads() {
	if len(e.Unmanaged) > 0 && e.chance(0.6) {
		e.DeniedObject = pick(e, e.Unmanaged...)
		e.Stories = append(e.Stories, "reads of "+e.DeniedObject+" are denied")
		return
	}
	e.DeniedShare = 0.25
	e.Stories = append(e.Stories, "some read actions are denied")
}
