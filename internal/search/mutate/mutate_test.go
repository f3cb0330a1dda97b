package mutate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/fxamacker/cbor/v2"
	"github.com/google/go-cmp/cmp"

	"github.com/tfroundtrip/tfroundtrip/internal/record/traffic"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
	"github.com/tfroundtrip/tfroundtrip/result"
)

func mutatedBodies(t *testing.T, reply traffic.Reply, show func([]byte) string) (lines []string) {
	t.Helper()
	d := parse(reply)
	if d == nil {
		t.Fatal("the body was not parsed")
	}
	for _, m := range d.mutations(0) {
		lines = append(lines, fmt.Sprintf("%s %s: %s", m.change, m.at, show(d.with([]*mutation{m}))))
	}
	return lines
}

func TestMutationsOfEachFormat(t *testing.T) {
	const document = `{"a":[{"n":1,"type":"x1"},{"n":2}]}`
	want := []string{
		`empty-object : {}`,
		`omit-object a: {}`,
		`empty-list a: {"a":[]}`,
		`null a: {"a":null}`,
		`null-element a: {"a":[null,{"n":1,"type":"x1"},{"n":2}]}`,
		`empty-object a[*]: {"a":[{},{}]}`,
		`omit-field a[*].n: {"a":[{"type":"x1"},{}]}`,
		`null a[*].n: {"a":[{"n":null,"type":"x1"},{"n":null}]}`,
		`omit-field a[*].type: {"a":[{"n":1},{"n":2}]}`,
		`new-enum a[*].type: {"a":[{"n":1,"type":"NEW_VALUE"},{"n":2}]}`,
		`null a[*].type: {"a":[{"n":1,"type":null},{"n":2}]}`,
	}
	asText := func(body []byte) string { return string(body) }
	inCBOR, _ := cbor.Marshal(map[string]any{"a": []any{map[string]any{"n": 1, "type": "x1"}, map[string]any{"n": 2}}})
	for name, got := range map[string][]string{
		"JSON":         mutatedBodies(t, traffic.Reply{Body: []byte(document)}, asText),
		"JSON as text": mutatedBodies(t, traffic.Reply{Body: []byte(strings.ReplaceAll(document, ",", ",\r\n  "))}, asText),
		"with a BOM":   mutatedBodies(t, traffic.Reply{Body: []byte("\uFEFF" + document)}, asText),
		"gzip": mutatedBodies(t, traffic.Reply{Body: traffic.Gzip([]byte(document))}, func(body []byte) string {
			unpacked, _ := traffic.Gunzip(body)
			return string(unpacked)
		}),
		"CBOR": mutatedBodies(t, traffic.Reply{CBOR: true, Body: inCBOR}, func(body []byte) string {
			text, _ := cbor.Diagnose(body)
			return strings.ReplaceAll(text, " ", "")
		}),
	} {
		if difference := cmp.Diff(want, got); difference != "" {
			t.Errorf("%s (-want +got):\n%s", name, difference)
		}
	}

	inXML := "\uFEFF" + `<?xml version="1.0"?><R xmlns="u"><set><item><id>a&amp;b</id><State>ON</State></item></set><e/></R>`
	if difference := cmp.Diff([]string{
		`empty-object : <R xmlns="u"></R>`,
		`omit-object set: <R xmlns="u"><e></e></R>`,
		`empty-list set: <R xmlns="u"><set></set><e></e></R>`,
		`empty-object set[*]: <R xmlns="u"><set><item></item></set><e></e></R>`,
		`omit-field set[*].id: <R xmlns="u"><set><item><State>ON</State></item></set><e></e></R>`,
		`omit-field set[*].State: <R xmlns="u"><set><item><id>a&amp;b</id></item></set><e></e></R>`,
		`new-enum set[*].State: <R xmlns="u"><set><item><id>a&amp;b</id><State>NEW_VALUE</State></item></set><e></e></R>`,
		`omit-field e: <R xmlns="u"><set><item><id>a&amp;b</id><State>ON</State></item></set></R>`,
	}, mutatedBodies(t, traffic.Reply{Body: []byte(inXML)}, asText)); difference != "" {
		t.Errorf("XML (-want +got):\n%s", difference)
	}
}

func TestOtherBodiesAreNotParsed(t *testing.T) {
	if got := mutatedBodies(t, traffic.Reply{Body: []byte("<Empty/>")}, nil); len(got) > 0 {
		t.Errorf("an empty document has the mutations %q", got)
	}
	for _, body := range []string{"", "plain", "k8s\x00\n\x01a", `{"cut":`, "<a><b></a>", `"text"`, strings.Repeat("<a>", 5000)} {
		if parse(traffic.Reply{Body: []byte(body)}) != nil {
			t.Errorf("%.20q was parsed", body)
		}
	}
}

// fakeAPI serves two replies to a provider that is a function.
type fakeAPI struct {
	choose traffic.Chooser
	runs   int
}

var fakeReplies = []traffic.Reply{
	{Call: "Get", Status: 200, Body: []byte(`{"id":"a","status":"READY","rule":{"on":true,"target":{"name":"t"}},"size":{"gb":1}}`)},
	{Call: "Tags", Status: 200, Body: []byte(`{"tags":[{"key":"k"}],"owner":"me"}`)},
	{Call: "Login", Status: 200, Body: []byte(`{"user":"me"}`)},
}

type fakeObject struct {
	ID, Status, Owner *string
	Rule              *struct {
		On     bool
		Target *struct{ Name string }
	}
	Size *struct{ GB *int }
	Tags []*struct{ Key string }
}

func (f *fakeAPI) get(id int) (o fakeObject, found bool) {
	body := fakeReplies[id].Body
	if s := f.choose(id); s != nil {
		body = s.Body
	}
	return o, json.Unmarshal(body, &o) == nil
}

func died(function string) error {
	return &protocol.CrashError{Crash: result.Crash{Provider: "p", Function: function, Cause: result.CausePanic}}
}

func (f *fakeAPI) search(read func(context.Context, *fakeAPI) error) Search {
	return Search{
		Replies: fakeReplies, Divert: func(choose traffic.Chooser) { f.choose = choose }, Progress: func(int, int) {}, HangLimit: time.Minute,
		Operations: []Operation{{Provider: "p", Name: "Read", Run: func(ctx context.Context) error {
			f.runs++
			return read(ctx, f)
		}}},
	}
}

func described(crashes []Crash) (lines []string) {
	for _, c := range crashes {
		lines = append(lines, c.Report.Function+": "+Describe(c.Triggers[0].Mutation))
	}
	slices.Sort(lines)
	return lines
}

func careless(_ context.Context, f *fakeAPI) error {
	o, found := f.get(0)
	if !found || o.ID == nil {
		return errors.New("not found")
	}
	if o.Rule != nil && o.Rule.On && o.Rule.Target == nil {
		return died("target")
	}
	if o.Size != nil && o.Size.GB == nil {
		return died("size")
	}
	if tags, _ := f.get(1); slices.Contains(tags.Tags, nil) {
		return died("tags")
	}
	return nil
}

func TestEachCrashIsFoundWithItsSmallestMutation(t *testing.T) {
	want := []string{
		"size: the reply to Get leaves out size.gb",
		"tags: the reply to Tags has a null element in tags",
		"target: the reply to Get leaves out rule.target",
	}
	for seed := range uint64(50) {
		search := new(fakeAPI).search(careless)
		search.Seed = seed
		crashes, counts, err := search.Run(t.Context())
		if difference := cmp.Diff(want, described(crashes)); difference != "" || err != nil {
			t.Fatalf("seed %d: %v (-want +got):\n%s", seed, err, difference)
		}
		if counts.Tried != counts.Total || counts.Total != 33 || !slices.Equal(counts.Unchanged, []string{"Login"}) {
			t.Fatalf("seed %d: %+v", seed, counts)
		}
	}
}

func TestProvidersThatBehaveInOtherWays(t *testing.T) {
	ready := func(f *fakeAPI) bool {
		o, found := f.get(0)
		return !found || o.Status == nil || *o.Status == "READY"
	}
	for name, c := range map[string]struct {
		read         func(context.Context, *fakeAPI) error
		want         []string
		inconclusive int
	}{
		"an error is no finding": {read: func(_ context.Context, f *fakeAPI) error {
			if !ready(f) {
				return errors.New("unexpected state")
			}
			return nil
		}},
		"nor is polling": {read: func(_ context.Context, f *fakeAPI) error {
			for !ready(f) {
				time.Sleep(pollGap)
			}
			return nil
		}},
		"an error in every run hides nothing": {want: []string{"tags: the reply to Tags has a null element in tags"}, read: func(_ context.Context, f *fakeAPI) error {
			o, _ := f.get(0)
			tags, _ := f.get(1)
			if o.ID == nil || o.Status == nil || o.Rule == nil || o.Size == nil || o.Size.GB == nil || o.Rule.Target == nil {
				return errors.New("incomplete")
			} else if slices.Contains(tags.Tags, nil) {
				return died("tags")
			}
			return errors.New("the plan is refused")
		}},
		"an endless loop": {want: []string{"Read: the reply to Get has an unknown value as status"}, read: func(_ context.Context, f *fakeAPI) error {
			for done := false; !done; {
				done = ready(f)
			}
			return nil
		}},
		"a crash after an unrecorded call": {inconclusive: 1, read: func(_ context.Context, f *fakeAPI) error {
			if !ready(f) {
				f.choose(traffic.NoReply)
				return died("refused")
			}
			return nil
		}},
		"not found for what was just seen": {want: []string{`again: the reply to Get is "not found", from call 2 on`}, read: func(_ context.Context, f *fakeAPI) error {
			_, first := f.get(0)
			if _, second := f.get(0); first && !second {
				return died("again")
			}
			return nil
		}},
	} {
		t.Run(name, func(t *testing.T) {
			// Time is simulated, so only a sleep makes a pause between requests.
			synctest.Test(t, func(t *testing.T) {
				crashes, counts, err := new(fakeAPI).search(c.read).Run(t.Context())
				if got := described(crashes); err != nil || !slices.Equal(got, c.want) || counts.Inconclusive != c.inconclusive || counts.Tried != counts.Total {
					t.Errorf("got %q, %+v, %v", got, counts, err)
				}
			})
		})
	}
}

func TestSilenceIsAHang(t *testing.T) { synctest.Test(t, silenceIsAHang) }

func silenceIsAHang(t *testing.T) {
	search := new(fakeAPI).search(func(ctx context.Context, f *fakeAPI) error {
		if o, _ := f.get(0); o.Status != nil && *o.Status != "READY" {
			<-ctx.Done()
			return ctx.Err()
		}
		return nil
	})
	search.HangLimit = 300 * time.Millisecond
	crashes, _, err := search.Run(t.Context())
	if err != nil || len(crashes) != 1 || crashes[0].Report.Cause != result.CauseHang {
		t.Errorf("got %+v, %v", crashes, err)
	}
}

func TestChangesAreTriedTogether(t *testing.T) {
	api := new(fakeAPI)
	_, counts, err := api.search(func(_ context.Context, f *fakeAPI) error {
		f.get(0)
		f.get(1)
		return nil
	}).Run(t.Context())
	if err != nil || counts.Tried != counts.Total || api.runs >= counts.Total*3/4 {
		t.Errorf("%d runs for %+v: %v", api.runs, counts, err)
	}
}

func TestASearchThatCannotFinishSaysSo(t *testing.T) {
	late := new(fakeAPI).search(careless)
	late.Deadline = time.Now()
	if _, counts, err := late.Run(t.Context()); err != nil || counts.Tried == 0 || counts.Tried > counts.Total/4 {
		t.Errorf("after the deadline: %+v, %v", counts, err)
	}
	_, _, err := new(fakeAPI).search(func(context.Context, *fakeAPI) error { return died("always") }).Run(t.Context())
	if err == nil || !strings.Contains(err.Error(), "with no reply changed") {
		t.Errorf("a provider that always crashes: %v", err)
	}
}

func TestACrashThatNeedsTwoChanges(t *testing.T) {
	search := new(fakeAPI).search(func(_ context.Context, f *fakeAPI) error {
		o, _ := f.get(0)
		if tags, _ := f.get(1); o.ID != nil && o.Rule == nil && tags.Owner != nil && tags.Tags == nil {
			return died("both")
		}
		return nil
	})
	// Two changes meet only if a seed puts them in one batch.
	for search.Seed = range uint64(20) {
		crashes, _, err := search.Run(t.Context())
		if err != nil {
			t.Fatal(err)
		} else if len(crashes) == 0 {
			continue
		}
		if m := crashes[0].Triggers[0].Mutation; len(m.Also) != 1 || !slices.Contains([]string{"rule tags", "tags rule"}, m.Path+" "+m.Also[0].Path) {
			t.Errorf("seed %d: %s", search.Seed, Describe(m))
		}
		return
	}
	t.Error("no seed found it")
}

func TestAKnownCrashIsNotProvokedForEachOperation(t *testing.T) {
	deaths := func(types ...string) (n int) {
		search := new(fakeAPI).search(func(ctx context.Context, f *fakeAPI) error {
			err := careless(ctx, f)
			if _, died := errors.AsType[*protocol.CrashError](err); died {
				n++
			}
			return err
		})
		op := search.Operations[0]
		search.Operations = nil
		for _, op.ResourceType = range types {
			search.Operations = append(search.Operations, op)
		}
		if crashes, counts, err := search.Run(t.Context()); err != nil || len(crashes) != 3 || counts.Tried != counts.Total {
			t.Fatalf("%q, %+v, %v", described(crashes), counts, err)
		}
		return n
	}
	// Another type reads the reply with other code, so it must be tried too.
	if one, same, other := deaths("a"), deaths("a", "a", "a"), deaths("a", "b", "c"); same > one+2 || other < 2*one {
		t.Errorf("%d crashes for one operation, %d for three of one type, and %d for three types", one, same, other)
	}
}

func TestTheSeedChoosesWhatABudgetCovers(t *testing.T) {
	// first gives the replies that are changed before the deadline ends the search.
	first := func(seed uint64) string {
		api, changed := new(fakeAPI), ""
		search := api.search(nil)
		search.Seed, search.Deadline, search.Operations = seed, time.Now(), nil
		for _, id := range []int{0, 1, 2, 0, 1, 2} {
			search.Operations = append(search.Operations, Operation{Run: func(context.Context) error {
				if api.choose(id) != nil {
					changed += fakeReplies[id].Call + " "
				}
				return nil
			}})
		}
		if _, _, err := search.Run(t.Context()); err != nil {
			t.Fatal(err)
		}
		return changed
	}
	seen := map[string]bool{}
	for seed := range uint64(20) {
		changed := first(seed)
		seen[changed] = true
		if changed != first(seed) || len(slices.Compact(strings.Fields(changed))) != 1 {
			t.Errorf("seed %d changed %s and then %s", seed, changed, first(seed))
		}
	}
	if len(seen) < 2 {
		t.Errorf("all seeds change the same: %v", seen)
	}
}
