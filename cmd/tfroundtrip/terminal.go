package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/tfroundtrip/tfroundtrip/internal/base/console"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/login"
	"github.com/tfroundtrip/tfroundtrip/internal/output/progress"
	"github.com/tfroundtrip/tfroundtrip/internal/output/report/inert"
	"github.com/tfroundtrip/tfroundtrip/result"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

var errInterrupted = errors.New("it was interrupted")

// runInteractive runs a workflow with progress on standard error, approval from the
// terminal, and interrupts: the first stops the work, the second the clean-up.
func (s *settings) runInteractive(workflow func(context.Context, runner.Options) error) error {
	options, err := s.resolve()
	if err != nil {
		return err
	}
	live := console.CanRedraw && isTerminal(os.Stderr) && os.Getenv("CI") == ""
	display := progress.New(os.Stderr, live, colored(os.Stderr))
	defer display.Close()
	console.Share(display)
	defer console.Dismiss()

	ctx, stop := context.WithCancelCause(context.Background())
	defer stop(nil)
	if logins := rememberLogins(); logins != nil {
		defer logins.Close()
		ctx = login.NewContext(ctx, logins)
	}
	abort, signals := make(chan struct{}), make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// Taking it makes a write to a closed pipe an error, not the end before destroy.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	go func() {
		<-signals
		console.Dismiss()
		if s.creates {
			display.Log("", "Stopping. What was created will be destroyed; interrupt again to leave it.")
		} else {
			display.Log("", "Stopping.")
		}
		stop(errInterrupted)
		// A closing terminal hangs up more than once, and means it only once.
		for received := range signals {
			if received != syscall.SIGHUP {
				break
			}
		}
		if s.creates {
			display.Log("", "Stopping the clean-up. `tfroundtrip cleanup` can finish it.")
		}
		close(abort)
	}()

	options.Progress, options.Abort, options.Approve = display, abort, s.approve
	err = workflow(ctx, options)
	if errors.Is(err, runner.ErrNotApproved) && !isTerminal(os.Stdin) {
		return fmt.Errorf("%w; there is no terminal to ask on, so add --auto-approve", err)
	}
	return err
}

// rememberLogins gives nil if there is no terminal to ask on. It does after a failure too,
// which only means that a login program may ask more than once.
func rememberLogins() *login.Cache {
	self, err := os.Executable()
	if err != nil || !console.IsRelayed() {
		return nil
	}
	logins, _ := login.Start(self)
	return logins
}

type reportFunc = func(context.Context, runner.Options) (*result.Report, error)

// report is runInteractive for a workflow that ends in a report.
func (s *settings) report(out *output, workflow reportFunc) error {
	if err := out.check(); err != nil {
		return err
	}
	var r *result.Report
	if err := s.runInteractive(func(ctx context.Context, options runner.Options) (err error) {
		r, err = workflow(ctx, options)
		return err
	}); err != nil {
		return err
	}
	return out.finish(r)
}

// with gives a workflow of runner its request.
func with[R any](workflow func(context.Context, R, runner.Options) (*result.Report, error), request R) reportFunc {
	return func(ctx context.Context, options runner.Options) (*result.Report, error) {
		return workflow(ctx, request, options)
	}
}

func (s *settings) approve(ctx context.Context, risks []string) bool {
	if s.autoApprove {
		return true
	}
	fmt.Fprintln(os.Stderr, "This will create and then destroy what may be real infrastructure:")
	for _, risk := range risks {
		fmt.Fprintln(os.Stderr, " ", inert.Line(risk))
	}
	if !isTerminal(os.Stdin) {
		return false
	}
	fmt.Fprint(os.Stderr, "Only 'yes' will be accepted to continue: ")
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n') // The end of input is not "yes".
		answer <- strings.TrimSpace(line)
	}()
	select {
	case line := <-answer:
		return line == "yes"
	case <-ctx.Done():
		return false
	}
}
