package scenario

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/base/files"
	"github.com/tfroundtrip/tfroundtrip/internal/base/list"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/setting"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// Found is the outcome of Discover.
type Found struct {
	// Scenarios are sorted by name.
	Scenarios []*Scenario
	// Notes mention what was skipped.
	Notes []string
}

// Discover loads the scenarios at or below the paths; none means the current
// folder. Its error lists all that is wrong, a line each.
func Discover(paths []string) (Found, error) {
	if len(paths) == 0 {
		paths = []string{"."}
	}
	w := newWalker()
	for _, path := range paths {
		w.discover(path)
	}
	if err := tfconfig.Error(w.diags); err != nil {
		return Found{}, err
	}
	if plain := slices.DeleteFunc(w.plain, func(dir string) bool { return w.loaded[dir] }); len(plain) > 0 {
		w.note("%s", describeSkipped(plain))
	}
	makeNamesUnique(w.scenarios)
	slices.SortFunc(w.scenarios, func(a, b *Scenario) int { return cmp.Compare(a.Name, b.Name) })
	return Found{Scenarios: w.scenarios, Notes: w.notes}, nil
}

// DiscoverOrSuite is Discover, but for one folder with no scenario it gives the settings
// of that folder's suites, if it has any.
func DiscoverOrSuite(paths []string) (scenarios []*Scenario, suite *Scenario, err error) {
	found, err := Discover(paths)
	if err == nil || len(paths) > 1 {
		return found.Scenarios, nil, err
	}
	w := newWalker()
	if w.discover(append(paths, ".")[0]); len(w.bare) == 0 {
		return nil, nil, err
	}
	w.diags = nil
	suite = w.load(w.bare[0], w.bare[0])
	return nil, suite, tfconfig.Error(w.diags)
}

// Load loads the one scenario in dir.
func Load(dir string) (*Scenario, error) {
	named, err := resolve(dir)
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(named.resolved)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(entries, isTerraformFile) {
		return nil, fmt.Errorf("%s holds no Terraform files", dir)
	}
	return LoadRules(dir)
}

// HasFile reports whether a folder has a scenario.hcl.
func HasFile(dir string) bool {
	return files.Exists(filepath.Join(dir, scenarioFile))
}

// LoadRules is Load for a folder that need not hold Terraform files.
func LoadRules(dir string) (*Scenario, error) {
	named, err := resolve(dir)
	if err != nil {
		return nil, err
	}
	w := newWalker()
	s := w.load(named, named)
	if err := tfconfig.Error(w.diags); err != nil {
		return nil, err
	}
	return s, nil
}

// LoadAlone loads the scenario.hcl in dir, and no suite.
func LoadAlone(dir string) (*Scenario, error) {
	named, err := resolve(dir)
	if err != nil {
		return nil, err
	}
	w, s := newWalker(), &Scenario{Name: filepath.Base(dir), Dir: named.resolved, Providers: map[string]string{}}
	w.combine(s, []string{filepath.Join(s.Dir, scenarioFile)})
	return s, tfconfig.Error(w.diags)
}

// Filter keeps the scenarios that have any of the tags, and a name in which the
// regular expression matches. Either may be empty. Keeping none is an error.
func Filter(scenarios []*Scenario, tags []string, pattern string) ([]*Scenario, error) {
	re, err := regexp.Compile(pattern)
	if err != nil {
		return nil, fmt.Errorf("--run takes a regular expression: %w", err)
	}
	var inUse []string
	for _, s := range scenarios {
		inUse = append(inUse, s.Tags...)
	}
	for _, tag := range tags {
		if !slices.Contains(inUse, tag) {
			return nil, fmt.Errorf("no scenario has the tag %q.%s", tag, didYouMean(tag, inUse))
		}
	}
	kept := slices.DeleteFunc(slices.Clone(scenarios), func(s *Scenario) bool {
		tagged := len(tags) == 0 || slices.ContainsFunc(tags, func(tag string) bool { return slices.Contains(s.Tags, tag) })
		return !tagged || !re.MatchString(s.Name)
	})
	if len(kept) == 0 {
		return nil, fmt.Errorf("--run %q selects none of the %d scenarios; tfroundtrip list shows their names and tags", pattern, len(scenarios))
	}
	return kept, nil
}

// resolve finds the folder that a command-line argument names.
func resolve(name string) (folder, error) {
	info, err := os.Stat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return folder{}, fmt.Errorf("%s does not exist", cmp.Or(name, `""`))
	case err != nil:
		return folder{}, err
	case !info.IsDir():
		// Taking its folder would create more than was named.
		return folder{}, fmt.Errorf("%s is a file, and a scenario is a whole folder: name %s", name, filepath.Dir(name))
	}
	logical, err := filepath.Abs(name)
	if err != nil {
		return folder{}, err
	}
	// Abs reads ".." as text, which is wrong after a link.
	if same, err := os.Stat(logical); err != nil || !os.SameFile(info, same) {
		if logical, err = physical(name); err != nil {
			return folder{}, err
		}
	}
	resolved, err := filepath.EvalSymlinks(logical)
	return folder{logical, resolved}, err
}

func physical(name string) (string, error) {
	name, err := filepath.EvalSymlinks(name)
	if err != nil || filepath.IsAbs(name) {
		return name, err
	}
	cwd, err := currentDir()
	return filepath.Join(cwd, name), err
}

// isTerraformFile leaves out hidden files, as the engines do.
func isTerraformFile(entry fs.DirEntry) bool {
	return !entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") && setting.IsConfigFile(entry.Name())
}

func describeSkipped(dirs []string) string {
	const most = 5
	dirs = slices.Compact(slices.Sorted(slices.Values(dirs)))
	names := list.Abridge(lo.Map(dirs, func(dir string, _ int) string { return shown(dir) }), most)
	return fmt.Sprintf("Terraform folders with no %s run only when named: %s", scenarioFile, strings.Join(names, ", "))
}

// makeNamesUnique gives scenarios of one name as many parent folders as it takes.
func makeNamesUnique(scenarios []*Scenario) {
	for depth := 1; ; depth++ {
		uses := map[string]int{}
		for _, s := range scenarios {
			uses[s.Name]++
		}
		if len(uses) == len(scenarios) {
			return
		}
		for _, s := range scenarios {
			if uses[s.Name] > 1 {
				parts := strings.Split(filepath.ToSlash(s.Dir), "/")
				keep := max(depth, strings.Count(s.Name, "/")+2)
				s.Name = path.Join(parts[max(0, len(parts)-keep):]...)
			}
		}
	}
}
