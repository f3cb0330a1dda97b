package provider

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
)

// cloud is a folder with a JSON file for each object.
type cloud struct {
	dir      string
	region   string
	logCalls bool
}

func (c *cloud) path(id string) string {
	return filepath.Join(c.dir, url.PathEscape(id)+".json")
}

// load fills object. One that lives in another region is not found.
func (c *cloud) load(id string, object any) (found bool, err error) {
	data, err := os.ReadFile(c.path(id))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	var header struct{ Region string }
	if err := json.Unmarshal(data, &header); err != nil || header.Region != c.region {
		return false, err
	}
	return true, json.Unmarshal(data, object)
}

func (c *cloud) create(id string, object any) error {
	if _, err := os.Stat(c.path(id)); err == nil {
		return fmt.Errorf("%s already exists", id)
	}
	return c.save(id, object)
}

func (c *cloud) save(id string, object any) error {
	data, err := json.MarshalIndent(object, "", "  ")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(c.dir, 0o700); err != nil {
		return err
	}
	// A test that watches the store must never see half an object.
	partial := c.path(id) + ".partial"
	if err := os.WriteFile(partial, append(data, '\n'), 0o600); err != nil {
		return err
	}
	return os.Rename(partial, c.path(id))
}

func (c *cloud) remove(id string) error {
	if err := os.Remove(c.path(id)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// otherThan returns the ID of the first thing that is not id.
func (c *cloud) otherThan(id string) (string, error) {
	entries, err := os.ReadDir(c.dir)
	if err != nil {
		return "", err
	}
	for _, entry := range entries {
		name, isObject := strings.CutSuffix(entry.Name(), ".json")
		if isObject && strings.HasPrefix(name, thingPrefix) && name != url.PathEscape(id) {
			return url.PathUnescape(name)
		}
	}
	return "", errors.New("the store holds no other thing to return")
}

// log panics when it cannot write, so that no test trusts a log with gaps.
func (c *cloud) log(call, id string) {
	if !c.logCalls {
		return
	}
	if err := os.MkdirAll(c.dir, 0o700); err != nil {
		panic(err)
	}
	file, err := os.OpenFile(filepath.Join(c.dir, "calls.log"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		panic(err)
	}
	defer file.Close()
	if _, err := fmt.Fprintln(file, os.Getpid(), c.region, call, id); err != nil {
		panic(err)
	}
}

// failed adds err, if there is one, and reports whether diags hold any error.
func failed(diags *diag.Diagnostics, err error) bool {
	if err != nil {
		diags.AddError("The cloud refused", err.Error())
	}
	return diags.HasError()
}
