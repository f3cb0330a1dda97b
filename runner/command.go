package runner

import (
	"cmp"
	"context"
	"errors"
	"os"
	"sync"
	"time"

	"github.com/tfroundtrip/tfroundtrip/internal/attempt"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/install"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/service"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// command is one call of a workflow.
type command struct {
	*attempt.Shared
	options  Options
	endAbort context.CancelCauseFunc
	// coverage has the rows of the round trips so far.
	coverage   []result.Coverage
	coverageMu sync.Mutex
}

var errAborted = errors.New("it was interrupted a second time")

// newCommand checks the options, and opens what the command's attempts share.
func newCommand(o Options) (c *command, err error) {
	if err := o.validate(); err != nil {
		return nil, err
	}
	source, err := install.ParseSource(cmp.Or(o.Source, os.Getenv("TFROUNDTRIP_SOURCE")))
	if err != nil {
		return nil, err
	}
	c = &command{options: o, Shared: &attempt.Shared{
		Providers: o.Providers, Vars: o.Vars, VarFiles: o.VarFiles, Source: string(source), StateDir: o.StateDir,
		ImportMethod: o.ImportMethod, FailOn: o.FailOn, Timeout: o.Timeout, DestroyTimeout: o.DestroyTimeout,
		NoHost: o.NoHost, Keep: o.Keep, NoProbe: o.NoProbe, NoAdvice: o.NoAdvice, Progress: o.Progress, Start: time.Now(),
		Rehearse: o.rehearses(), AllowStateOnly: o.AllowStateOnly,
	}}
	if o.Progress == nil {
		c.Progress = attempt.Silent{}
	}
	log := func(line string) { c.Progress.Log("", line) }
	c.Cache, err = install.Open(install.Options{Dir: cmp.Or(o.CacheDir, os.Getenv("TFROUNDTRIP_CACHE_DIR")), Source: source, Progress: log})
	if err != nil {
		return nil, err
	}
	c.Services = service.NewPool(service.PoolOptions{Packages: c.Cache.Packages, Log: log})
	c.Abort, c.endAbort = context.WithCancelCause(context.Background())
	go func() {
		select {
		case <-o.Abort:
			c.endAbort(errAborted)
		case <-c.Abort.Done():
		}
	}()
	return c, nil
}

func (c *command) close() {
	c.endAbort(nil)
	if err := errors.Join(c.Services.Close(), c.Cache.Close()); err != nil {
		c.Progress.Log("", err.Error())
	}
}

// report settles the results of a command.
func (c *command) report(ctx context.Context, name string, scenarios []result.Scenario) *result.Report {
	r := &result.Report{
		Command: name, FailOn: c.FailOn, ImportsOnly: c.ImportsOnly, Interrupted: ctx.Err() != nil,
		DurationMS: time.Since(c.Start).Milliseconds(), Scenarios: scenarios,
	}
	r.Settle()
	return r
}
