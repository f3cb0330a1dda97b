package provider

import (
	"context"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"time"
)

// The faults that are not of the form EFFECT-on-CALL.
const (
	missingAction           = "missing-action"
	missingReplyField       = "missing-reply-field"
	missingReplyFieldStored = "missing-reply-field-stored"
	nilListElement          = "nil-list-element"
	wrongObject             = "wrong-object"
	inconsistentResult      = "inconsistent-result"
	perpetualDiff           = "perpetual-diff"
	blindRead               = "blind-read"
	lostValue               = "lost-value"
	lostZone                = "lost-zone"
	rememberedValue         = "remembered-value"
	exclusive               = "exclusive"
	exclusiveComputed       = "exclusive-computed"
	exclusiveAtPlan         = "exclusive-at-plan"
)

var (
	namedFaults = []string{
		missingAction, missingReplyField, missingReplyFieldStored, nilListElement, wrongObject, inconsistentResult,
		perpetualDiff, blindRead, lostValue, lostZone, rememberedValue, exclusive, exclusiveComputed, exclusiveAtPlan,
	}
	effects = []string{"panic", "exit", "kill", "oom", "hang", "stuck", "slow", "error", "leak"}
	// Each call panics in a function of its own, so that fingerprints differ.
	panics = map[string]func(){
		"validate": panicOnValidate, "plan": panicOnPlan, "create": panicOnCreate, "read": panicOnRead,
		"update": panicOnUpdate, "import": panicOnImport, "delete": panicOnDelete, "upgrade": panicOnUpgrade,
	}
)

func panicOnValidate() { panic("unknown validation type: 6") }
func panicOnPlan()     { panic("cannot plan this thing") }
func panicOnCreate()   { panic("cannot create this thing") }
func panicOnRead()     { panic("cannot read this thing") }
func panicOnUpdate()   { panic("cannot update this thing") }
func panicOnImport()   { panic("cannot import this thing") }
func panicOnDelete()   { panic("cannot delete this thing") }
func panicOnUpgrade()  { panic("cannot upgrade this thing") }

func knownFault(fault string) bool {
	effect, call, _ := strings.Cut(fault, "-on-")
	return slices.Contains(namedFaults, fault) || slices.Contains(effects, effect) && panics[call] != nil
}

// triggerFault sets off the object's fault, if it is of the form EFFECT-on-call.
func (o *object) triggerFault(ctx context.Context, call string) error {
	effect, found := strings.CutSuffix(text(o.Fault), "-on-"+call)
	if !found {
		return nil
	}
	switch effect {
	case "panic":
		panics[call]()
	case "exit":
		os.Exit(3)
	case "kill":
		return killSelf()
	case "oom":
		runOutOfMemory()
	case "hang":
		<-ctx.Done()
		return fmt.Errorf("%s of %s was stopped", call, text(o.Name))
	case "stuck":
		time.Sleep(time.Hour)
	case "slow":
		// A test that misses this file fails by itself.
		defer context.AfterFunc(ctx, func() { _ = os.WriteFile(text(o.Delay)+".stop", []byte("stop"), 0o600) })()
		awaitFile(text(o.Delay))
	case "error":
		return fmt.Errorf("%s of %s is not allowed", call, text(o.Name))
	case "leak":
		return fmt.Errorf("%s of %s is not allowed with %s", call, text(o.Name), text(o.Secret))
	}
	return nil
}

// awaitFile returns once a test has made the file.
func awaitFile(path string) {
	for {
		if _, err := os.Stat(path); err == nil {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
}

func killSelf() error {
	self, err := os.FindProcess(os.Getpid())
	if err != nil {
		return err
	}
	err = self.Kill()
	time.Sleep(time.Minute) // The signal may arrive after Kill has returned.
	return err
}

// stderr is the process's own. The plugin library later points os.Stderr at a gRPC stream.
var stderr = os.Stderr

// runOutOfMemory dies as the Go runtime does, without using any memory.
func runOutOfMemory() {
	fmt.Fprintf(stderr, "fatal error: out of memory\n\n%s", debug.Stack())
	os.Exit(2)
}

// flattenFirstAction assumes that nobody removes an action by hand.
func flattenFirstAction(actions []action) []action {
	return []action{actions[0]}
}

type createReply struct{ endpoint *string }

// readEndpoint assumes that every reply is complete.
func readEndpoint(reply createReply) string {
	return strings.ToLower(*reply.endpoint)
}

// expandItems assumes that no element is null or empty. Those reach it as nil,
// as they do in providers that are built on the older SDK.
func expandItems(items []*string) []*string {
	var request []*string
	for _, item := range items {
		var element any
		if text(item) != "" {
			element = *item
		}
		request = append(request, new(element.(string)))
	}
	return request
}
