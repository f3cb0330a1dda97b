package login

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/cliargs"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/ctyvalue"
)

// rootVariable names the root module. A login program's reply may depend on its working
// folder, and each session has a new copy of that.
const rootVariable = "TFROUNDTRIP_LOGIN"

// pluginCommand finds an exec plugin that is named without a path, in YAML, JSON or HCL.
// A wrong match is harmless, as its stand-in only starts the real program.
var pluginCommand = regexp.MustCompile(`(?m)\bcommand"?\s*[:=]\s*["']?(\w[\w.-]*)(?:["',}\s]|$)`)

// Env gives env with the stand-ins on its PATH. root is the user's root module, and
// providerFiles are the files with its provider blocks, and variables the values of its variables.
func (c *Cache) Env(env []string, root string, providerFiles []string, variables map[string]cty.Value) []string {
	path := cliargs.Getenv(env, "PATH")
	if c == nil || path == "" {
		return env
	}
	names := []string{"sh"}
	for _, file := range slices.Concat(providerFiles, kubeconfigs(env, root, providerFiles, variables)) {
		for _, match := range pluginCommand.FindAllSubmatch(readRegular(file), -1) {
			names = append(names, string(match[1]))
		}
	}
	for _, name := range names {
		// A stand-in for a missing program would hide the provider's own advice on installing it.
		if _, err := exec.LookPath(name); err == nil {
			c.addStandIn(name)
		}
	}
	return append(slices.Clip(env), "PATH="+binDir(c.dir)+":"+path, rootVariable+"="+root)
}

func binDir(dir string) string { return filepath.Join(dir, "bin") }

var (
	// kubeconfigArgument finds the value of config_path or config_paths, in HCL or JSON.
	kubeconfigArgument = regexp.MustCompile(`\bconfig_paths?"?\s*[:=]\s*(\[[^\]]*\]|.*)`)
	// pathOrVariable finds a variable's name, or else a quoted path that may follow path.module or the like.
	pathOrVariable = regexp.MustCompile(`(?:"\$\{)?\bvar\.([\w-]+)(?:\}")?|"(?:\$\{path\.\w+\}/)?([^"]*)"`)
)

// kubeconfigs lists the files that may be kubeconfigs of a root module.
func kubeconfigs(env []string, root string, providerFiles []string, variables map[string]cty.Value) []string {
	files := []string{"~/.kube/config"}
	for _, name := range []string{"KUBECONFIG", "KUBE_CONFIG_PATH", "KUBE_CONFIG_PATHS"} {
		files = append(files, filepath.SplitList(cliargs.Getenv(env, name))...)
	}
	for _, file := range providerFiles {
		for _, argument := range kubeconfigArgument.FindAllStringSubmatch(string(readRegular(file)), -1) {
			for _, match := range pathOrVariable.FindAllStringSubmatch(argument[1], -1) {
				if value, found := variables[match[1]]; found {
					for _, path := range ctyvalue.Strings(value) {
						files = append(files, path)
					}
				} else {
					files = append(files, match[2])
				}
			}
		}
	}
	for i, file := range files {
		if rest, inHome := strings.CutPrefix(file, "~/"); inHome {
			files[i] = filepath.Join(cliargs.Getenv(env, "HOME"), rest)
		} else if !filepath.IsAbs(file) {
			files[i] = filepath.Join(root, file)
		}
	}
	return files
}

// readRegular leaves a pipe alone, since what we read from it the provider could not.
func readRegular(path string) []byte {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	text, _ := os.ReadFile(path)
	return text
}

// addStandIn ignores errors: without a stand-in the real program is found.
func (c *Cache) addStandIn(name string) {
	script := fmt.Sprintf("#!/bin/sh\nexec %s %s %s %s \"$@\"\n",
		quote(c.self), standInArgument, quote(c.dir), quote(name))
	// A file cannot be run while a child that is being started has it open for writing.
	syscall.ForkLock.Lock()
	defer syscall.ForkLock.Unlock()
	path := filepath.Join(binDir(c.dir), name)
	if _, err := os.Stat(path); err != nil && os.MkdirAll(binDir(c.dir), 0o700) == nil {
		draft := filepath.Join(c.dir, "draft")
		if os.WriteFile(draft, []byte(script), 0o700) == nil {
			_ = os.Rename(draft, path)
		}
	}
}

func quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
