package traffic

import (
	"fmt"
	"maps"
	"net/http"
	"strings"
	"testing"
)

// written is a provider block, with the values that the engine gives it. Those that begin with "?" are
// not known before the plan.
type written struct {
	address string
	values  map[string]string
	// account is what the server answers to it.
	account string
}

func (w written) given() map[string]string {
	values := maps.Clone(w.values)
	for name, value := range values {
		values[name] = strings.TrimPrefix(value, "?")
	}
	return values
}

func (w written) block() ProviderBlock {
	b := ProviderBlock{Provider: "example", Address: w.address, Known: map[string][]string{}}
	for name, value := range w.values {
		b.Sets = append(b.Sets, name)
		if !strings.HasPrefix(value, "?") {
			b.Known[name] = []string{value}
		}
	}
	return b
}

func TestEachProviderInstanceGetsItsOwnReplies(t *testing.T) {
	type values = map[string]string
	for name, c := range map[string]struct {
		blocks []written
		// replayed is what each block gets in a replay. A rehearsal can always tell them apart.
		replayed string
	}{
		"two profiles": {[]written{{"a", values{"profile": "dev"}, "1"}, {"a.prod", values{"profile": "prod"}, "2"}}, "1 2"},
		"two regions":  {[]written{{"a", values{"region": "?x"}, "1"}, {"a.y", values{"region": "?y"}, "2"}}, "1 2"},
		"two keys": {[]written{
			{"a", values{"access_key": "planted-one"}, "1"}, {"a.b", values{"access_key": "planted-two"}, "2"},
		}, "1 2"},
		"a computed key beside the default block": {[]written{{"", nil, "1"}, {"a.b", values{"access_key": "?planted"}, "2"}}, "1 2"},
		"blocks that are written alike": {[]written{
			{"a", values{"profile": "dev"}, "1"}, {"a.b", values{"profile": "dev"}, "1"},
			{"a.c", values{"profile": "prod"}, "2"}, {"a.d", values{"profile": "prod"}, "2"},
		}, "1 1 2 2"},
		"two computed keys": {[]written{
			{"a", values{"access_key": "?planted-one"}, "1"}, {"a.b", values{"access_key": "?planted-two"}, "2"},
		}, "miss miss"},
	} {
		t.Run(name, func(t *testing.T) {
			s := record(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Header.Get("Account")) })
			call, redaction := ask{url: "$ENDPOINT_URL/who"}, Redaction{}
			for _, w := range c.blocks {
				must(s.Block("example", "", awsBlock(w.given())))
				ask{url: call.url, header: values{"Account": w.account}}.send(t, s.BlockEnv("example", awsBlock(w.given())))
				redaction.Blocks = append(redaction.Blocks, w.block())
			}

			snapshot, _, err := s.Snapshot(Redaction{})
			expect(t, "error", err, nil)
			for _, w := range c.blocks {
				own, _ := snapshot.Of("example", awsBlock(w.given()))
				expect(t, "rehearsed", fmt.Sprintf("%d %s", len(own.Replies()), own.Replies()[0].Body), "1 "+w.account)
			}

			dir, summary := s.saved(t, redaction)
			expectAbsent(t, stored(dir), "planted")
			player, _ := replay(t, dir)
			var replayed []string
			for _, w := range c.blocks {
				// These are the changes that a recording makes in the configuration.
				recorded := w.given()
				delete(recorded, "profile")
				if recorded["access_key"] != "" {
					recorded["access_key"] = DummyCredential
				}
				unmarked := awsBlock(recorded)
				if mark, marked := summary.Marks[w.address]; marked {
					recorded[mark.Argument] = mark.Value
				}
				expect(t, "the provider gets no mark", must(player.Block("example", "", awsBlock(recorded))).RawEquals(unmarked), true)
				got := call.send(t, player.BlockEnv("example", awsBlock(recorded)))
				if got.status == http.StatusTeapot {
					got.body = "miss"
				}
				replayed = append(replayed, got.body)
			}
			expect(t, "replayed", strings.Join(replayed, " "), c.replayed)
			expect(t, "reported", len(summary.Unrecorded), min(1, strings.Count(c.replayed, "miss")))
		})
	}
}

func TestOneBlockWithAFreshTokenInEachPlanIsOneInstance(t *testing.T) {
	s, call := record(t, answering("recorded")), ask{url: "$ENDPOINT_URL/"}
	for _, token := range []string{"first", "second"} {
		block := awsBlock(map[string]string{"access_key": token})
		must(s.Block("example", "", block))
		call.send(t, s.BlockEnv("example", block))
	}
	dir, _ := s.saved(t, Redaction{Blocks: []ProviderBlock{{Provider: "example", Address: "a", Sets: []string{"access_key"}}}})
	expectAbsent(t, stored(dir), "instance")
}
