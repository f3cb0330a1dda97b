package crash

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tfroundtrip/tfroundtrip/result"
)

// Log is what Scan finds in one log.
type Log struct {
	// Engine is, for example, "terraform@1.7.5", or empty if the log does not say.
	Engine string
	// Providers maps a source, or a bare name, to its version.
	Providers map[string]string
	// Crashes are distinct, and in the order in which they first appear. A
	// resource that lost its connection is a candidate if it may have been in
	// the call that crashed, and otherwise a bystander.
	Crashes []result.Crash

	groups groups
	empty  bool
	links  []string
}

// Scan reads an engine's output or log, of any size. The name goes into
// Crash.Seen. Nothing is scrubbed.
func Scan(name string, r io.Reader) (Log, error) {
	text := bufio.NewReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	head, _ := text.Peek(512) // The read below meets the same error.
	// A log can hold a stray NUL; the header of an archive holds several.
	if bytes.Count(head, []byte{0}) > 1 {
		return Log{}, fmt.Errorf("%s is not text: unpack it if it is an archive, or save it as UTF-8", name)
	}
	s := newScanner(name, maxStack)
	if err := s.read(text); err != nil {
		return Log{}, fmt.Errorf("reading %s: %w", name, err)
	}
	s.combine()
	log := Log{Engine: s.versions.engine(), Providers: s.versions.providers(), groups: s.groups, empty: s.line == 0, links: s.links}
	for _, g := range s.groups.list {
		log.Crashes = append(log.Crashes, g.crash)
	}
	return log, nil
}

const (
	// maxOpen bounds the dumps that are collected at once.
	maxOpen = 16
	// maxGap is how many records of other processes may interrupt a dump.
	maxGap = 2000
)

// scanner reads a log a line at a time. It clones the strings that it keeps, so
// that none holds a long line in memory.
type scanner struct {
	name       string
	stackLimit int
	line       int
	records    int
	// readAhead counts the coming records that are read even if they hold no keyword.
	readAhead int
	open      []*dump
	// announced is the binary named by a recent "Stack trace from" line.
	announced string
	groups    groups
	// mentions are panics with no stack and no known process, such as the title of a bug report.
	mentions []result.Crash
	versions versions
	engineErrors
}

func newScanner(name string, stackLimit int) *scanner {
	return &scanner{name: name, stackLimit: stackLimit, versions: versions{}}
}

func (s *scanner) here() result.Location {
	return result.Location{File: s.name, Line: s.line}
}

// keywords pick the few lines that are worth parsing, which keeps a large log fast.
var keywords = lo.Map([]string{
	"panic: ", "fatal error: ", "SIG", "goroutine ", "Stack trace", "CRASH", "Error:", "Plugin did", cancelled,
	"EOF", "shut down", "plugin process", "plugin failed", "Terraform ", "OpenTofu ", "+ provider", "nstalled ",
	"gist.", "pastebin.", "crash.log",
}, func(word string, _ int) []byte { return []byte(word) })

func (s *scanner) read(r io.Reader) error {
	err := eachLine(r, func(number int, line []byte) {
		s.line = number
		// Text copied from a web page has no-break spaces.
		if noBreak := []byte("\u00a0"); bytes.Contains(line, noBreak) {
			line = bytes.ReplaceAll(line, noBreak, []byte(" "))
		}
		if len(s.open) > 0 || s.readAhead > 0 || slices.ContainsFunc(keywords, func(word []byte) bool { return bytes.Contains(line, word) }) {
			eachRecord(string(line), s.visit)
		}
	})
	for len(s.open) > 0 {
		s.close(s.open[0])
	}
	return err
}

func (s *scanner) visit(r record) {
	s.records++
	if s.readAhead = max(s.readAhead-1, 0); s.readAhead == 0 {
		s.announced, s.banner.caption, s.banner.open = "", "", false
	}
	for len(s.open) > 0 && (len(s.open) > maxOpen || s.records-s.open[0].last > maxGap) {
		s.close(s.open[0])
	}
	if r.plugin == "" {
		s.versions.read(r.text)
		s.readEngineErrors(r)
	}
	if !s.readStack(r) && !r.logged && !r.leading && !wordless(r.text) {
		s.readInterruption(r)
	}
}

var announcement = regexp.MustCompile(`Stack trace from the (\S{1,200}) plugin`)

// readStack reports whether the record belongs to a stack.
func (s *scanner) readStack(r record) (used bool) {
	for at := 0; ; {
		t, found := nextToken(r.text, at)
		if !found {
			s.readAnnouncement(r.text[at:])
			return used
		}
		s.readAnnouncement(r.text[at:t.start])
		if d := s.dumpFor(r, t, r.text[at:t.start]); d != nil {
			d.interruptions, d.last, used = 0, s.records, true
		}
		at = t.end
	}
}

func (s *scanner) readAnnouncement(text string) {
	if m := announcement.FindStringSubmatch(text); m != nil {
		s.announced, s.readAhead = strings.Clone(m[1]), maxInterruptions
		if d := s.dumpOf(""); d != nil {
			s.close(d)
		}
	}
}

// dumpFor hands a token to its dump, and returns that dump if it took the token.
func (s *scanner) dumpFor(r record, t token, before string) *dump {
	d := s.dumpOf(r.plugin)
	switch {
	case t.kind == headerToken && d != nil && d.failsAgain(t.text):
		d.write(t.text)
		return d
	case t.kind == headerToken && (d == nil || !d.repanics(strings.HasSuffix(before, "\t"))):
		if d != nil && r.logged && !wordless(before) && len(d.frames) == 0 {
			return nil // A log entry that mentions a panic must not displace a real one.
		}
		if d != nil {
			s.close(d)
		}
		d = s.start(r.plugin, t.text)
		d.startsRecord = wordless(before) || r.plugin == "" && d.binary != ""
		return d
	case d == nil && t.kind != callToken && t.kind != fileToken:
		if d = s.claimUnprefixed(r.plugin); d == nil && t.kind == goroutineToken {
			d = s.start(r.plugin, "")
		}
	}
	if d == nil || !d.add(t) {
		return nil
	}
	return d
}

func (s *scanner) dumpOf(stream string) *dump {
	return lo.FindOrElse(s.open, nil, func(d *dump) bool { return d.stream == stream })
}

// claimUnprefixed gives a provider the panic whose first line has no prefix. Terraform
// 0.14 and older repeat their log from the word "panic" on.
func (s *scanner) claimUnprefixed(stream string) *dump {
	d := s.dumpOf("")
	if d == nil || d.goroutines > 0 || d.binary != "" || d.interruptions > 0 {
		return nil
	}
	d.stream, d.binary = strings.Clone(stream), strings.Clone(stream)
	return d
}

func (s *scanner) start(stream, header string) *dump {
	d := &dump{stream: strings.Clone(stream), binary: strings.Clone(stream), line: s.line, last: s.records, limit: s.stackLimit}
	if stream == "" {
		d.binary, s.announced = s.announced, ""
		d.caption = s.banner.caption
	}
	d.header = strings.Clone(header)
	if header != "" {
		d.write(header)
	}
	s.open = append(s.open, d)
	return d
}

// stamp matches what CI systems and Markdown put before a line.
var stamp = regexp.MustCompile(`^[\s│>]*(?:\[?\d{4}-\d\d-\d\dT[\d:.]+Z\]? )?`)

// readInterruption counts a record that is no part of a stack against the open dump of its process.
func (s *scanner) readInterruption(r record) {
	d := s.dumpOf(r.plugin)
	if d == nil || d.call.text != "" && strings.HasSuffix(strings.TrimSpace(r.text), d.call.text) {
		return
	}
	text := r.text[:min(len(r.text), maxMessage)]
	if !d.interrupt(text[len(stamp.FindString(text)):]) {
		s.close(d)
	}
}

func (s *scanner) close(d *dump) {
	s.open = slices.DeleteFunc(s.open, func(other *dump) bool { return other == d })
	if !d.fatal() {
		return
	}
	c := d.crash()
	c.Seen = []result.Location{{File: s.name, Line: d.line}}
	switch {
	case c.Stack != "" || c.Provider != "":
		s.groups.add(c)
	case len(s.mentions) < maxSeen:
		s.mentions = append(s.mentions, c)
	}
}
