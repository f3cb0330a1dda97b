package roots

import (
	"path/filepath"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// Files lists, with links resolved, the configuration files of the root and its
// modules, and the .tfvars files that it is planned with.
func (r Root) Files(varFiles []string) []string {
	var files []string
	for _, config := range r.configs {
		paths, _ := config.Root.VariableFiles(tfconfig.Inputs{Files: varFiles}, filepath.Clean)
		for _, module := range config.Each() {
			paths = append(paths, module.Files...)
		}
		for _, path := range paths {
			if resolved, err := filepath.EvalSymlinks(path); err == nil {
				files = append(files, resolved)
			}
		}
	}
	return files
}
