package tfconfig

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclread"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/limited"
)

// Module is one folder of configuration.
type Module struct {
	Dir   string
	Files []string
	// Resources is keyed by "type.name", "data.type.name" or "ephemeral.type.name".
	Resources map[string]*Resource
	Calls     map[string]Call
	Variables map[string]*Variable
	Outputs   map[string]hcl.Range
	Imports   []Import
	// Removed has the addresses in the from arguments of removed blocks.
	Removed []string
	// Backend is nil without a backend or cloud block.
	Backend        *Backend
	ProviderBlocks []ProviderBlock
	// Encryption spans the blocks that make OpenTofu encrypt its state and plans.
	Encryption []hcl.Range
	// PreventDestroy holds the ranges of the prevent_destroy values that are not false.
	PreventDestroy []hcl.Range
	// ParentPaths are strings that name something outside the folder.
	ParentPaths []string
	// Sensitive holds the constants that are passed to sensitive().
	Sensitive []cty.Value

	providers      map[string]*localProvider
	moves          []Move
	engineVersions []engineVersion
	types          []string
}

// Resource is a resource, data or ephemeral block.
type Resource struct {
	Type string
	// Range spans the whole block in native syntax, and its name in JSON.
	Range           hcl.Range
	IgnoresChanges  bool
	HasProvisioners bool
	// ActsOnUpdate is set when an update of the resource may trigger an action.
	ActsOnUpdate bool
	// Provider is the local name of its provider.
	Provider string

	body hcl.Body
}

// Call is a module block.
type Call struct {
	Source, Version string
	// Range is that of the source. Whole spans the block in native syntax.
	Range, Whole hcl.Range
	// repeated is set when the block has count or for_each.
	repeated bool
}

// Import is an import block.
type Import struct {
	// Module is the key of the module that holds the block. Only Config.Imports sets it.
	Module string
	// To is the target's address without instance keys.
	To string
	// Provider is "name" or "name.alias" when the block names one.
	Provider string
	// Instance is the target with its keys, and ID the import ID, where constant.
	Instance, ID string
	// Range spans the whole block in native syntax, and the word "import" in JSON.
	Range hcl.Range
	Body  hcl.Body
}

var fileSchema = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{
	header("terraform"), header("provider", "name"), header("variable", "name"), header("output", "name"),
	header("module", "name"), header("resource", "type", "name"), header("data", "type", "name"),
	header("ephemeral", "type", "name"), header("action", "type", "name"), header("check", "name"),
	header("import"), header("moved"), header("removed"), header("language"),
}}

func loadModule(dir string, tofu bool) (*Module, hcl.Diagnostics) {
	files, err := configFiles(dir, tofu)
	if err != nil {
		return nil, errorAt(nil, "Cannot read a module's folder", err.Error())
	}
	m := &Module{
		Dir: dir, Files: files, Resources: map[string]*Resource{}, Calls: map[string]Call{},
		Variables: map[string]*Variable{}, Outputs: map[string]hcl.Range{}, providers: map[string]*localProvider{},
	}
	var diags hcl.Diagnostics
	for _, path := range files {
		file, parseDiags := parseFile(path)
		diags = append(diags, parseDiags...)
		if parseDiags.HasErrors() {
			continue
		}
		m.ParentPaths = append(m.ParentPaths, parentPaths(stringLiterals(file))...)
		m.Sensitive = append(m.Sensitive, sensitiveConstants(file)...)
		found, _, blockDiags := file.Body.PartialContent(fileSchema)
		diags = append(diags, blockDiags...)
		for _, block := range found.Blocks {
			diags = append(diags, m.add(block, blockRange(file, block))...)
		}
	}
	for _, imp := range m.Imports {
		// A target with no resource block yet still needs its provider.
		if m.Resources[imp.To] == nil && strings.Count(imp.To, ".") == 1 {
			name, _, _ := strings.Cut(cmp.Or(imp.Provider, impliedProvider(imp.To)), ".")
			m.provider(name, imp.Range)
		}
	}
	return m, diags
}

// blockRange returns the range of a whole block in native syntax, and an empty one in JSON.
func blockRange(file *hcl.File, block *hcl.Block) hcl.Range {
	if body, native := file.Body.(*hclsyntax.Body); native {
		i, _ := slices.BinarySearchFunc(body.Blocks, block.TypeRange.Start.Byte, func(b *hclsyntax.Block, start int) int {
			return b.TypeRange.Start.Byte - start
		})
		return body.Blocks[i].Range()
	}
	return hcl.Range{}
}

func (m *Module) add(block *hcl.Block, whole hcl.Range) hcl.Diagnostics {
	switch block.Type {
	case "terraform":
		return m.addSettings(block)
	case "provider":
		m.addProviderBlock(block)
	case "variable":
		m.addVariable(block)
	case "output":
		m.Outputs[block.Labels[0]] = block.DefRange
	case "module":
		m.addCall(block, whole)
	case "language":
		return m.addLanguage(block)
	case "resource", "data", "ephemeral", "action":
		m.addResource(block, whole)
	case "check":
		for _, data := range content(block.Body, nil, header("data", "type", "name")).Blocks {
			m.addResource(data, data.DefRange)
		}
	case "import":
		m.addImport(block, whole)
	case "moved", "removed":
		if block.Type == "moved" {
			m.addMove(block)
		}
		if from := content(block.Body, []string{"from"}).Attributes["from"]; from != nil {
			if block.Type == "removed" {
				m.Removed = append(m.Removed, strings.Join(addressNames(from.Expr), "."))
			}
			m.types = append(m.types, addressNames(from.Expr)...)
		}
	}
	return nil
}

func (m *Module) addSettings(block *hcl.Block) hcl.Diagnostics {
	var diags hcl.Diagnostics
	found := content(block.Body, []string{"required_version"}, header("required_providers"), header("backend", "type"), header("cloud"), header("encryption"))
	if attr := found.Attributes["required_version"]; attr != nil {
		diags = m.addEngineVersion(attr)
	}
	for _, b := range found.Blocks {
		switch b.Type {
		case "required_providers":
			diags = append(diags, m.addRequirements(b)...)
		case "backend":
			m.Backend = &Backend{Type: b.Labels[0], Range: b.DefRange, body: b.Body}
		case "cloud":
			m.Backend = &Backend{Type: "cloud", Range: b.DefRange}
		case "encryption":
			m.addEncryption(b)
		}
	}
	return diags
}

func (m *Module) addCall(block *hcl.Block, whole hcl.Range) {
	call := m.Calls[block.Labels[0]]
	attrs := content(block.Body, []string{"source", "version", "count", "for_each"}).Attributes
	call.Whole = cmp.Or(call.Whole, whole)
	if version := attrs["version"]; version != nil {
		call.Version, _ = limited.Text(version.Expr, nil)
	}
	call.repeated = call.repeated || attrs["count"] != nil || attrs["for_each"] != nil
	if source := attrs["source"]; source != nil {
		call.Source, _ = limited.Text(source.Expr, nil)
		call.Range = source.Range
	}
	m.Calls[block.Labels[0]] = call
}

func (m *Module) addResource(block *hcl.Block, whole hcl.Range) {
	local := strings.TrimPrefix(block.Type+"."+block.Labels[0]+"."+block.Labels[1], "resource.")
	r := m.Resources[local]
	if r == nil {
		r = &Resource{Type: block.Labels[0], Range: cmp.Or(whole, block.DefRange), Provider: impliedProvider(block.Labels[0]), body: block.Body}
		m.Resources[local] = r
		m.types = append(m.types, r.Type)
	}
	found := content(block.Body, []string{"provider"}, header("lifecycle"), header("provisioner", "type"))
	if attr := found.Attributes["provider"]; attr != nil && len(addressNames(attr.Expr)) > 0 {
		r.Provider = addressNames(attr.Expr)[0]
	}
	m.provider(r.Provider, block.DefRange)
	for _, b := range found.Blocks {
		if b.Type == "provisioner" {
			r.HasProvisioners = true
			continue
		}
		lifecycle := content(b.Body, []string{"prevent_destroy", "ignore_changes"}).Attributes
		r.ActsOnUpdate = r.ActsOnUpdate || triggersOnUpdate(b.Body)
		r.IgnoresChanges = r.IgnoresChanges || lifecycle["ignore_changes"] != nil
		if attr := lifecycle["prevent_destroy"]; attr != nil {
			if value, _ := limited.Value(attr.Expr, nil); !value.RawEquals(cty.False) {
				m.PreventDestroy = append(m.PreventDestroy, attr.Expr.Range())
			}
		}
	}
}

func (m *Module) addImport(block *hcl.Block, whole hcl.Range) {
	imp := Import{Range: cmp.Or(whole, block.TypeRange), Body: block.Body}
	attrs := content(block.Body, []string{"to", "id", "provider"}).Attributes
	if attrs["id"] != nil {
		imp.ID, _ = limited.Text(attrs["id"].Expr, nil)
	}
	if attrs["to"] != nil {
		if steps, diags := hcl.AbsTraversalForExpr(attrs["to"].Expr); !diags.HasErrors() {
			imp.Instance = string(hclwrite.TokensForTraversal(steps).Bytes())
		}
		to := addressNames(attrs["to"].Expr)
		imp.To = strings.Join(to, ".")
		m.types = append(m.types, to...)
		if attrs["provider"] != nil {
			imp.Provider = strings.Join(addressNames(attrs["provider"].Expr), ".")
		}
	}
	m.Imports = append(m.Imports, imp)
}

// addressNames lists the names in an address expression, without its keys, which may
// be expressions themselves.
func addressNames(expr hcl.Expression) []string {
	var steps hcl.Traversal
	var before []string
	switch e := expr.(type) {
	case *hclsyntax.IndexExpr:
		return addressNames(e.Collection)
	case *hclsyntax.RelativeTraversalExpr:
		before, steps = addressNames(e.Source), e.Traversal
	case *hclsyntax.ScopeTraversalExpr:
		steps = e.Traversal
	default:
		if text, ok := limited.Text(expr, nil); ok {
			if parsed, diags := limited.ParseExpression([]byte(text), "", hcl.InitialPos); !diags.HasErrors() {
				return addressNames(parsed)
			}
		}
	}
	return append(before, hclread.Names(steps)...)
}
