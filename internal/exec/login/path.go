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

	"github.com/tfroundtrip/tfroundtrip/internal/tf/cliargs"
)

// rootVariable names the root module. A login program's reply may depend on its working
// folder, and each session has a new copy of that.
const rootVariable = "TFROUNDTRIP_LOGIN"

// pluginCommand finds an exec plugin that is named without a path, in YAML, JSON or HCL.
// A wrong match is harmless, as its stand-in only starts the real program.
var pluginCommand = regexp.MustCompile(`(?m)\bcommand"?\s*[:=]\s*["']?(\w[\w.-]*)(?:["',}\s]|$)`)

// Env gives env with the stand-ins on its PATH. root is the user's root module, and
// providerFiles are the files with its provider blocks.
func (c *Cache) Env(env []string, root string, providerFiles []string) []string {
	path := cliargs.Getenv(env, "PATH")
	if c == nil || path == "" {
		return env
	}
	names := []string{"sh"}
	for _, file := range slices.Concat(providerFiles, kubeconfigs(env, root)) {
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

func kubeconfigs(env []string, root string) []string {
	files := []string{filepath.Join(cliargs.Getenv(env, "HOME"), ".kube", "config")}
	for _, name := range []string{"KUBECONFIG", "KUBE_CONFIG_PATH", "KUBE_CONFIG_PATHS"} {
		for _, file := range filepath.SplitList(cliargs.Getenv(env, name)) {
			if !filepath.IsAbs(file) {
				file = filepath.Join(root, file)
			}
			files = append(files, file)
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
