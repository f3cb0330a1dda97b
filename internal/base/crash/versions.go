package crash

import (
	"cmp"
	"path"
	"regexp"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/result"
)

// versions holds what a log says about each program, by its bare name.
type versions map[string]release

type release struct {
	source, version string
	// mixed is set when the log names several versions.
	mixed bool
}

const (
	maxPrograms    = 200
	versionPattern = `(\d{1,9}\.\d{1,9}\.\d{1,9}(?:-[0-9A-Za-z.-]{0,40}[0-9A-Za-z])?)`
	sourcePattern  = `((?:[\w.-]{1,100}[/\\]+)?[\w-]{1,100}[/\\]+[\w-]{1,100})`
)

var (
	engineVersion = regexp.MustCompile(`(Terraform|OpenTofu)(?: v| version: v?| )` + versionPattern + `(?:\s|$)`)
	// listed matches the output of "version" and "init".
	listed = regexp.MustCompile(`(?:\+ provider[ .]|[Ii]nstalled )((?:[\w.-]{1,100}/){0,2}[\w-]{1,100}) v` + versionPattern)
	// installed matches the path of a provider in a working folder or a mirror.
	installed  = regexp.MustCompile(sourcePattern + `[/\\]+` + versionPattern + `[/\\]+\w+_\w+[/\\]+` + providerPrefix)
	binaryName = regexp.MustCompile(`^` + providerPrefix + `([\w-]{1,100}?)(?:_v?` + versionPattern + `)?(?:_x\d)?(?:\.exe)?$`)
	separators = regexp.MustCompile(`[/\\]+`)
)

// parseBinary reads a file name such as terraform-provider-aws_v5.46.0_x5.
func parseBinary(binary string) (name, version string) {
	if m := binaryName.FindStringSubmatch(strings.TrimSuffix(binary, ".exe")); m != nil {
		return strings.Clone(m[1]), strings.Clone(m[2])
	}
	return "", ""
}

func (vs versions) read(text string) {
	if strings.Contains(text, "Terraform ") || strings.Contains(text, "OpenTofu ") {
		for _, m := range engineVersion.FindAllStringSubmatchIndex(text, maxPrograms) {
			// A version without "v" counts only as a whole line, as -json output begins; elsewhere it is prose.
			if name := text[m[2]:m[3]]; m[4]-m[3] > 1 || m[1]-m[0] == len(text) {
				vs.note(map[string]string{"Terraform": terraform, "OpenTofu": tofu}[name], text[m[4]:m[5]])
			}
		}
	}
	if strings.Contains(text, "+ provider") || strings.Contains(text, "nstalled ") {
		for _, m := range listed.FindAllStringSubmatch(text, maxPrograms) {
			vs.note(m[1], m[2])
		}
	}
	if strings.Contains(text, "plugin process") {
		for _, m := range installed.FindAllStringSubmatch(text, maxPrograms) {
			vs.note(separators.ReplaceAllString(m[1], "/"), m[2])
		}
	}
}

func (vs versions) note(source, version string) {
	source = strings.TrimPrefix(strings.TrimPrefix(source, "registry.terraform.io/"), "registry.opentofu.org/")
	source, version = strings.Clone(source), strings.Clone(version)
	name := path.Base(source)
	known, found := vs[name]
	if !found && len(vs) >= maxPrograms {
		return
	}
	if len(source) > len(known.source) {
		known.source = source
	}
	known.mixed = known.mixed || differ(known.version, version)
	known.version = cmp.Or(known.version, version)
	vs[name] = known
}

// complete adds the source and, if the log names only one, the version.
func (vs versions) complete(c *result.Crash) {
	known := vs[c.Provider]
	c.Provider = cmp.Or(known.source, c.Provider)
	if !known.mixed {
		c.Version = cmp.Or(c.Version, known.version)
	}
}

func (vs versions) engine() string {
	tf, ot := vs[terraform], vs[tofu]
	if only := cmp.Or(tf, ot); (tf.source == "") != (ot.source == "") && !only.mixed {
		return only.source + "@" + only.version
	}
	return ""
}

func (vs versions) providers() map[string]string {
	providers := map[string]string{}
	for name, r := range vs {
		if name != terraform && name != tofu && !r.mixed && r.version != "" {
			providers[r.source] = r.version
		}
	}
	return providers
}
