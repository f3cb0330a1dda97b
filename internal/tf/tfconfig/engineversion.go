package tfconfig

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/hcl/v2"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/limited"
)

// engineVersion is a required_version, or the opentofu argument of a language block.
type engineVersion struct {
	constraints version.Constraints
	file        string
	inLanguage  bool
}

// From this release, OpenTofu takes a required_version in a .tf file to be Terraform's.
var tofuIgnoresTerraformVersion = version.Must(version.NewVersion("1.12.0"))

func (m *Module) addEngineVersion(attr *hcl.Attribute) hcl.Diagnostics {
	text, _ := limited.Text(attr.Expr, nil)
	constraints, err := version.NewConstraint(text)
	if err != nil {
		return errorAt(&attr.Range, "Invalid version constraint", err.Error())
	}
	m.engineVersions = append(m.engineVersions, engineVersion{constraints, attr.Range.Filename, attr.Name == "opentofu"})
	return nil
}

func (m *Module) addLanguage(block *hcl.Block) hcl.Diagnostics {
	var diags hcl.Diagnostics
	for _, nested := range content(block.Body, nil, header("compatible_with")).Blocks {
		if attr := content(nested.Body, []string{"opentofu"}).Attributes["opentofu"]; attr != nil {
			diags = append(diags, m.addEngineVersion(attr)...)
		}
	}
	return diags
}

// EngineConstraints joins the constraints of all modules that a release of the
// engine must meet. The configuration must have been loaded for that engine.
func (c *Config) EngineConstraints(release *version.Version) version.Constraints {
	newTofu := c.tofu && release.Core().GreaterThanOrEqual(tofuIgnoresTerraformVersion)
	var all version.Constraints
	for _, module := range c.Each() {
		var applying []engineVersion
		for _, v := range module.engineVersions {
			inTofuFile := filepath.Ext(strings.TrimSuffix(v.file, ".json")) == ".tofu"
			switch {
			case v.inLanguage && !c.tofu, newTofu && !v.inLanguage && !inTofuFile:
				continue
			case !newTofu && IsOverride(v.file):
				// An override file replaces the constraints of all earlier files.
				applying = slices.DeleteFunc(applying, func(earlier engineVersion) bool { return earlier.file != v.file })
			}
			applying = append(applying, v)
		}
		for _, v := range applying {
			all = append(all, v.constraints...)
		}
	}
	return all
}
