package crash

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"
)

// The names under which an engine's crash is reported.
const (
	terraform = "terraform"
	tofu      = "tofu"
)

// frame is one call in a stack, as Go prints it.
type frame struct {
	symbol string
	file   string
	line   int
}

// split returns the import path of the frame's package, without any vendor
// folder before it, and the rest of the symbol.
func (f frame) split() (pkg, name string) {
	symbol := strings.ReplaceAll(f.symbol, "[...]", "")
	if i := strings.LastIndex(symbol, "/vendor/"); i >= 0 {
		symbol = symbol[i+len("/vendor/"):]
	}
	dir, last := path.Split(strings.TrimPrefix(symbol, "vendor/"))
	base, name, _ := strings.Cut(last, ".")
	return dir + base, name
}

func (f frame) pkg() string {
	pkg, _ := f.split()
	return pkg
}

var (
	closureSuffix = regexp.MustCompile(`(\.(func|gowrap|deferwrap)?\d+|-range\d+|-fm)+$`)
	majorVersion  = regexp.MustCompile(`^/v\d+(/|$)`)
	receiverMarks = strings.NewReplacer("(", "", ")", "", "*", "")
)

// function names the frame as "package.Type.Method". It leaves out what changes
// between releases (the module's path, the numbers of closures) and what pasting
// into Markdown destroys (the star of a pointer receiver).
func (f frame) function() string {
	pkg, name := f.split()
	if majorVersion.MatchString("/" + path.Base(pkg)) {
		pkg = path.Dir(pkg)
	}
	if name == "" {
		return path.Base(pkg)
	}
	return path.Base(pkg) + "." + closureSuffix.ReplaceAllString(receiverMarks.Replace(name), "")
}

const providerPrefix = "terraform-provider-"

// provider returns the name of the provider in whose module the frame lies.
func (f frame) provider() string {
	pkg := f.pkg()
	// Until Terraform 0.10, providers lived in the engine's repository.
	for _, marker := range []string{"/" + providerPrefix, "/terraform/builtin/providers/"} {
		if _, rest, found := strings.Cut("/"+pkg, marker); found {
			name, _, _ := strings.Cut(rest, "/")
			return name
		}
	}
	return ""
}

// packageDir returns the folder of the frame's package within its module.
func (f frame) packageDir() string {
	pkg := f.pkg()
	if f.standard() {
		return pkg
	}
	parts := strings.Split(pkg, "/")
	root := slices.IndexFunc(parts, func(part string) bool { return strings.HasPrefix(part, providerPrefix) }) + 1
	switch {
	case root > 0:
	case !strings.Contains(parts[0], "."):
		root = 1
	case slices.Contains([]string{"github.com", "gitlab.com", "bitbucket.org", "golang.org"}, parts[0]):
		root = 3
	default:
		root = 2
	}
	rest := "/" + path.Join(parts[min(root, len(parts)):]...)
	return strings.TrimPrefix(majorVersion.ReplaceAllString(rest, "/"), "/")
}

var moduleVersion = regexp.MustCompile(`@v\d[^/]*/`)

// relativeFile returns the frame's file within its module. The other frames
// help where the compiler inlined code from one package into another.
func (f frame) relativeFile(others []frame) string {
	if at := moduleVersion.FindStringIndex(f.file); at != nil && !f.standard() {
		return f.file[at[1]:]
	}
	for _, other := range append([]frame{f}, others...) {
		dir := other.packageDir()
		root, found := strings.CutSuffix(path.Dir(other.file), "/"+dir)
		if file, below := strings.CutPrefix(f.file, root+"/"); found && below {
			return file
		}
		if dir == "" && other == f {
			break
		}
	}
	return path.Join(f.packageDir(), path.Base(f.file))
}

// standardRoots are the top folders of Go's library. A missing dot does not
// tell them from a provider, since private modules have names like "acme".
var standardRoots = strings.Fields(`archive bufio bytes cmp compress container context crypto database debug embed
	encoding errors expvar flag fmt go hash html image index internal io iter log maps math mime net os panic path plugin
	reflect regexp runtime slices sort strconv strings sync syscall testing text time unicode unique unsafe weak`)

func (f frame) standard() bool {
	root, _, _ := strings.Cut(f.pkg(), "/")
	return slices.Contains(standardRoots, root)
}

// dependency reports whether the frame's file came from a vendor folder or the module cache.
func (f frame) dependency() bool {
	root, _, _ := strings.Cut(f.pkg(), "/")
	return strings.Contains(f.symbol, "/vendor/") || strings.Contains(f.file, "/vendor/"+root+"/") || moduleVersion.MatchString(f.file)
}

// library recognises well-known dependencies by name, since a build in GOPATH does not show which are.
func (f frame) library() bool {
	return f.standard() || f.within("github.com/hashicorp/", "github.com/opentofu/", "github.com/zclconf/",
		"github.com/mitchellh/", "google.golang.org/", "golang.org/")
}

func (f frame) within(prefixes ...string) bool {
	pkg := f.pkg() + "/"
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(pkg, prefix) })
}

// engine returns the engine in whose own code the frame lies.
func (f frame) engine() string {
	switch {
	case f.dependency() || f.within("github.com/hashicorp/terraform/helper/"):
		return ""
	case f.within("github.com/hashicorp/terraform/"):
		return terraform
	case f.within("github.com/opentofu/opentofu/"):
		return tofu
	}
	return ""
}

// stack holds the frames of the goroutine that crashed, innermost first.
type stack []frame

// fromPanic drops the deferred functions that ran after the first panic was raised.
func (s stack) fromPanic() stack {
	for i, f := range slices.Backward(s) {
		if (f.symbol == "panic" || f.symbol == "runtime.gopanic") && i+1 < len(s) {
			return s[i+1:]
		}
	}
	return s
}

// engine returns the engine that the stack belongs to, or "" for any other program.
func (s stack) engine() string {
	if s.call() != "" || slices.ContainsFunc(s, func(f frame) bool { return f.provider() != "" }) {
		return ""
	}
	return cmp.Or(lo.Map(s, func(f frame, _ int) string { return f.engine() })...)
}

// faultyFrame returns the first frame in the program's own code or, if there is
// none, the frame that raised the panic.
func (s stack) faultyFrame() (frame, bool) {
	fromPanic, inEngine := s.fromPanic(), s.engine() != ""
	for _, own := range []func(frame) bool{
		func(f frame) bool { return inEngine && f.engine() != "" },
		func(f frame) bool { return f.provider() != "" && !f.dependency() },
		func(f frame) bool { return !f.library() && !f.dependency() && f.symbol != "main.main" },
		// A binary made by "go install" has its own code in the module cache.
		func(f frame) bool { return f.provider() != "" },
		func(f frame) bool { return !f.standard() },
		func(f frame) bool { return !f.within("runtime/", "panic/") },
	} {
		if i := slices.IndexFunc(fromPanic, own); i >= 0 {
			return fromPanic[i], true
		}
	}
	return frame{}, false
}

// servers matches the functions that take a call from the engine. The inner
// ones matter because Terraform cuts long stacks short.
var servers = regexp.MustCompile(`^(?:tfplugin\d\._Provider_(\w+)_Handler|` +
	`(?:tf\dserver\.server|proto\dserver\.Server|\w+\.GRPCProviderServer|(?:plugin|rpc)\.ResourceProviderServer)\.([A-Z]\w+))$`)

// call returns the provider call that was being served.
func (s stack) call() string {
	for _, f := range slices.Backward(s) {
		if !strings.Contains(f.symbol, "erver") && !strings.Contains(f.symbol, "_Handler") {
			continue
		}
		if m := servers.FindStringSubmatch(f.function()); m != nil {
			return m[1] + m[2]
		}
	}
	return ""
}
