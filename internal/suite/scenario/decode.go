package scenario

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/gocty"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
)

const (
	scenarioFile = "scenario.hcl"
	suiteFile    = "suite.hcl"
)

var importMethods = []string{"id", "command", "identity"}

// decoder reads one file.
type decoder struct {
	evaluator
	dir   string
	suite bool
}

// arguments are those of one block; one that was left out is the zero expression.
type arguments map[string]expression

// content reads a body. A name that ends in "!" is a required argument.
func (d *decoder) content(body hcl.Body, names string, blocks ...hcl.BlockHeaderSchema) (arguments, hcl.Blocks) {
	schema := &hcl.BodySchema{Blocks: blocks}
	for name := range strings.FieldsSeq(names) {
		name, required := strings.CutSuffix(name, "!")
		schema.Attributes = append(schema.Attributes, hcl.AttributeSchema{Name: name, Required: required})
	}
	content, diags := body.Content(schema)
	d.diags = append(d.diags, diags...)
	args := arguments{}
	for name, attribute := range content.Attributes {
		args[name] = expression{attribute.Expr, d.dir}
	}
	return args, content.Blocks
}

func header(blockType string, labels ...string) hcl.BlockHeaderSchema {
	return hcl.BlockHeaderSchema{Type: blockType, LabelNames: labels}
}

// decodeFile returns the settings of one file, as a layer of a scenario.
func decodeFile(path string) (*Scenario, hcl.Diagnostics) {
	body, diags := parseFile(path)
	if body == nil {
		return nil, diags
	}
	d := &decoder{dir: filepath.Dir(path), suite: filepath.Base(path) == suiteFile}
	args, blocks := d.content(body,
		"format description tags engine providers variables timeout destroy_timeout import_method parallelism",
		header("service", "name"), header("before_apply"), header("after_apply"),
		header("import", "address"), header("notice", "address"), header("expect", "kind"), header("ignore"))
	s := &Scenario{
		Description:    d.text(args["description"], constants),
		Tags:           d.list(args["tags"], constants),
		Engine:         d.engine(args["engine"]),
		Providers:      d.providers(args["providers"]),
		Timeout:        d.duration(args["timeout"]),
		DestroyTimeout: d.duration(args["destroy_timeout"]),
		ImportMethod:   d.choice(args["import_method"], "import method", importMethods),
		Parallelism:    d.count(args["parallelism"]),

		serviceReferences: map[string][]serviceReference{},
	}
	if d.suite {
		// A suite's description is not inherited by its scenarios.
		s.Description = ""
	}
	if variables := args["variables"]; variables.set() {
		s.variables = []expression{variables}
	}
	d.refuseRepeats(blocks, "service", "import")
	for _, block := range blocks {
		if d.suite && (block.Type == "expect" || block.Type == "notice") {
			d.fail(block.DefRange, "Not allowed in a suite", "Move this %s block to the %s of the scenario that it concerns.", block.Type, scenarioFile)
			continue
		}
		switch block.Type {
		case "service":
			spec, references := d.service(block)
			s.Services, s.serviceReferences[spec.Name] = append(s.Services, spec), references
		case "before_apply":
			s.BeforeApply = append(s.BeforeApply, d.hook(block))
		case "after_apply":
			s.AfterApply = append(s.AfterApply, d.hook(block))
		case "import":
			s.imports = append(s.imports, d.importRule(block))
		case "notice":
			s.Notices = append(s.Notices, d.notice(block))
		case "expect":
			s.expects = append(s.expects, d.expectRule(block))
		case "ignore":
			s.ignores = append(s.ignores, d.ignoreRule(block))
		}
	}
	return s, d.diags
}

// refuseRepeats allows one block of the given types for each label.
func (d *decoder) refuseRepeats(blocks hcl.Blocks, types ...string) {
	first := map[string]*hcl.Block{}
	for _, block := range blocks {
		key := block.Type + " " + strings.Join(block.Labels, " ")
		if earlier := first[key]; earlier == nil {
			first[key] = block
		} else if slices.Contains(types, block.Type) {
			d.fail(block.DefRange, "Duplicate "+block.Type+" block", "There is one already, on line %d.", earlier.DefRange.Start.Line)
		}
	}
}

// setting evaluates a constant string, and reports whether it was given and is valid.
func (d *decoder) setting(x expression) (string, bool) {
	if value, ok := d.known(x, constants, cty.String); ok {
		return value.AsString(), true
	}
	return "", false
}

func (d *decoder) flag(x expression) bool {
	value, ok := d.known(x, constants, cty.Bool)
	return ok && value.True()
}

func (d *decoder) duration(x expression) time.Duration {
	text, ok := d.setting(x)
	duration, err := time.ParseDuration(text)
	if ok && (err != nil || duration <= 0) {
		d.fail(x.Range(), "Invalid duration", `%q is not a positive length of time with a unit, such as "90s" or "10m".`, text)
	}
	return duration
}

func (d *decoder) count(x expression) (n int) {
	if value, ok := d.known(x, constants, cty.Number); ok && (gocty.FromCtyValue(value, &n) != nil || n < 1) {
		d.fail(x.Range(), "Invalid value", "Expected a whole number, 1 or more.")
	}
	return n
}

func (d *decoder) choice(x expression, what string, choices []string) string {
	text, ok := d.setting(x)
	if ok {
		d.checkChoice(text, x.Range(), what, choices)
	}
	return text
}

func (d *decoder) checkChoice(text string, where hcl.Range, what string, choices []string) {
	if !slices.Contains(choices, text) {
		d.fail(where, "Unknown "+what, "%q is not one of %s.%s", text, strings.Join(choices, ", "), didYouMean(text, choices))
	}
}

// filePath resolves text against the file's folder, and reports whether it is a path.
// Text without a separator is a name or a version.
func (d *decoder) filePath(text string) (string, bool) {
	switch {
	case filepath.IsAbs(text):
		return text, true
	case strings.ContainsAny(text, "/"+string(filepath.Separator)):
		return filepath.Join(d.dir, text), true
	default:
		return text, false
	}
}

func (d *decoder) engine(x expression) string {
	text, ok := d.setting(x)
	text, isPath := d.filePath(text)
	if ok && !isPath {
		name, release, pinned := strings.Cut(text, "@")
		d.checkChoice(name, x.Range(), "engine", []string{"terraform", "tofu"})
		if pinned {
			d.checkVersion(release, x.Range())
		}
	}
	return text
}

func (d *decoder) providers(x expression) map[string]string {
	providers := d.table(x, constants)
	for _, name := range slices.Sorted(maps.Keys(providers)) {
		text, isPath := d.filePath(providers[name])
		providers[name] = text
		if !isPath {
			d.checkVersion(text, x.Range())
		}
	}
	return providers
}

func (d *decoder) checkVersion(text string, where hcl.Range) {
	if _, err := version.NewVersion(text); err != nil {
		d.fail(where, "Invalid version", `%q is not one exact version, such as "1.2.3". A path needs a slash, as in "./build".`, text)
	}
}

func (d *decoder) address(text string, where hcl.Range) address.Parsed {
	a, ok := address.Parse(text)
	if !ok {
		d.fail(where, "Invalid address", `%q is not a resource type, or an address such as aws_subnet.zone, aws_subnet.zone["a"] or module.net.aws_vpc.main.`, text)
	}
	return a
}

// paths reads a list of attribute paths, as a sorted set.
func (d *decoder) paths(x expression) []string {
	paths := d.list(x, constants)
	if slices.Contains(paths, "") {
		d.fail(x.Range(), "Invalid path", `A path cannot be empty. Copy it from the report, as in "default_action[0].forward".`)
	}
	return slices.Compact(slices.Sorted(slices.Values(paths)))
}

func (d *decoder) notice(block *hcl.Block) Notice {
	before := len(d.diags)
	args, _ := d.content(block.Body, "paths gone")
	n := Notice{
		Resource: block.Labels[0], Paths: d.paths(args["paths"]), Gone: d.flag(args["gone"]), Location: location(block.DefRange),
		pattern: d.address(block.Labels[0], block.DefRange), where: block.DefRange,
	}
	if len(d.diags) == before && n.Gone == (len(n.Paths) > 0) {
		d.fail(block.DefRange, "Invalid notice block", "Give either the paths that must change, or gone = true.")
	}
	return n
}
