package host

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"os"
	"slices"
	"sync"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
)

const (
	// flushMark is a byte that no UTF-8 text holds.
	flushMark = 0xff
	// maxLogLine bounds the memory that a provider's output without line breaks takes.
	maxLogLine = 1 << 20
)

// providerLog reads a provider's standard error, and keeps the errors that it logs
// while it lists objects. The AWS provider skips an object that it may not read, and
// says so only there.
type providerLog struct {
	reader, writer *os.File
	// flushing lets one flush at a time wait on flushed.
	flushing sync.Mutex
	flushed  chan struct{}

	mu      sync.Mutex
	entries []logEntry
}

// logEntry is a line that terraform-plugin-log wrote.
type logEntry struct {
	Level    string `json:"@level"`
	Message  string `json:"@message"`
	Method   string `json:"tf_rpc"`
	ListType string `json:"tf_list_resource_type"`
	// Error and Diags are the fields in which providers give the cause, with any JSON type.
	Error json.RawMessage `json:"error"`
	Diags json.RawMessage `json:"diags"`
}

// open returns the file that the provider is to write to. All of its output is passed on to next.
func (l *providerLog) open(next io.Writer) (_ *os.File, err error) {
	if l.reader, l.writer, err = os.Pipe(); err != nil {
		return nil, err
	}
	l.flushed = make(chan struct{}, 1)
	go l.read(next)
	return l.writer, nil
}

func (l *providerLog) read(next io.Writer) {
	defer close(l.flushed)
	var line []byte
	buffer := make([]byte, 32<<10)
	for {
		n, err := l.reader.Read(buffer)
		output := slices.DeleteFunc(buffer[:n], func(b byte) bool { return b == flushMark })
		_, _ = next.Write(output)
		for part := range bytes.Lines(output) {
			line = append(line, part[:min(len(part), maxLogLine-len(line))]...)
			if bytes.HasSuffix(part, []byte("\n")) {
				l.keep(line)
				line = line[:0]
			}
		}
		if len(output) < n {
			select {
			case l.flushed <- struct{}{}:
			default:
			}
		}
		if err != nil {
			return
		}
	}
}

func (l *providerLog) keep(line []byte) {
	var entry logEntry
	if !bytes.Contains(line, []byte(protocol.ListResource)) || json.Unmarshal(line, &entry) != nil {
		return
	}
	if entry.Level == "error" && entry.Method == protocol.ListResource {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.entries = append(l.entries, entry)
	}
}

// flush returns once all that the provider has written so far has been read. It sends
// a mark through the provider's own pipe, which keeps the order.
func (l *providerLog) flush() {
	l.flushing.Lock()
	defer l.flushing.Unlock()
	select {
	case <-l.flushed: // The provider wrote the mark itself.
	default:
	}
	if _, err := l.writer.Write([]byte{flushMark}); err == nil {
		<-l.flushed
	}
}

// close reads the last output of a provider that has ended.
func (l *providerLog) close() {
	l.flush()
	_ = l.writer.Close()
	_ = l.reader.Close()
}

// watchListing is called before a listing starts. The function that it returns is called
// after the end, and gives a *protocol.SkippedError if the provider logged an error meanwhile.
func (l *providerLog) watchListing(typeName string) func() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	start := len(l.entries)
	return func() error {
		l.flush()
		l.mu.Lock()
		defer l.mu.Unlock()
		for _, entry := range l.entries[start:] {
			if cmp.Or(entry.ListType, typeName) == typeName {
				return &protocol.SkippedError{Logged: entry.String()}
			}
		}
		return nil
	}
}

func (e logEntry) String() string {
	for _, field := range []json.RawMessage{e.Error, e.Diags} {
		var cause string
		if json.Unmarshal(field, &cause) == nil && cause != "" {
			return e.Message + ": " + cause
		}
	}
	return e.Message
}
