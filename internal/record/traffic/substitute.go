package traffic

import (
	"net/http"
	"slices"

	"github.com/samber/lo"
)

// Reply is the last recorded answer to one request.
type Reply struct {
	// Call is short, such as "ec2 DescribeVpcs".
	Call   string
	Status int
	CBOR   bool
	Body   []byte
}

// Replies lists the recording's replies. A reply's index is its ID.
func (r *Recording) Replies() []Reply {
	return lo.Map(r.file.Exchanges, func(e exchange, _ int) Reply {
		last := e.Answers[len(e.Answers)-1]
		return Reply{Call: e.Call, Status: last.Status, CBOR: isCBOR(last.Header), Body: last.Body}
	})
}

// Substitute takes the place of a reply.
type Substitute struct {
	// After counts the answers that are served unchanged first.
	After int
	// NotFound asks for that error, in the request's protocol, instead of Body.
	NotFound bool
	Body     []byte
}

func (e exchange) substitute(s Substitute) answer {
	if s.NotFound {
		a := errorAnswer(e.Request, "ResourceNotFoundException", "not found")
		a.Status = http.StatusNotFound
		return a
	}
	a := e.Answers[len(e.Answers)-1]
	a.Body = s.Body
	return a
}

// With returns a recording in which some replies, given by ID, are substituted.
func (r *Recording) With(substitutes map[int]Substitute) *Recording {
	changed := r.file
	changed.Exchanges = slices.Clone(changed.Exchanges)
	for id, s := range substitutes {
		e := &changed.Exchanges[id]
		earlier := lo.Times(s.After, func(i int) answer { return e.Answers[min(i, len(e.Answers)-1)] })
		e.Answers = slices.Concat(earlier, []answer{e.substitute(s)})
	}
	return &Recording{changed}
}

// Write stores the recording in dir, in the place of any that is there.
func (r *Recording) Write(dir string) error { return r.file.write(dir) }

// NoReply is the ID of a request that the recording cannot answer.
const NoReply = -1

// Chooser is told the ID of the reply to each request. It returns what to serve
// instead, or nil. It may be called from several goroutines.
type Chooser func(id int) *Substitute

// Divert lets choose decide each answer, until it is called with nil. Meanwhile a
// request gets only its last recorded answer, and one with none is not a Miss.
func (p *Player) Divert(choose Chooser) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.choose = choose
}

// chosenAnswer answers a request while the Player is diverted. e may be nil.
func (p *Player) chosenAnswer(choose Chooser, asked request, e *exchange) answer {
	if e == nil {
		choose(NoReply)
		return errorAnswer(asked, "UnrecordedRequest", "tfroundtrip: the recording has no answer to "+asked.name())
	}
	if s := choose(p.ids[e]); s != nil {
		return e.substitute(*s)
	}
	return e.Answers[len(e.Answers)-1]
}
