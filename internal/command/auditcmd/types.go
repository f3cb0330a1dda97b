package auditcmd

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/suite/shard"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// selectTypes chooses the types, and gives the shard's record if there is one.
func (au *auditor) selectTypes(ctx context.Context) (part *result.Shard, err error) {
	all := au.knownTypes()
	chosen := all
	if len(au.What.Types) > 0 {
		if chosen, err = matching(all, "--type", au.What.Types); err != nil {
			return nil, err
		}
	}
	excluded, err := matching(all, "--exclude-type", au.What.ExcludeTypes)
	if err != nil {
		return nil, err
	} else if chosen = lo.Without(chosen, excluded...); len(chosen) == 0 {
		return nil, errors.New("--exclude-type leaves no type to audit")
	}
	if au.What.ChangedSince != "" {
		changed, err := au.changedTypes(ctx, all)
		if err != nil {
			return nil, err
		}
		chosen = lo.Filter(chosen, func(name string, _ int) bool { return slices.Contains(changed, name) })
	}
	if au.What.Shard != "" {
		index, count, err := shard.Parse(au.What.Shard)
		if err != nil {
			return nil, err
		}
		chosen, part = shard.Select(chosen, index, count, nil)
	}
	au.search.Types, au.absent = lo.FilterReject(chosen, func(name string, _ int) bool {
		return au.search.Schema.ResourceSchemas[name] != nil
	})
	return part, nil
}

// knownTypes lists the types of the audited release and of what it is compared with.
func (au *auditor) knownTypes() []string {
	all := slices.Collect(maps.Keys(au.search.Schema.ResourceSchemas))
	if au.newRelease != nil {
		all = slices.AppendSeq(all, maps.Keys(au.newRelease.schema.ResourceSchemas))
	} else if au.What.Baseline != nil {
		for _, row := range au.What.Baseline.Coverage {
			// The row of a type that had been removed by then has no arguments and no import.
			if row.Provider == tfconfig.Name(au.required.Source) && (row.Importable != nil || len(row.Arguments) > 0) {
				all = append(all, row.Type)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(all)))
}

// matching gives the types that match any of a flag's patterns, each of which must match one.
func matching(all []string, flag string, patterns []string) (types []string, err error) {
	for _, pattern := range patterns {
		found := lo.Filter(all, func(name string, _ int) bool {
			matched, _ := path.Match(pattern, name) // A bad pattern matches nothing.
			return matched
		})
		if len(found) == 0 {
			return nil, fmt.Errorf("%s %q matches none of the %d resource types, such as %s", flag, pattern, len(all),
				all[0])
		}
		types = append(types, found...)
	}
	return slices.Compact(slices.Sorted(slices.Values(types))), nil
}
