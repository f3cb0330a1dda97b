package scenario

import (
	"bytes"
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/base/files"
	"github.com/tfroundtrip/tfroundtrip/internal/record/archive"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// recordingTag is a tag of every recording.
const recordingTag = "recording"

// loadRecording reads no scenario.hcl and no suite.hcl, which could run commands.
// It ignores a damaged manifest, which the replay reports.
func loadRecording(dir, named folder) *Scenario {
	origin, _ := archive.ReadOrigin(dir.resolved)
	s := &Scenario{
		Name: nameBelow(named.logical, dir.logical), Dir: dir.resolved, Recording: true, Description: origin.Description,
		Tags: slices.Compact(slices.Sorted(slices.Values(append(origin.Tags, recordingTag)))),
	}
	if suites := new(loader).suites(dir.resolved, named.resolved); len(suites) > 0 {
		s.Name = nameBelow(suites[0], dir.resolved)
	}
	return s
}

// Recorded gives the rules and import IDs of a take, and nothing that could run.
func Recorded(take *archive.Take) (*Scenario, error) {
	s := &Scenario{recordedIDs: map[string]ID{}}
	for _, im := range take.Imports {
		s.recordedIDs[im.Address] = ID{Value: im.ID, Known: !im.Guessed, Given: true, Method: im.Method}
	}
	path := filepath.Join(take.Dir, archive.RulesFile)
	if !files.Exists(path) {
		return s, nil
	}
	file, diags := decodeFile(path)
	if err := tfconfig.Error(diags); err != nil {
		return nil, err
	}
	s.expects, s.ignores = file.expects, file.ignores
	for i := range s.ignores {
		// The rule is never stale: it may be a suite's, or concern a stage that is not replayed.
		s.ignores[i].shared = true
	}
	return s, nil
}

// Rules writes out the expect and ignore blocks.
func (s *Scenario) Rules() []byte {
	file := hclwrite.NewEmptyFile()
	add := func(r rule, blockType string, labels []string, more ...[2]string) {
		file.Body().AppendNewline()
		body := file.Body().AppendNewBlock(blockType, labels).Body()
		for _, argument := range append(more, [2]string{"resource", r.resource}, [2]string{"reason", r.reason}) {
			if argument[1] != "" {
				body.SetAttributeValue(argument[0], cty.StringVal(argument[1]))
			}
		}
		paths := lo.Map(r.paths, func(path string, _ int) cty.Value { return cty.StringVal(path) })
		if len(paths) > 0 {
			body.SetAttributeValue("paths", cty.ListVal(paths))
		}
	}
	for _, r := range s.expects {
		add(r.rule, "expect", []string{string(r.kind)}, [2]string{"stage", string(r.stage)}, [2]string{"provider_versions", r.versions.String()})
	}
	for _, r := range s.ignores {
		add(r.rule, "ignore", nil)
	}
	return bytes.TrimLeft(file.Bytes(), "\n")
}
