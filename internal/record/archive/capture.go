package archive

import (
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/base/files"
	"github.com/tfroundtrip/tfroundtrip/internal/base/loopback"
	"github.com/tfroundtrip/tfroundtrip/internal/base/subpath"
	"github.com/tfroundtrip/tfroundtrip/internal/record/traffic"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/setting"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// fetchedDir, in the root module, takes the place of .terraform/modules.
const fetchedDir = "fetched-modules"

// Config is a configuration that needs nothing outside itself. It is not scrubbed yet.
type Config struct {
	// root and the keys of files are relative to one folder, with forward slashes.
	root  string
	files map[string]file
	// servers are the URLs on loopback in its provider blocks.
	servers []string
	blocks  []providerBlock
}

type file struct {
	data       []byte
	executable bool
}

// capture collects the files of a configuration, by absolute path.
type capture struct {
	config    *tfconfig.Config
	files     map[string]file
	fileNeeds fileNeeds
	servers   []string
}

// Capture reads a configuration whose modules have been fetched, with the files
// that it refers to.
// isGenerated recognises our own override files, which are left out if only a backend is in them.
func Capture(config *tfconfig.Config, variables map[string]cty.Value, isGenerated func(path string) bool) (*Config, error) {
	c := &capture{config: config, files: map[string]file{}}
	for _, value := range variables {
		c.fileNeeds.mention(value)
	}
	top, seen := config.Root.Dir, map[string]bool{}
	for key, module := range config.Each() {
		if seen[module.Dir] {
			continue
		}
		seen[module.Dir] = true
		if err := c.module(key, module, isGenerated); err != nil {
			return nil, err
		}
		for _, reached := range reachedPaths(config, module) {
			for !subpath.Within(top, reached) && top != filepath.Dir(top) {
				top = filepath.Dir(top)
			}
		}
	}
	needed, err := c.fileNeeds.find(top, config.Root.Dir)
	if err != nil {
		return nil, err
	}
	for _, path := range needed {
		if c.files[path], err = read(path); err != nil {
			return nil, err
		}
	}
	captured := &Config{root: files.Relative(top, config.Root.Dir), files: map[string]file{}, servers: c.servers}
	for path, f := range c.files {
		captured.files[files.Relative(top, c.place(path))] = f
	}
	captured.blocks = providerBlocks(config, variables, func(dir string) string { return files.Relative(top, c.place(dir)) })
	return captured, nil
}

func read(path string) (file, error) {
	info, err := os.Stat(path)
	if err != nil {
		return file{}, err
	} else if info.Size() > maxFileSize {
		return file{}, fmt.Errorf("the configuration needs %s, which is larger than the limit of %d MiB", filepath.Base(path), maxFileSize>>20)
	}
	data, err := os.ReadFile(path)
	return file{data: data, executable: info.Mode()&0o100 != 0}, err
}

// place returns where a file goes in the recording: fetched modules move out of .terraform.
func (c *capture) place(path string) string {
	if fetched := filepath.Join(c.config.Root.Dir, ".terraform", "modules"); subpath.Within(fetched, path) {
		return filepath.Join(c.config.Root.Dir, fetchedDir, files.Relative(fetched, path))
	}
	return path
}

func (c *capture) module(key string, module *tfconfig.Module, isGenerated func(string) bool) error {
	for _, path := range module.Files {
		f, err := read(path)
		if err != nil {
			return err
		}
		all, err := setting.Parse(path, f.data)
		if err != nil {
			return err
		}
		e, kept := editor{src: f.data}, 0
		for _, s := range all {
			if !e.replaced(s) && c.edit(&e, key, module, s) {
				c.fileNeeds.scan(s, module.Dir, c.config.Root.Dir)
				kept++
			}
		}
		if kept > 1 || !isGenerated(path) {
			c.files[path] = file{data: e.result()}
		}
	}
	return nil
}

// edit removes or rewrites a setting that cannot be replayed, and reports whether it was kept.
func (c *capture) edit(e *editor, key string, module *tfconfig.Module, s setting.Setting) bool {
	switch server := loopbackServer(s); {
	case server != "":
		// It is replaced by its alias when the recording is saved.
		c.servers = append(c.servers, server)
		return true
	case forbidden(s), s.Is("module", "*", "version"), s.InProvider() && traffic.IsTLSArgument(s.Name()):
		e.remove(s)
	case s.InProvider() && s.Expr != nil && traffic.GetsDummy(s.Name()):
		e.set(s, strconv.Quote(traffic.DummyCredential))
	case s.Is("module", "*", "source"):
		called := c.config.Modules[strings.TrimPrefix(key+"."+s.Path[1], ".")]
		if called == nil {
			return true
		}
		// A local source is rewritten too, since it may lead through a symbolic link.
		source := files.Relative(c.place(module.Dir), c.place(called.Dir))
		if source == ".." {
			source += "/"
		} else if !strings.HasPrefix(source, "../") {
			source = "./" + source
		}
		quoted, _ := json.Marshal(source) // A string always marshals.
		e.set(s, string(quoted))
	default:
		return true
	}
	return false
}

// loopbackServer returns the URL that a provider argument gives, if it names a port on loopback.
func loopbackServer(s setting.Setting) string {
	if !s.InProvider() || !traffic.IsServerArgument(s.Name()) || traffic.LeadsOutside(s.Name()) {
		return ""
	}
	text, _ := s.Text(nil)
	if server, err := url.Parse(text); err != nil || !loopback.IsURL(text) || server.Port() == "" || server.User != nil ||
		server.Scheme != "http" && server.Scheme != "https" {
		return ""
	}
	return text
}
