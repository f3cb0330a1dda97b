package backend

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/install"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/session"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/limited"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// StoredVariables is what a remote workspace adds to the variables of a plan.
type StoredVariables struct {
	// Inputs are the given ones, with the stored values added.
	Inputs tfconfig.Inputs
	// Unread is an error if a stored value may apply, and could not be read.
	Unread error
}

// storedVariable is a variable of a workspace or of one of its variable sets, as the API gives it.
type storedVariable struct {
	Key, Value, Category string
	HCL, Sensitive       bool
}

// remoteSettings are those of a cloud block or the remote backend, as init has stored them.
type remoteSettings struct {
	Hostname, Organization, Token string
	Workspaces                    struct{ Name, Prefix string }
}

// ReadVariables reads the variables that a run in the root module's remote workspace would get.
// It does nothing for another backend.
func ReadVariables(
	ctx context.Context, cache *install.Cache, s *session.Session, given tfconfig.Inputs,
) StoredVariables {
	module := s.Config.Root
	isRemote := module.Backend != nil && (module.Backend.Type == "cloud" || module.Backend.Type == "remote")
	if !isRemote || len(module.Variables) == 0 {
		return StoredVariables{Inputs: given}
	}
	stored, err := fetchVariables(ctx, cache, s)
	if errors.Is(err, fs.ErrNotExist) {
		err = errors.New("the server does not list them, or not for this login")
	}
	return addStored(module, given, stored, err)
}

// addStored follows a remote run, in which the workspace's values win over those in the
// module's .tfvars files, and lose to those of the command line and TF_VAR_NAME.
func addStored(
	module *tfconfig.Module, given tfconfig.Inputs, stored []storedVariable, fetchErr error,
) StoredVariables {
	// With no folder, a module has no .tfvars files of its own. SetVariables reports any error.
	explicit, _ := (&tfconfig.Module{Variables: module.Variables}).Values(given)
	values, unread := map[string]cty.Value{}, map[string]bool{}
	isOpen := func(name string) bool {
		_, isExplicit := explicit[name]
		return module.Variables[name] != nil && !isExplicit
	}
	for name := range module.Variables {
		if fetchErr != nil && isOpen(name) {
			unread[name] = true
		}
	}
	for _, v := range stored {
		name, hasPrefix := v.Key, true
		if v.Category == "env" {
			name, hasPrefix = strings.CutPrefix(v.Key, "TF_VAR_")
		}
		if !hasPrefix || !isOpen(name) {
			continue
		}
		value, readable := v.value()
		earlier, repeated := values[name]
		switch {
		// Which of two variable sets wins is not in the reply.
		case !readable || repeated && !earlier.RawEquals(value):
			unread[name] = true
		case v.Category == "env":
			given.Env = append(slices.Clip(given.Env), v.Key+"="+v.Value)
		default:
			values[name] = value
		}
	}
	maps.Copy(values, given.Values)
	given.Values = values
	if len(unread) == 0 {
		return StoredVariables{Inputs: given}
	}
	names := strings.Join(slices.Sorted(maps.Keys(unread)), ", ")
	problem := fmt.Errorf("the remote workspace sets %s, and the value is sensitive or is set more than once", names)
	if fetchErr != nil {
		problem = fmt.Errorf("the remote workspace may set %s, and its variables could not be read: %w", names, fetchErr)
	}
	return StoredVariables{Inputs: given, Unread: fmt.Errorf(
		"%w. Give each with --var, --var-file or TF_VAR_NAME, or use `check --plan` on the run's JSON plan", problem)}
}

func (v storedVariable) value() (_ cty.Value, readable bool) {
	if !v.HCL || v.Sensitive {
		return cty.StringVal(v.Value), !v.Sensitive
	}
	expr, diags := limited.ParseExpression([]byte(v.Value+"\n"), v.Key, hcl.InitialPos)
	if diags.HasErrors() {
		return cty.NilVal, false
	}
	value, diags := limited.Value(expr, nil)
	return value, !diags.HasErrors()
}

// fetchVariables gives none for a workspace whose plans run on the user's machine.
func fetchVariables(ctx context.Context, cache *install.Cache, s *session.Session) ([]storedVariable, error) {
	var file struct {
		Backend struct{ Config remoteSettings }
	}
	data, err := os.ReadFile(filepath.Join(s.DataDir(), tfconfig.BackendFile))
	if err != nil || json.Unmarshal(data, &file) != nil {
		return nil, fmt.Errorf("the folder is not initialised; run `%s init` there first", s.Engine.Kind)
	}
	settings := file.Backend.Config
	selected, err := selectedWorkspace(s)
	if err != nil {
		return nil, err
	}
	name := cmp.Or(settings.Workspaces.Name, settings.Workspaces.Prefix+selected)
	organization := cmp.Or(settings.Organization, s.Getenv("TF_CLOUD_ORGANIZATION"))
	hostname := cmp.Or(settings.Hostname, s.Getenv("TF_CLOUD_HOSTNAME"), "app.terraform.io")
	api, err := cache.Service(ctx, s.Engine.Kind, hostname, "tfe.v2", settings.Token)
	if err != nil {
		return nil, err
	}
	var workspace struct {
		Data struct {
			ID         string
			Attributes struct {
				Mode string `json:"execution-mode"`
			}
		}
	}
	err = api.Get(ctx, "organizations/"+organization+"/workspaces/"+name, nil, &workspace)
	if err != nil || workspace.Data.Attributes.Mode == "local" {
		return nil, err
	}
	var all []storedVariable
	for page := 1; ; page++ {
		var list struct {
			Data []struct{ Attributes storedVariable }
			Meta struct {
				Pagination struct {
					Pages int `json:"total-pages"`
				}
			}
		}
		query := url.Values{"page[number]": {strconv.Itoa(page)}}
		if err := api.Get(ctx, "workspaces/"+workspace.Data.ID+"/all-vars", query, &list); err != nil {
			return nil, err
		}
		for _, v := range list.Data {
			all = append(all, v.Attributes)
		}
		if page >= list.Meta.Pagination.Pages || len(list.Data) == 0 {
			return all, nil
		}
	}
}
