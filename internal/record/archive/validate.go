package archive

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfroundtrip/tfroundtrip/internal/base/loopback"
	"github.com/tfroundtrip/tfroundtrip/internal/base/subpath"
	"github.com/tfroundtrip/tfroundtrip/internal/record/traffic"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/setting"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// forbidden reports whether a setting is taken out when recording, and refused on replay.
func forbidden(s setting.Setting) bool {
	switch {
	case s.Path[0] == "terraform" && len(s.Path) > 1:
		// The other settings are backends, and OpenTofu's encryption, which can run a program.
		return !slices.Contains([]string{"required_version", "required_providers", "provider_meta", "experiments"}, s.Path[1])
	case s.Path[0] == "resource" && len(s.Path) > 3:
		return s.Path[3] == "provisioner" || s.Path[3] == "connection" && s.Expr == nil
	case s.InProvider():
		text, _ := s.Text(nil)
		return traffic.LeadsOutside(s.Name()) || loopback.IsURL(text)
	}
	return false
}

// Validate refuses a take whose configuration could run a program, or would have us
// fetch or copy anything from outside. It returns the configuration as Terraform
// and as OpenTofu read it, as far as each can.
func (t *Take) Validate() (configs []*tfconfig.Config, err error) {
	tree := filepath.Join(t.Dir, configDir)
	if err := filepath.WalkDir(tree, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !setting.IsConfigFile(path) || strings.HasPrefix(entry.Name(), ".") {
			return refuseLinks(path, entry, err)
		}
		return validateFile(tree, path)
	}); err != nil {
		return nil, err
	}
	for _, tofu := range []bool{false, true} {
		var config *tfconfig.Config
		if config, err = tfconfig.Load(t.RootDir(), tofu); err != nil {
			continue
		}
		if err := t.validateConfig(tree, config); err != nil {
			return nil, err
		}
		configs = append(configs, config)
	}
	if len(configs) == 0 {
		return nil, err
	}
	return configs, nil
}

func validateFile(tree, path string) error {
	src, err := readFile(path)
	if err != nil {
		return err
	}
	all, err := setting.Parse(path, src)
	for _, s := range all {
		var problem string
		switch text, _ := s.Text(nil); {
		case forbidden(s):
			problem = "may not set " + strings.Join(s.Path, ".")
		case s.Is("module", "*", "source") && (!isLocalSource(s) || !subpath.Within(tree, filepath.Join(filepath.Dir(path), text))):
			problem = "may call only the modules that it holds"
		case s.Name() == "output_path" && slices.Contains(s.Path, "archive_file") && !isFixedInside(s):
			problem = "may write an archive only to a fixed path inside its module"
		default:
			continue
		}
		return fmt.Errorf("%s: a recording %s", tfconfig.Position(s.Whole), problem)
	}
	return err
}

// isFixedInside accepts a constant path, which may follow path.module or the like.
func isFixedInside(s setting.Setting) bool {
	if template, ok := s.Expr.(*hclsyntax.TemplateExpr); ok && len(template.Parts) == 2 {
		start, isReference := template.Parts[0].(*hclsyntax.ScopeTraversalExpr)
		text, _ := setting.Setting{Expr: template.Parts[1]}.Text(nil)
		rest, below := strings.CutPrefix(text, "/")
		return isReference && start.Traversal.RootName() == "path" && below && filepath.IsLocal(rest)
	}
	text, _ := s.Text(nil)
	return filepath.IsLocal(text)
}

func isLocalSource(s setting.Setting) bool {
	source, _ := s.Text(nil)
	return strings.HasPrefix(source, "./") || strings.HasPrefix(source, "../")
}

func (t *Take) validateConfig(tree string, config *tfconfig.Config) error {
	for _, module := range config.Each() {
		for _, r := range module.Resources {
			if r.Type == "local_command" {
				return fmt.Errorf("%s: a recording may not use %s, which runs programs while planning", tfconfig.Position(r.Range), r.Type)
			}
		}
		for _, reached := range reachedPaths(config, module) {
			if !subpath.Within(tree, reached) {
				return fmt.Errorf("%s: a recording may not use a path that leads out of it", tfconfig.Display(module.Dir))
			}
		}
	}
	if slices.Contains(config.Types(), "terraform_remote_state") {
		return errors.New("terraform_remote_state cannot be replayed: it is read by the engine, whose calls are not recorded")
	}
	requirements, err := config.Required()
	for _, r := range requirements {
		switch source := tfconfig.Name(r.Source); {
		case source == "hashicorp/external":
			return fmt.Errorf("%s: a recording may not use %s, which runs programs while planning", tfconfig.Position(r.Range), source)
		case slices.Contains(t.Silent, source) && !providers.For(source).IsTrusted():
			return fmt.Errorf("%s cannot be replayed: it made no HTTP call that could be recorded", source)
		}
	}
	return err
}

// reachedPaths lists a module's folder, and where its strings with "../" may lead.
func reachedPaths(config *tfconfig.Config, module *tfconfig.Module) []string {
	paths := []string{module.Dir}
	for _, path := range module.ParentPaths {
		paths = append(paths, filepath.Join(module.Dir, path), filepath.Join(config.Root.Dir, path))
	}
	return paths
}
