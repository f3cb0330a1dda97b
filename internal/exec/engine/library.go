package engine

import (
	"context"
	"io"
	"runtime"
	"strings"

	"github.com/hashicorp/terraform-exec/tfexec"

	"github.com/tfroundtrip/tfroundtrip/internal/base/console"
	"github.com/tfroundtrip/tfroundtrip/internal/base/env"
	"github.com/tfroundtrip/tfroundtrip/internal/base/proc"
)

// libraryMarker finds the children of an engine whose process ID terraform-exec keeps to itself.
const libraryMarker = "TFROUNDTRIP_COMMAND"

// libraryCall is a command as a call to terraform-exec.
type libraryCall func(*tfexec.Terraform) error

// suitsLibrary reports whether terraform-exec can give the engine all that it needs. It
// cannot give it a terminal for a login, it deletes TF_WORKSPACE, and it runs one more
// process before it sets a log level.
func (r *Reader) suitsLibrary() bool {
	return !console.IsRelayed() && r.config.Workspace == "" && r.config.ErrorLog == ""
}

// runLibrary is run, through terraform-exec.
func (r *Reader) runLibrary(ctx context.Context, stdout io.Writer, call libraryCall) (Outcome, error) {
	tf, err := tfexec.NewTerraform(r.config.Dir, r.config.Binary)
	if err != nil {
		return Outcome{}, err
	}
	values := tfexec.CleanEnv(env.Map(r.env))
	values[libraryMarker] = r.config.Private
	if err := tf.SetEnv(values); err != nil {
		return Outcome{}, err
	}
	var stderr strings.Builder
	tf.SetStdout(stdout)
	tf.SetStderr(&stderr)
	// Without these, an interrupt would wait for every child that holds the engine's output open.
	_ = tf.SetWaitDelay(r.waitDelay()) // Windows refuses it, and kills at once.
	_ = tf.SetEnableLegacyPipeClosing(true)
	// Linux kills the engine when the thread that started it ends, which another goroutine could cause.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	defer r.stopProvidersAfter(ctx, readGrace)()
	err = call(tf)
	if ctx.Err() != nil {
		for _, pid := range proc.WithEnv(libraryMarker, r.config.Private) {
			_ = proc.Kill(pid) // It may have ended meanwhile.
		}
		return Outcome{}, context.Cause(ctx)
	}
	return newOutcome(err, stderr.String()), nil
}
