package report

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tfroundtrip/tfroundtrip/internal/base/files"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// The limits on a stored report; docs/reports.md states them.
const (
	maxReportMiB = 128
	maxNesting   = 200
)

var errTooLarge = fmt.Errorf("it is larger than %d MiB, the limit for a report", maxReportMiB)

// Read loads a JSON report, with the verdicts as they were stored. Fields that
// this release does not know are dropped. Unknown values are kept, except that a
// scenario of unknown status counts as errored, so that it cannot pass.
func Read(path string) (*result.Report, error) {
	data, err := load(path)
	var r *result.Report
	if err == nil {
		r, err = decode(data)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the report %s: %w", path, files.Cause(err))
	}
	return r, nil
}

func load(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	const limit = maxReportMiB << 20
	if info, err := f.Stat(); err == nil && info.Size() > limit {
		return nil, errTooLarge
	}
	// A pipe has no size, so the read is limited too.
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(f, unicode.BOMOverride(transform.Nop)), limit+1))
	if len(data) > limit {
		return nil, errTooLarge
	}
	return data, err
}

func decode(data []byte) (*result.Report, error) {
	switch text := bytes.TrimSpace(data); {
	case len(text) == 0:
		return nil, errors.New("the file is empty")
	case text[0] != '{':
		return nil, errors.New("it is not a JSON report; write one with --output json=FILE")
	case nestedTooDeep(text):
		return nil, fmt.Errorf("it is nested more than %d levels deep, the limit for a report", maxNesting)
	}
	// The version is read first: a newer format may give any field another shape.
	var head struct {
		FormatVersion    string          `json:"format_version"`
		Scenarios        json.RawMessage `json:"scenarios"`
		TerraformVersion json.RawMessage `json:"terraform_version"`
	}
	if err := json.Unmarshal(data, &head); err != nil {
		return nil, explainJSON(data, err)
	}
	if head.TerraformVersion != nil && head.Scenarios == nil {
		return nil, errors.New("it is a Terraform plan or state, not a tfroundtrip report")
	}
	if err := checkVersion(head.FormatVersion); err != nil {
		return nil, err
	}
	var r result.Report
	if err := json.Unmarshal(data, &r); err != nil {
		return nil, explainJSON(data, err)
	}
	if err := complete(&r); err != nil {
		return nil, err
	}
	return &r, nil
}

func checkVersion(version string) error {
	if version == "" {
		return errors.New(`it is not a tfroundtrip report: it has no "format_version"`)
	}
	theirs, ours := majorOf(version), majorOf(result.FormatVersion)
	switch {
	case theirs > ours:
		return fmt.Errorf("its format is %q, and this release reads format %d; upgrade tfroundtrip", version, ours)
	case theirs < 1:
		return fmt.Errorf("it is not a tfroundtrip report: no release wrote format %q", version)
	}
	return nil
}

// majorOf returns 0 for what is not a version.
func majorOf(version string) int {
	major, _, _ := strings.Cut(version, ".")
	n, _ := strconv.Atoi(major)
	return n
}

// complete checks what every report has, and fills in what may be left out.
func complete(r *result.Report) error {
	if r.Scenarios == nil {
		return errors.New(`it is not a tfroundtrip report: it has no "scenarios"`)
	}
	if s := r.Shard; s != nil && (s.Index < 1 || s.Index > s.Count) {
		return fmt.Errorf("it claims to be shard %d/%d, which cannot exist", s.Index, s.Count)
	}
	known := []result.Status{result.Passed, result.Failed, result.Errored, result.Skipped}
	for i := range r.Scenarios {
		s := &r.Scenarios[i]
		if s.Status == "" {
			return fmt.Errorf(`scenario %d (%q) has no "status"`, i+1, s.Name)
		}
		if !slices.Contains(known, s.Status) {
			s.Reason = strings.TrimSuffix(fmt.Sprintf("this release does not know the status %q: %s", s.Status, s.Reason), ": ")
			s.Status = result.Errored
		}
		if s.Providers == nil {
			s.Providers = map[string]string{}
		}
		s.Resources = append([]result.Resource{}, s.Resources...)
		s.Findings = append([]result.Finding{}, s.Findings...)
	}
	return nil
}

func nestedTooDeep(data []byte) bool {
	depth, inString := 0, false
	for i := 0; i < len(data) && depth <= maxNesting; i++ {
		switch c := data[i]; {
		case c == '"':
			inString = !inString
		case inString && c == '\\':
			i++
		case inString:
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth--
		}
	}
	return depth > maxNesting
}

func explainJSON(data []byte, err error) error {
	lineAt := func(offset int64) int { return 1 + bytes.Count(data[:offset], []byte("\n")) }
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("it is damaged or not JSON: line %d: %w", lineAt(syntax.Offset), err)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("line %d: %q cannot be a JSON %s", lineAt(mismatch.Offset), mismatch.Field, mismatch.Value)
	}
	return err
}
