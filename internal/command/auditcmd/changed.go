package auditcmd

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/base/files"
	"github.com/tfroundtrip/tfroundtrip/internal/base/subpath"
	"github.com/tfroundtrip/tfroundtrip/internal/search/checkout"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/roots"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// changedTypes leaves a type out only if each changed file is shown to belong to other types, or to be
// no part of the provider.
func (au *auditor) changedTypes(ctx context.Context, all []string) ([]string, error) {
	dir, ref := files.Resolved(cmp.Or(au.What.Examples, ".")), au.What.ChangedSince
	changed, err := roots.ChangedFiles(ctx, dir, ref)
	if err != nil {
		return nil, err
	}
	if au.source == nil {
		au.source = checkout.NewIndex()
		if err := checkout.Walk(dir, au.source.Read); err != nil {
			return nil, err
		}
	}
	// What the branch took out of a file may have concerned other types than what is left.
	earlier := checkout.NewIndex()
	if texts, err := roots.EarlierTexts(ctx, dir, ref, "*.go"); err != nil {
		return nil, err
	} else if len(texts) > 0 {
		if err := checkout.Walk(dir, func(folder *checkout.Folder) { earlier.Read(folder.With(texts)) }); err != nil {
			return nil, err
		}
	}
	owners, earlierOwners := map[string][]string{}, map[string][]string{}
	var unplaced []string
	for _, typ := range all {
		paths := au.source.Files(typ)
		for _, file := range paths {
			owners[filepath.Join(dir, file)] = append(owners[filepath.Join(dir, file)], typ)
		}
		for _, file := range earlier.Files(typ) {
			earlierOwners[filepath.Join(dir, file)] = append(earlierOwners[filepath.Join(dir, file)], typ)
		}
		if paths == nil {
			unplaced = append(unplaced, typ)
		}
		if au.What.Fixtures != "" {
			owners[filepath.Join(files.Resolved(au.What.Fixtures), typ+".hcl")] = []string{typ}
		}
	}
	if len(unplaced) == len(all) {
		au.notes = append(au.notes, fmt.Sprintf("--changed-since keeps all types, because none was found in the Go code of %s. "+
			"Name the provider's checkout with --examples.", tfconfig.Display(dir)))
		return all, nil
	}
	var kept []string
	for _, file := range changed {
		switch {
		case owners[file] != nil:
			// A type whose code was not found may run any file.
			kept = lo.Union(kept, owners[file], earlierOwners[file], lo.Ternary(filepath.Ext(file) == ".go", unplaced, nil))
		case !au.isBuild(file) && mayBeCompiled(dir, file):
			au.notes = append(au.notes, fmt.Sprintf("--changed-since keeps all types, because %s has changed and belongs to no particular type.",
				tfconfig.Display(file)))
			return all, nil
		}
	}
	au.notes = append(au.notes, fmt.Sprintf("The source of %d of the %d types has changed since %s.", len(kept),
		len(all), ref))
	return kept, nil
}

// isBuild reports whether a file is a build of the provider that the command names.
func (au *auditor) isBuild(file string) bool {
	return slices.ContainsFunc(append(lo.Values(au.Providers), au.What.To), func(build string) bool {
		return files.Resolved(build) == file
	})
}

// mayBeCompiled is false for a Go test, and for Markdown that no package embeds.
func mayBeCompiled(top, file string) bool {
	if strings.HasSuffix(file, "_test.go") {
		return false
	} else if !slices.Contains([]string{".md", ".markdown", ".mdx"}, filepath.Ext(file)) {
		return true
	}
	// A package can embed only what is in or below its own folder.
	for dir := filepath.Dir(file); subpath.Within(top, dir); dir = filepath.Dir(dir) {
		entries, _ := os.ReadDir(dir) // The folder may have been deleted too.
		for _, entry := range entries {
			if filepath.Ext(entry.Name()) != ".go" {
				continue
			} else if !entry.Type().IsRegular() {
				return true
			} else if text, err := os.ReadFile(filepath.Join(dir, entry.Name())); err != nil ||
				bytes.Contains(text, []byte("//go:embed")) {
				return true
			}
		}
		if dir == top {
			break
		}
	}
	return false
}
