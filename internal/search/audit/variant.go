package audit

import (
	"cmp"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/importid"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// Variant is one configuration of a resource, with all that it refers to.
type Variant struct {
	seed seed
	// earlier, if set, is applied first, so that the resource is updated.
	earlier seed
	// alone asks for a run of its own.
	alone bool
	// harmless is set once copies of its seed have been seen not to upset each other.
	harmless bool
	// fallback, if set, is the seed with more of its example, to try if it is refused.
	fallback seed
	// ImportForm is the form of ID that has imported its type, unless a rule gives the ID.
	// It is empty while none has. OtherForms are tried if that ID is refused.
	ImportForm importid.Form
	OtherForms []importid.Form
	// Outcome is filled in by the run.
	Outcome Outcome

	// key names it in the journal, and misses counts the runs that gave it no answer.
	key    string
	misses int
}

// Outcome is what a run made of a variant. It holds no secret.
type Outcome struct {
	// Suffix is what the names of its objects ended in.
	Suffix   string    `json:"suffix,omitempty"`
	Refusals []Refusal `json:"refusals,omitempty"`
	// Created is set once the resource exists as it is configured, and Imported once
	// its import has been judged.
	Created    bool `json:"created,omitempty"`
	Imported   bool `json:"imported,omitempty"`
	NoImporter bool `json:"no_importer,omitempty"`
	// Replaced is set when the update from the earlier configuration replaced the resource.
	Replaced bool `json:"replaced,omitempty"`
	// Unverified says why a resource that was created has no verdict.
	Unverified string `json:"unverified,omitempty"`
	// Findings are the errors of the resource.
	Findings []result.Finding `json:"findings,omitempty"`
	ImportID string           `json:"import_id,omitempty"`
	// ImportForm is set when a scenario needs an import block to repeat the import.
	ImportForm importid.Form `json:"import_form,omitempty"`
	// ImportedBy says how ImportID is made of the resource's attributes.
	ImportedBy importid.Form `json:"imported_by,omitempty"`
	// Differs has the paths at which the imported state is not the applied one, though the plan is empty.
	Differs []string `json:"differs,omitempty"`
	// Object is equal for variants that made the same object.
	Object string `json:"object,omitempty"`
	// Values has the top-level attributes that are plain values, as text.
	Values map[string]string `json:"values,omitempty"`
	// Undeleted says why the resource could not be destroyed.
	Undeleted string `json:"undeleted,omitempty"`
	// Failure says what became of a run that did not answer.
	Failure string `json:"failure,omitempty"`
}

// Refusal is an error of the provider or of its API, which is no finding.
type Refusal struct {
	// Block is an address in the seed, and Path the argument on the error's line, if any.
	Block string `json:"block"`
	Path  string `json:"path,omitempty"`
	Text  string `json:"text"`
}

// answered is false when another variant, or the run as a whole, may be to blame.
func (o Outcome) answered() bool {
	return o.Imported || o.NoImporter || o.Unverified != "" || len(o.Refusals)+len(o.Findings) > 0
}

// refusal gives, whole and in one line, what kept a variant from a verdict.
func (o Outcome) refusal() string {
	text := cmp.Or(o.Unverified, o.Failure, "its run gave no verdict")
	if len(o.Refusals) > 0 {
		text = o.Refusals[0].Text
	}
	return strings.Join(strings.Fields(text), " ")
}

// why is the refusal, shortened.
func (o Outcome) why() string {
	const most = 400
	words := []rune(o.refusal())
	if len(words) > most {
		// An API's own words come last.
		return string(words[:most/3]) + " … " + string(words[len(words)-most*2/3:])
	}
	return string(words)
}

// Copy is a variant with names of its own, so that it can share a run.
type Copy struct {
	*Variant
	// Tag follows the names of its blocks, and Suffix those of its objects.
	Tag, Suffix string
}

// Address is that of the resource that the variant is about.
func (c Copy) Address() string { return c.seed[0].address() + c.Tag }

// Updates reports whether there is an earlier text to apply first.
func (c Copy) Updates() bool { return c.earlier != nil }

func (c Copy) version(earlier bool) seed {
	if earlier {
		return c.earlier
	}
	return c.seed
}

// Text is the variant's configuration, or the earlier one.
func (c Copy) Text(earlier bool) []byte {
	return hclwrite.Format([]byte(strings.NewReplacer(addressMark, c.Tag, nameMark, c.Suffix).Replace(c.version(earlier).text())))
}

// Owns reports whether an address is that of one of the copy's blocks.
func (c Copy) Owns(addr string) bool {
	untagged, tagged := strings.CutSuffix(addr, c.Tag)
	return tagged && (c.seed.find(untagged) != nil || c.earlier.find(untagged) != nil)
}

// Refuse records an error at a line of Text, or else in the block at an address.
func (c Copy) Refuse(earlier bool, line int, addr, text string) {
	at := place{block: strings.TrimSuffix(addr, c.Tag)}
	if lines := c.version(earlier).print().lines; line > 0 && line <= len(lines) {
		at = lines[line-1]
	}
	c.Outcome.Refusals = append(c.Outcome.Refusals, Refusal{Block: at.block, Path: at.path, Text: text})
}

// Alone reports whether the variant has a run to itself, under the address that is reported.
func (v *Variant) Alone() bool { return v.alone }

// SharesServices reports whether the variant's run may use services that other runs use
// too, as scenarios do. Any other run may change settings of a whole server.
func (v *Variant) SharesServices() bool { return v.alone && v.harmless }
