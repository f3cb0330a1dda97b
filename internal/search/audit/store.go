package audit

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/gohcl"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/base/files"
	"github.com/tfroundtrip/tfroundtrip/internal/base/secret"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/coverage"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/importid"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/limited"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/result"
)

const (
	storeFormat = 1
	// maxStoredBytes is far more than the fixtures of any one type take.
	maxStoredBytes = 16 << 20
	// valuesName stands in a file for the maintainer's values of an argument, which may be secrets.
	valuesName  = "values"
	storeHeader = "# Written by tfroundtrip audit. Delete this file to have it search for the type's fixtures again.\n" +
		"# Each run puts a text of its own in the place of " + nameMark + ".\n\n"
)

// errOutdated says that a file was written for other arguments, or for other values of the maintainer.
var errOutdated = errors.New("the fixtures are outdated")

// Store is a folder with a file of fixtures for each type. Anyone who can open a pull request can
// change those files, so they are read as examples are.
type Store struct {
	Dir string
	// Rewrite ignores the files that are there.
	Rewrite bool
	// Secrets are never written.
	Secrets *secret.Set
}

type storedFile struct {
	Arguments  string          `hcl:"arguments"`
	ImportID   *hcl.Attribute  `hcl:"import_id,optional"`
	OneAtATime bool            `hcl:"one_at_a_time,optional"`
	Fixtures   []storedFixture `hcl:"fixture,block"`
}

type storedFixture struct {
	Create storedStep  `hcl:"create,block"`
	Update *storedStep `hcl:"update,block"`
	Range  hcl.Range   `hcl:",def_range"`
}

type storedStep struct {
	Body hcl.Body `hcl:",remain"`
}

func (st *Store) path(typ string) string { return filepath.Join(st.Dir, filepath.Base(typ)+".hcl") }

// argumentsDigest changes when a type gains or loses an argument, and so needs other fixtures.
func (l *library) argumentsDigest(typ string) string {
	hash := sha256.New()
	for _, a := range coverage.Arguments(schemaOf(l.schema, "resource", typ)) {
		fmt.Fprintln(hash, a.Path, a.Required)
	}
	return fmt.Sprintf("%.8x", hash.Sum(nil))
}

// load gives nil for a type whose fixtures must be searched for.
func (st *Store) load(l *library, typ string) (*Fixtures, error) {
	if st == nil || st.Rewrite {
		return nil, nil
	}
	path := st.path(typ)
	switch info, err := os.Lstat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular() || info.Size() > maxStoredBytes:
		return nil, fmt.Errorf("%s must be an ordinary file of at most %d MB", path, maxStoredBytes>>20)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	fixtures, err := l.decode(typ, path, data)
	if errors.Is(err, errOutdated) {
		return nil, nil
	}
	return fixtures, err
}

// save also replaces the fixtures with what the file holds, so that all runs try the same.
func (st *Store) save(l *library, fixtures *Fixtures) error {
	if st == nil {
		return nil
	}
	path := st.path(fixtures.Type)
	data, err := st.encode(l, fixtures)
	var kept *Fixtures
	if err == nil {
		kept, err = l.decode(fixtures.Type, path, data)
	}
	if err != nil {
		fixtures.notes = append(fixtures.notes, "Its fixtures were not saved: "+err.Error())
		return nil //nolint:nilerr // The comparison can continue without the file.
	}
	fixtures.all, fixtures.places = kept.all, kept.places
	if err = os.MkdirAll(st.Dir, 0o777); err == nil {
		err = files.Replace(path, data)
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, files.Cause(err))
	}
	return nil
}

func (st *Store) encode(l *library, fixtures *Fixtures) (_ []byte, err error) {
	var text strings.Builder
	fmt.Fprintf(&text, "%sformat = %d\narguments = %q\n", storeHeader, storeFormat, l.argumentsDigest(fixtures.Type))
	if fixtures.idForm != "" {
		fmt.Fprintf(&text, "import_id = %q\n", fixtures.idForm)
	}
	if fixtures.oneAtATime {
		text.WriteString("one_at_a_time = true\n")
	}
	for _, v := range fixtures.all {
		text.WriteString("\nfixture {\n")
		steps := []seed{v.seed}
		if v.earlier != nil {
			steps = []seed{v.earlier, v.seed}
		}
		for i, step := range steps {
			step = step.clone()
			for _, b := range step {
				err = errors.Join(err, st.hideValues(l, b, b.typ, ""))
			}
			fmt.Fprintf(&text, "%s {\n%s}\n", []string{"create", "update"}[i], step.text())
		}
		text.WriteString("}\n")
		if err != nil {
			return nil, err
		}
	}
	return hclwrite.Format([]byte(strings.ReplaceAll(text.String(), addressMark, ""))), nil
}

// hideValues puts references in the place of the maintainer's values. It fails if a secret is left.
func (st *Store) hideValues(l *library, b *block, typ, prefix string) (err error) {
	for name, text := range b.arguments {
		given, _ := l.given.For(typ, prefix+name)
		if i := slices.IndexFunc(given, func(value cty.Value) bool { return literal(value) == text }); i >= 0 {
			b.arguments[name] = fmt.Sprintf("%s[%d]", valuesName, i)
		} else if st.Secrets.ScrubCode(text) != new(secret.Set).ScrubCode(text) {
			// What even an empty set masks only looks like a secret, as a made-up key does.
			return fmt.Errorf("the value of %s.%s%s holds a secret", typ, prefix, name)
		}
	}
	for _, nested := range b.blocks {
		err = errors.Join(err, st.hideValues(l, nested, typ, prefix+nested.typ+"."))
	}
	return err
}

func (l *library) decode(typ, path string, data []byte) (*Fixtures, error) {
	file, diags := limited.ParseConfig(data, path, hcl.InitialPos)
	if diags.HasErrors() {
		return nil, unreadable(diags)
	}
	var version struct {
		Format int      `hcl:"format"`
		Rest   hcl.Body `hcl:",remain"`
	}
	var stored storedFile
	if diags := gohcl.DecodeBody(file.Body, nil, &version); diags.HasErrors() {
		return nil, unreadable(diags)
	} else if version.Format != storeFormat {
		return nil, fmt.Errorf("%s has format %d, and this release of tfroundtrip reads format %d; upgrade it, or delete the file",
			path, version.Format, storeFormat)
	} else if diags := gohcl.DecodeBody(version.Rest, nil, &stored); diags.HasErrors() {
		return nil, unreadable(diags)
	} else if stored.Arguments != l.argumentsDigest(typ) {
		return nil, errOutdated
	}
	fixtures := &Fixtures{Type: typ, oneAtATime: stored.OneAtATime, places: map[*Variant]*result.Location{}}
	if id := stored.ImportID; id != nil {
		// The template is not evaluated: a form puts only attributes in it.
		form, err := strconv.Unquote(string(id.Expr.Range().SliceBytes(data)))
		if err != nil {
			return nil, fmt.Errorf(`%s: import_id must be a text such as "${self.name}"`, tfconfig.Position(id.Range))
		}
		fixtures.idForm = importid.Form(form)
	}
	for _, f := range stored.Fixtures {
		v := &Variant{}
		for _, step := range lo.Compact([]*storedStep{&f.Create, f.Update}) {
			next, err := l.decodeStep(typ, step.Body.(*hclsyntax.Body), data)
			if err != nil {
				return nil, err
			}
			v.earlier, v.seed = v.seed, next
		}
		fixtures.all = append(fixtures.all, v)
		fixtures.places[v] = &result.Location{File: tfconfig.Display(path), Line: f.Range.Start.Line}
	}
	if len(fixtures.all) == 0 {
		fixtures.unreached = "an earlier search found no fixture for it; delete " + tfconfig.Display(path) +
			" to search again"
	}
	return fixtures, nil
}

// decodeStep refuses all that the reader of examples would leave out, since a fixture that
// silently lost a part would verify less than it shows.
func (l *library) decodeStep(typ string, body *hclsyntax.Body, data []byte) (seed, error) {
	for _, attribute := range body.Attributes {
		return nil, notAllowed(attribute.NameRange, attribute.Name)
	}
	var blocks seed
	for _, written := range body.Blocks {
		read := readExample(Example{Texts: []string{string(written.Range().SliceBytes(data))}}, l.schema)
		if len(read) != 1 || blocks.find(read[0].address()) != nil {
			return nil, notAllowed(written.TypeRange,
				strings.Join(append([]string{written.Type}, written.Labels...), " "))
		}
		if err := l.restore(read[0], written.Body, read[0].typ, ""); err != nil {
			return nil, err
		}
		l.complete(read[0], read[0].typ, "", l.schemaOf(read[0]))
		blocks = append(blocks, read[0])
	}
	subject := blocks.find(typ + "." + subjectName)
	if subject == nil {
		return nil, fmt.Errorf("%s: this step has no resource %s.%s", tfconfig.Position(body.SrcRange), typ,
			subjectName)
	}
	return append(seed{subject}, lo.Without(blocks, subject)...), nil
}

// restore gives a block the maintainer's values back, and checks that it has all that was written.
func (l *library) restore(b *block, written *hclsyntax.Body, typ, prefix string) error {
	for name, attribute := range written.Attributes {
		given, _ := l.given.For(typ, prefix+name)
		if traversal, diags := hcl.AbsTraversalForExpr(attribute.Expr); !diags.HasErrors() &&
			traversal.RootName() == valuesName {
			value, diags := traversal.TraverseAbs(&hcl.EvalContext{Variables: map[string]cty.Value{valuesName: cty.TupleVal(given)}})
			if diags.HasErrors() || len(traversal) != 2 {
				return errOutdated
			}
			b.arguments[name] = literal(value)
		} else if b.arguments[name] == "" {
			return notAllowed(attribute.NameRange, name)
		}
	}
	unmatched := slices.Clone(b.blocks)
	for _, nested := range written.Blocks {
		i := slices.IndexFunc(unmatched, func(read *block) bool { return read.typ == nested.Type })
		if i < 0 || len(nested.Labels) > 0 {
			return notAllowed(nested.TypeRange, nested.Type)
		} else if err := l.restore(unmatched[i], nested.Body, typ, prefix+nested.Type+"."); err != nil {
			return err
		}
		unmatched = slices.Delete(unmatched, i, i+1)
	}
	return nil
}

func notAllowed(at hcl.Range, what string) error {
	return fmt.Errorf("%s: %q is not allowed here. A fixture may hold only the old release's own resources and data sources, "+
		"with the arguments of their schemas, and may read no file. Correct or delete the file", tfconfig.Position(at), what)
}

// unreadable has only the first error, since one such as a wrong encoding repeats on every line.
func unreadable(diags hcl.Diagnostics) error {
	return fmt.Errorf("%w\nCorrect the file, or delete it to have the type's fixtures searched for again",
		tfconfig.Error(diags[:1]))
}
