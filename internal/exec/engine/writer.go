package engine

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/hashicorp/terraform-exec/tfexec"

	"github.com/tfroundtrip/tfroundtrip/internal/base/console"
	"github.com/tfroundtrip/tfroundtrip/internal/base/proc"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
)

const (
	// writeGrace is how long providers get to finish what they are doing once the
	// engine has been interrupted.
	writeGrace = 20 * time.Second
	// saveGrace is how long the engine then gets to save its state.
	saveGrace = 15 * time.Second
)

// Writer runs the commands that create, destroy or write state.
type Writer struct {
	reader *Reader
	abort  context.Context
}

// NewWriter allows writing in the reader's workspace. When abort ends, an
// interrupted command no longer waits for its providers.
func NewWriter(abort context.Context, reader *Reader) *Writer {
	return &Writer{reader: reader, abort: abort}
}

// Apply plans and applies. The Outcome is good even when ctx ended.
func (w *Writer) Apply(ctx context.Context) (Outcome, error) {
	return w.change(ctx, "apply", true)
}

// Destroy destroys all that is in the state. The Outcome is good even when ctx ended.
func (w *Writer) Destroy(ctx context.Context, refresh bool) (Outcome, error) {
	return w.change(ctx, "destroy", refresh)
}

// change runs the engine itself, since state must survive whatever happens to
// us: OpenTofu loses it on a second interrupt, on a kill and on a closed pipe.
// So the engine is out of the terminal's reach, gets one interrupt, writes to
// files, and is left to finish if we are killed.
func (w *Writer) change(ctx context.Context, verb string, refresh bool) (Outcome, error) {
	if ctx.Err() != nil {
		return Outcome{}, context.Cause(ctx)
	}
	r := w.reader
	cmd := r.command(context.WithoutCancel(ctx), verb, "-auto-approve", "-input=false", "-json", "-lock=false",
		"-refresh="+strconv.FormatBool(refresh), "-parallelism="+strconv.Itoa(r.config.Parallelism))
	journal, err := os.OpenFile(filepath.Join(r.config.Private, journalFile), os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return Outcome{}, err
	}
	defer journal.Close()
	// The newline ends a line that a killed engine left open.
	if _, err := journal.WriteString("\n"); err != nil {
		return Outcome{}, err
	}
	before, err := journal.Stat()
	if err != nil {
		return Outcome{}, err
	}
	output := func() io.Reader { return io.NewSectionReader(journal, before.Size(), math.MaxInt64-before.Size()) }
	defer r.observe(verb, func() []plan.Event { return eventsIn(output()) })()
	stderr, err := os.Create(filepath.Join(r.config.Private, "stderr.log"))
	if err != nil {
		return Outcome{}, err
	}
	defer stderr.Close()
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = journal, stderr, detached()
	// Only an engine that starts the providers itself needs a terminal for their logins.
	// It has a price: when the engine ends, what its provisioners left running is hung up on.
	if r.config.Reattach == nil {
		defer console.AttachLasting(cmd).Close()
	}
	if err := cmd.Start(); err != nil {
		return Outcome{}, err
	}
	ended := make(chan struct{})
	stop := context.AfterFunc(ctx, func() { w.interrupt(cmd.Process, ended) })
	failure := cmd.Wait()
	interrupted := !stop()
	close(ended)
	if interrupted {
		// The engine ends a provisioner's shell, but not what the shell started.
		proc.KillOrphans(cmd.Process.Pid)
	}

	said, err := os.ReadFile(stderr.Name())
	outcome := newOutcome(failure, string(said))
	outcome.read(output())
	if interrupted && failure != nil {
		outcome.Killed, err = false, context.Cause(ctx)
	}
	return outcome, err
}

func (w *Writer) interrupt(engine *os.Process, ended <-chan struct{}) {
	_ = proc.Interrupt(engine.Pid) // If it cannot be delivered, the next steps still end it.
	select {
	case <-ended:
		return
	case <-w.abort.Done():
	case <-time.After(writeGrace):
	}
	if stop := w.reader.config.StopProviders; stop != nil {
		stop()
	}
	select {
	case <-ended:
	case <-time.After(saveGrace):
		_ = engine.Kill()
	}
}

const journalFile = "journal.jsonl"

// Journal reads the events of every apply and destroy that ran with this
// private folder, also in a process that was killed.
func Journal(private string) (Outcome, error) {
	var outcome Outcome
	file, err := os.Open(filepath.Join(private, journalFile))
	if errors.Is(err, fs.ErrNotExist) {
		return outcome, nil
	} else if err != nil {
		return outcome, err
	}
	defer file.Close()
	outcome.read(file)
	return outcome, nil
}

// Import runs the import command on a copy of state, and returns the new state.
func (w *Writer) Import(ctx context.Context, state *tfstate.State, addr, id string) (*tfstate.State, Outcome, error) {
	r := w.reader
	path := filepath.Join(r.config.Private, "import.tfstate")
	if err := state.Write(path); err != nil {
		return nil, Outcome{}, err
	}
	_, err := r.output(ctx, func(tf *tfexec.Terraform) error {
		return tf.Import(ctx, addr, id,
			tfexec.Lock(false), tfexec.Backup("-"), tfexec.Reattach(r.config.Reattach),
			tfexec.State(path)) //nolint:staticcheck // The import must go into a state that is not the scenario's.
	}, "import", "-input=false", "-lock=false", "-backup=-", "-state="+path, addr, id)
	if failure, failed := errors.AsType[*Failure](err); failed {
		return nil, failure.Outcome, nil
	} else if err != nil {
		return nil, Outcome{}, err
	}
	state, err = tfstate.Read(path)
	return state, Outcome{}, err
}
