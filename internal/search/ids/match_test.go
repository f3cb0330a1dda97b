package ids

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfroundtrip/tfroundtrip/internal/search/cloud"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// outcome is the ID that was found, or else the outcome and the candidates.
func outcome(row result.Discovery) string {
	if row.Outcome == result.Found {
		return row.ID
	}
	words := []string{string(row.Outcome)}
	for _, c := range row.Candidates {
		words = append(words, c.ID)
	}
	return strings.Join(words, " ")
}

func TestListedObjects(t *testing.T) {
	const net, other = "10.1.0.0/16", "10.2.0.0/16"
	for name, test := range map[string]struct {
		config  values
		objects []values
		want    string
	}{
		"nothing exists":               {values{"cidr": net}, nil, "absent"},
		"one agrees":                   {values{"cidr": net}, []values{{"id": "x", "cidr": other}, {"id": "y", "cidr": net}}, "y"},
		"two agree":                    {values{"cidr": net}, []values{{"id": "x", "cidr": net}, {"id": "y", "cidr": net}}, "ambiguous x y"},
		"two agree and one drifts":     {values{"name": "a"}, []values{{"id": "x", "name": "a", "public": "true"}, {"id": "y", "name": "a"}}, "ambiguous y x"},
		"it would be replaced":         {values{"cidr": net}, []values{{"id": "x", "cidr": other}}, "absent"},
		"it would be renamed":          {values{"name": "a"}, []values{{"id": "x", "name": "ab"}}, "absent"},
		"a named one drifts":           {values{"name": "a", "port": "1"}, []values{{"id": "x", "name": "a", "port": "2"}}, "x"},
		"a flag drifts":                {values{"cidr": net}, []values{{"id": "x", "cidr": net, "public": "true"}}, "x"},
		"its name has another parent":  {values{"name": "a", "network_id": "n1"}, []values{{"id": "x", "name": "a", "network_id": "n2"}}, "absent"},
		"its name would be replaced":   {values{"name": "a", "cidr": net}, []values{{"id": "x", "name": "a", "cidr": other}}, "ambiguous x"},
		"the import loses an argument": {values{"name": "a", "key": "k"}, []values{{"id": "x", "name": "a"}}, "x"},
		"no name and a lost argument":  {values{"cidr": net, "key": "k"}, []values{{"id": "x", "cidr": net}}, "ambiguous x"},
		"attached elsewhere":           {values{"peer_id": "p1", "#Name": "a"}, []values{{"id": "x", "peer_id": "p2", "#Name": "a"}}, "ambiguous x"},
		"attached to nothing":          {values{"peer_id": "p1"}, []values{{"id": "x"}}, "absent"},
		"a sibling with another port":  {values{"network_id": "n1", "port": "22"}, []values{{"id": "x", "network_id": "n1", "port": "80"}}, "ambiguous x"},
		"among siblings": {
			values{"network_id": "n1", "port": "22"},
			[]values{{"id": "x", "network_id": "n1", "port": "80"}, {"id": "y", "network_id": "n1", "port": "22"}}, "y",
		},
		"an untagged sibling":       {values{"network_id": "n1", "#Name": "a"}, []values{{"id": "x", "network_id": "n1"}}, "absent"},
		"a sibling with a Name tag": {values{"network_id": "n1"}, []values{{"id": "x", "network_id": "n1", "#Name": "a"}}, "ambiguous x"},
		"only the Name tag differs": {values{"cidr": net, "#Name": "a"}, []values{{"id": "x", "cidr": net, "#Name": "b"}}, "ambiguous x"},
		"somebody added a tag":      {values{"cidr": net, "#Name": "a"}, []values{{"id": "x", "cidr": net, "#Name": "a", "#Owner": "o"}}, "x"},
		"another environment": {
			values{"cidr": net, "#Name": "a", "#Env": "prod"}, []values{{"id": "x", "cidr": net, "#Name": "a", "#Env": "test"}}, "ambiguous x",
		},
		"another environment in one network": {
			values{"network_id": "n1", "#Name": "a", "#Env": "prod"}, []values{{"id": "x", "network_id": "n1", "#Name": "a", "#Env": "test"}}, "ambiguous x",
		},
		"a parent's bare child":          {values{"network_id": "n1"}, []values{{"id": "x", "network_id": "n1"}}, "ambiguous x"},
		"attached to the same":           {values{"peer_id": "p1"}, []values{{"id": "x", "peer_id": "p1"}}, "x"},
		"a sibling with somebody's tag":  {values{"peer_id": "n1"}, []values{{"id": "x", "peer_id": "n1", "#Owner": "o"}}, "ambiguous x"},
		"a sibling with another flag":    {values{"peer_id": "n1"}, []values{{"id": "x", "peer_id": "n1", "public": "true"}}, "ambiguous x"},
		"its Name tag would be replaced": {values{"cidr": net, "#Name": "a"}, []values{{"id": "x", "cidr": other, "#Name": "a"}}, "ambiguous x"},
		"it drifts beside another environment": {
			values{"cidr": net, "#Name": "a"}, []values{{"id": "x", "cidr": other, "#Name": "a"}, {"id": "y", "cidr": net, "#Name": "a", "public": "true"}}, "y",
		},
		"it drifts beside a sibling that may have": {
			values{"cidr": net, "port": "1"}, []values{{"id": "x", "cidr": net, "port": "2"}, {"id": "y", "cidr": net, "port": "1", "public": "true"}}, "ambiguous y x",
		},
		"a made-up name":                 {values{"peer_id": "n1"}, []values{{"id": "x", "peer_id": "n1", "bucket": "theirs"}}, "ambiguous x"},
		"a made-up name with its prefix": {values{"bucket_prefix": "app"}, []values{{"id": "x", "bucket": "app123", "bucket_prefix": "app"}}, "x"},
		"a made-up name and a Name tag":  {values{"#Name": "a"}, []values{{"id": "x", "bucket": "b123", "#Name": "a"}}, "x"},
		"its name in other zones":        {values{"name": "a", "zone_ids": "z1 z2"}, []values{{"id": "x", "name": "a", "zone_ids": "z3"}}, "ambiguous x"},
		"its name in one more zone":      {values{"name": "a", "zone_ids": "z1"}, []values{{"id": "x", "name": "a", "zone_ids": "z1 z2"}}, "x"},
		"a tag drifts on a unique name":  {values{"name": "a", "#Env": "prod"}, []values{{"id": "arn:a", "name": "a", "#Env": "test"}}, "arn:a"},
		"nothing identifies it":          {values{"kind": "vpc", "port": "1"}, []values{{"id": "x", "kind": "vpc", "port": "1"}}, "ambiguous x"},
		"its parent is unknown":          {values{"name": "a", "network_id": "?"}, []values{{"id": "x", "name": "a", "network_id": "n1"}}, "not-searchable"},
		"unknown, but ruled out":         {values{"name": "a", "network_id": "?"}, []values{{"id": "x", "name": "b", "network_id": "n1"}}, "absent"},
	} {
		t.Run(name, func(t *testing.T) {
			if row := newWorld(t, listable, test.objects...).find(test.config)[0]; outcome(row) != test.want {
				t.Errorf("got %q (%s), want %q", outcome(row), row.Reason, test.want)
			}
		})
	}
}

func TestLookups(t *testing.T) {
	for name, test := range map[string]struct {
		typeName string
		config   values
		object   values
		want     string
	}{
		"an identity gives the ID":    {named, values{"name": "a"}, values{"id": "x", "name": "a"}, "x"},
		"an identity proves absence":  {named, values{"name": "a"}, values{"id": "x", "name": "b"}, "absent"},
		"any update is a drift":       {named, values{"name": "a", "peer_id": "p1", "#Env": "prod"}, values{"id": "x", "name": "a", "peer_id": "p2", "#Env": "test"}, "x"},
		"a replacement is no match":   {named, values{"name": "a", "cidr": "1"}, values{"id": "x", "name": "a", "cidr": "2"}, "ambiguous x"},
		"an unknown name":             {named, values{"name": "?"}, values{"id": "x", "name": "a"}, "not-searchable"},
		"a guess that hits":           {plain, values{"name": "a"}, values{"id": "a", "name": "a"}, "a"},
		"a guess proves no absence":   {plain, values{"name": "a"}, values{"id": "x", "name": "a"}, "not-searchable"},
		"a path is tried":             {plain, values{"engine": "kv", "path": "a-kv", "port": "1"}, values{"id": "a-kv", "engine": "kv", "path": "a-kv"}, "a-kv"},
		"a kind is another's path":    {plain, values{"engine": "kv-2", "path": "a"}, values{"id": "kv-2", "engine": "kv-2", "path": "kv-2"}, "not-searchable"},
		"a word hits, and it differs": {plain, values{"engine": "kv", "port": "1"}, values{"id": "kv", "engine": "kv", "port": "2"}, "ambiguous kv"},
		"a guess leaves out a scope":  {plain, values{"name": "a", "key": "team"}, values{"id": "a", "name": "a"}, "ambiguous a"},
		"a guess hits another object": {plain, values{"name": "a"}, values{"id": "a", "name": "b"}, "not-searchable"},
	} {
		t.Run(name, func(t *testing.T) {
			if row := newWorld(t, test.typeName, test.object).find(test.config)[0]; outcome(row) != test.want {
				t.Errorf("got %q (%s), want %q", outcome(row), row.Reason, test.want)
			}
		})
	}
}

func TestManagedObjectsAreNeverMatched(t *testing.T) {
	for typeName, want := range map[string]string{listable: "absent", named: "ambiguous x"} {
		w := newWorld(t, typeName, values{"id": "x", "name": "a"})
		w.owners.Add(cloud.KeyOf(typeName, w.provider.objects[0]), "fake.old")
		if row := w.find(values{"name": "a"})[0]; outcome(row) != want {
			t.Errorf("%s: got %q (%s), want %q", typeName, outcome(row), row.Reason, want)
		}
	}
}

func TestAnObjectThatFitsTwoResourcesGoesToNeither(t *testing.T) {
	w := newWorld(t, listable, values{"id": "x", "peer_id": "p1"})
	twin := values{"peer_id": "p1"}
	if w.find(twin, twin); !w.mustRestart {
		t.Fatal("the first match stands")
	}
	w.owners = cloud.Owners{}
	for _, row := range w.find(twin, twin) {
		if outcome(row) != "ambiguous x" {
			t.Errorf("%s: got %q", row.Address, outcome(row))
		}
	}
}

func TestAMatchNarrowsTheOthers(t *testing.T) {
	w := newWorld(t, listable, values{"id": "x", "name": "a", "#Tier": "a"}, values{"id": "y", "name": "a", "#Tier": "b"})
	rows := w.find(values{"name": "a"}, values{"name": "a", "#Tier": "a"})
	if got := outcome(rows[0]) + " " + outcome(rows[1]); got != "y x" {
		t.Errorf("got %q", got)
	}
}

func TestAFailedListingProvesNothing(t *testing.T) {
	w := newWorld(t, listable, values{"id": "x", "name": "a"})
	w.provider.listErr = errors.New("access denied")
	if row := w.find(values{"name": "a"})[0]; row.Outcome != result.NotSearchable || !strings.Contains(row.Reason, "access denied") {
		t.Errorf("got %+v", row)
	}
}

func TestCandidatesShowWhatTellsThemApart(t *testing.T) {
	w := newWorld(t, listable,
		values{"id": "x", "name": "a", "port": "1", "password": "one", "kind": "hunter2-token", "#Env": "prod"},
		values{"id": "y", "name": "a", "port": "2", "password": "two"})
	w.Secrets.Add("hunter2-token")
	want := []result.Candidate{
		{ID: "y", Differences: map[string]string{"port": "2"}},
		{ID: "x", Differences: map[string]string{"port": "1", `tags["Env"]`: "prod"}},
	}
	if diff := cmp.Diff(want, w.find(values{"name": "a"})[0].Candidates); diff != "" {
		t.Error(diff)
	}
}

func TestASensitiveIDIsNotWritten(t *testing.T) {
	w := newWorld(t, named, values{"id": "hunter2-token", "name": "a"})
	w.Secrets.Add("hunter2-token")
	if row := w.find(values{"name": "a"})[0]; outcome(row) != "not-searchable" || len(w.imports()) > 0 {
		t.Errorf("got %+v", row)
	}
}

func TestMostObjectsAreRuledOutWithoutACall(t *testing.T) {
	var objects []values
	for i := range 200 {
		objects = append(objects, values{"id": fmt.Sprint("x", i), "cidr": fmt.Sprintf("10.%d.0.0/16", i)})
	}
	w := newWorld(t, listable, objects...)
	if got := outcome(w.find(values{"cidr": "10.150.0.0/16"})[0]); got != "x150" || w.provider.plans.Load() > 3 {
		t.Errorf("got %q after %d plans", got, w.provider.plans.Load())
	}
}

func TestAnIgnoredArgumentRulesNothingOut(t *testing.T) {
	for want, config := range map[string]values{"x": {"cidr": "1", "#Name": "a"}, "ambiguous y": {"cidr": "1", "network_id": "n1"}} {
		w := newWorld(t, listable, values{"id": "x", "cidr": "2", "#Name": "a"}, values{"id": "y", "cidr": "2", "network_id": "n1"})
		w.ignored = []string{"cidr"}
		if row := w.find(config)[0]; outcome(row) != want {
			t.Errorf("got %q (%s), want %q", outcome(row), row.Reason, want)
		}
	}
}

func TestAnImporterThatEchoesAnyIDProvesNothing(t *testing.T) {
	w := newWorld(t, plain, values{"id": "a", "name": "a", "port": "1"})
	w.provider.echoes = true
	rows := w.find(values{"name": "a", "port": "1"}, values{"name": "b", "port": "1"})
	if got := outcome(rows[0]) + " " + outcome(rows[1]); got != "a not-searchable" {
		t.Errorf("got %q", got)
	}
}

func TestAManagedObjectIsKnownWhateverFormItsReferencesHave(t *testing.T) {
	w := newWorld(t, listable, values{"id": "x", "name": "a", "peer_id": "p1"})
	w.owners.Add(cloud.KeyOf(listable, values{"id": "x", "name": "a", "peer_id": "arn:peer/p1"}.object(t)), "fake.old")
	if row := w.find(values{"name": "a", "peer_id": "p1"})[0]; row.Outcome == result.Found {
		t.Errorf("got %+v", row)
	}
}

func TestAMatchWithNoNameSaysWhatItRestsOn(t *testing.T) {
	w := newWorld(t, listable, values{"id": "x", "cidr": "10.1.0.0/16", "network_id": "n1"}, values{"id": "y", "name": "b"})
	rows := w.find(values{"cidr": "10.1.0.0/16", "network_id": "n1"}, values{"name": "b"})
	text, err := (&Result{Rows: rows, Imports: w.imports()}).Text()
	const want = "was matched by cidr, network_id.\nimport {\n  to = fake_listable.a"
	if err != nil || !strings.Contains(string(text), want) || strings.Count(string(text), "# Check") != 1 {
		t.Errorf("got %v:\n%s", err, text)
	}
}
