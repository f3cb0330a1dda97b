package traffic

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"
)

// identity tells apart the exchanges of one recording.
func (e exchange) identity() string {
	return fmt.Sprintf("%s%q", e.Request.key(), []string{e.Request.Role, e.Provider, e.Instance})
}

// group joins the exchanges that ask the same, and puts them in a stable order.
// A replay repeats the last answer for ever, so equal answers at the end are dropped.
func group(exchanges []exchange) []exchange {
	byIdentity := lo.GroupBy(exchanges, exchange.identity)
	identities := slices.SortedFunc(maps.Keys(byIdentity), func(a, b string) int {
		return cmp.Or(strings.Compare(byIdentity[a][0].Call, byIdentity[b][0].Call), strings.Compare(a, b))
	})
	var grouped []exchange
	for _, identity := range identities {
		e := byIdentity[identity][0]
		e.Answers = lo.FlatMap(byIdentity[identity], func(same exchange, _ int) []answer { return same.Answers })
		for n := len(e.Answers); n > 1 && e.Answers[n-1].equal(e.Answers[n-2]); n-- {
			e.Answers = e.Answers[:n-1]
		}
		grouped = append(grouped, e)
	}
	return grouped
}

// merge keeps the older exchanges that were not asked again.
//
// Nothing stored says what an older placeholder stood for. It is known to mean
// the same now only if both recordings have it at one place of one exchange. An
// older exchange with any other placeholder is dropped, to avoid a wrong answer.
func merge(newer, older []exchange) (merged []exchange, dropped []string) {
	asked, places := map[string]bool{}, map[placeholderPlace]bool{}
	instances := map[string][]string{}
	for _, e := range newer {
		instances[e.Provider] = append(instances[e.Provider], e.Instance)
		asked[e.identity()] = true
		for _, place := range e.placeholderPlaces() {
			places[place] = true
		}
	}
	confirmed := map[string]bool{}
	for _, e := range older {
		for _, place := range e.placeholderPlaces() {
			confirmed[place.placeholder] = confirmed[place.placeholder] || places[place]
		}
	}
	merged = slices.Clone(newer)
	for _, e := range older {
		switch {
		case asked[e.identity()]:
		case len(instances[e.Provider]) > 0 && !slices.Contains(instances[e.Provider], e.Instance):
			// No provider block of the new configuration is known to be the one that asked.
			dropped = append(dropped, e.Call)
		case slices.ContainsFunc(e.placeholderPlaces(), func(place placeholderPlace) bool { return !confirmed[place.placeholder] }):
			dropped = append(dropped, e.Call)
		default:
			merged = append(merged, e)
		}
	}
	return group(merged), sortedSet(dropped)
}

type placeholderPlace struct {
	placeholder, exchange, before string
}

func (e exchange) placeholderPlaces() (places []placeholderPlace) {
	const context = 24
	identity := e.identity()
	texts := []string{identity}
	for _, a := range e.Answers {
		texts = append(texts, fmt.Sprint(a.Header), string(a.Body))
	}
	for _, text := range texts {
		for _, at := range countedPlaceholder.FindAllStringIndex(text, -1) {
			places = append(places, placeholderPlace{text[at[0]:at[1]], identity, text[max(0, at[0]-context):at[0]]})
		}
	}
	return places
}
