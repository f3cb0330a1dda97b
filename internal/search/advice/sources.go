package advice

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/hcledit"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/sensitive"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// sources reads the user's own files, once each, and knows which lines hold secrets.
type sources struct {
	root          *plan.Root
	configuration map[string]bool
	texts         map[string]string
	files         map[string]*hcledit.File
	sensitive     *sensitive.Expressions
	// sensitiveLines has the lines of sensitive expressions.
	sensitiveLines map[*hcledit.File]map[int]bool
}

func newSources(root *plan.Root, snapshot *plan.Snapshot) *sources {
	s := &sources{
		root: root, configuration: map[string]bool{}, texts: map[string]string{}, files: map[string]*hcledit.File{},
		sensitive: sensitive.Find(root.Config, schemasOf(root, snapshot)), sensitiveLines: map[*hcledit.File]map[int]bool{},
	}
	for _, module := range root.Config.Each() {
		for _, path := range module.Files {
			s.configuration[path] = true
		}
	}
	return s
}

// schemasOf gives the schemas of the types in a plan, by provider.
func schemasOf(root *plan.Root, snapshot *plan.Snapshot) map[string]*tfjson.ProviderSchema {
	schemas := map[string]*tfjson.ProviderSchema{}
	add := func(provider string, mode tfjson.ResourceMode, typeName string) {
		if schemas[provider] == nil {
			schemas[provider] = &tfjson.ProviderSchema{ResourceSchemas: map[string]*tfjson.Schema{}, DataSourceSchemas: map[string]*tfjson.Schema{}}
		}
		if block := root.Schema(provider, mode, typeName); block != nil && mode == tfjson.DataResourceMode {
			schemas[provider].DataSourceSchemas[typeName] = &tfjson.Schema{Block: block}
		} else if block != nil {
			schemas[provider].ResourceSchemas[typeName] = &tfjson.Schema{Block: block}
		}
	}
	for _, rc := range snapshot.Plan.ResourceChanges {
		add(rc.ProviderName, rc.Mode, rc.Type)
	}
	for _, r := range snapshot.Resources {
		add(r.ProviderName, r.Mode, r.Type)
	}
	return schemas
}

func (s *sources) isConfiguration(path string) bool { return s.configuration[path] }

// userPath gives the user's path for a file. Neither patch nor git apply follows a link.
func (s *sources) userPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(s.root.Original(path)); err == nil {
		return resolved
	}
	return s.root.Original(path)
}

// twin gives the place of a configuration file in another private copy of the root module.
func (s *sources) twin(path string, other *plan.Root) (string, error) {
	for key, module := range s.root.Config.Each() {
		if twin := other.Config.Modules[key]; twin != nil && slices.Contains(module.Files, path) {
			return filepath.Join(twin.Dir, filepath.Base(path)), nil
		}
	}
	return "", fmt.Errorf("it does not read %s", tfconfig.Display(s.userPath(path)))
}

// text gives a file as the user has it. A module that was fetched for the copy alone is read there.
func (s *sources) text(path string) (string, error) {
	if text, done := s.texts[path]; done {
		return text, nil
	}
	from := s.root.Original(path)
	if isDownloaded(path) {
		from = path
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return "", err
	}
	s.texts[path] = string(data)
	return s.texts[path], nil
}

var downloads = regexp.MustCompile(`/\.(terraform|terragrunt-cache)/`)

// isDownloaded reports whether a file is in a folder that a tool fills.
func isDownloaded(path string) bool { return downloads.MatchString(filepath.ToSlash(path)) }

// file parses a file as the user has it.
func (s *sources) file(path string) (_ *hcledit.File, err error) {
	if s.files[path] == nil {
		var text string
		if text, err = s.text(path); err == nil {
			s.files[path], err = hcledit.Parse(path, text)
		}
	}
	return s.files[path], err
}

// hidden is an hcledit.Hidden. It goes first by the place of sensitive expressions, since
// a file may spell a secret otherwise than a plan does, as inside jsonencode.
func (s *sources) hidden(file *hcledit.File, line int) bool {
	if s.sensitiveLines[file] == nil {
		s.sensitiveLines[file] = map[int]bool{}
		for _, r := range s.sensitive.Ranges(file.Path, []byte(file.Text)) {
			for n := r.Start.Line; n <= r.End.Line; n++ {
				s.sensitiveLines[file][n] = true
			}
		}
	}
	return s.sensitiveLines[file][line] || s.root.Secrets.In(file.Line(line))
}

// touchesHidden reports whether the diff of some edits would remove a hidden line or add a secret.
func (s *sources) touchesHidden(file *hcledit.File, edits []hcledit.Edit) bool {
	for _, e := range file.WholeLines(edits) {
		for line := file.LineAt(e.Start); e.Start < e.End && line <= file.LineAt(e.End-1); line++ {
			if s.hidden(file, line) {
				return true
			}
		}
		if s.root.Secrets.In(e.Text) {
			return true
		}
	}
	return false
}
