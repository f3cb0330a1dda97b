package terragrunt

import (
	"bytes"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/workspace"
)

// Terragrunt is given this very program as its engine, under the name standInName. Each
// time it is started, it asks us what to do. So a call's environment, which holds
// credentials, reaches us over loopback and is never written to disk.
const (
	standInName = "tfroundtrip-engine"
	// addressVariable holds our address and a token, with a space between them.
	addressVariable = "TFROUNDTRIP_TERRAGRUNT"
)

// init runs before any main function, so the stand-in also works in a program that uses the library.
func init() {
	if strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe") != standInName {
		return
	}
	err := runStandIn()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		os.Exit(exit.ExitCode())
	} else if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// call is one start of the engine by Terragrunt.
type call struct {
	Token, Dir string
	Args, Env  []string
}

func (c call) command() string { return lo.FirstOrEmpty(c.Args) }

// answer tells the stand-in what to do. With no field set, it succeeds and does nothing.
type answer struct {
	// Engine is a program to run with the call's arguments.
	Engine string
	// Refusal is an error to fail with.
	Refusal string
}

func runStandIn() error {
	address, token, _ := strings.Cut(os.Getenv(addressVariable), " ")
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	if dir, err = filepath.EvalSymlinks(dir); err != nil {
		return err
	}
	conn, err := net.Dial("tcp", address)
	if err != nil {
		return err
	}
	defer conn.Close()
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, addressVariable+"=")
	})
	c := call{Token: token, Dir: dir, Args: os.Args[1:], Env: env}
	if err := json.NewEncoder(conn).Encode(c); err != nil {
		return err
	}
	var a answer
	switch err := json.NewDecoder(conn).Decode(&a); {
	case errors.Is(err, io.EOF):
		return nil // We have died. Terragrunt continues, so that its after hooks run.
	case err != nil:
		return err
	case a.Refusal != "":
		return errors.New(a.Refusal)
	case a.Engine == "":
		return nil
	}
	return runEngine(a.Engine, c, conn)
}

// runEngine runs the real engine, and sends us what `output` prints.
func runEngine(engine string, c call, conn net.Conn) error {
	var printed bytes.Buffer
	cmd := exec.Command(engine, c.Args...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = c.Env, os.Stdin, os.Stdout, os.Stderr
	if c.command() == "output" {
		cmd.Stdout = io.MultiWriter(os.Stdout, &printed)
	}
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() { _ = cmd.Process.Signal(<-interrupts) }() // The engine may have ended.
	if err := cmd.Wait(); err != nil {
		return err
	}
	if err := json.NewEncoder(conn).Encode(printed.String()); err != nil {
		return err
	}
	// We close the connection once we have taken note, which must be before Terragrunt continues.
	_, err := io.Copy(io.Discard, conn)
	return err
}

// standIn is our end: it answers the calls.
type standIn struct {
	// path is the program for Terragrunt to run, and variable an entry for its environment.
	path, variable string
	listener       net.Listener
}

// startStandIn puts the program in the folder work. decide may take as long as it likes.
// printed gets the standard output of each `output` command that succeeds.
func startStandIn(work string, decide func(call) answer, printed func(call, string)) (*standIn, error) {
	path := filepath.Join(work, standInName)
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	if err := workspace.LinkOrCopy(self, path); err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	token := rand.Text()
	serve := func(conn net.Conn) {
		defer conn.Close()
		var c call
		decoder := json.NewDecoder(io.LimitReader(conn, maxMessages))
		if decoder.Decode(&c) != nil || subtle.ConstantTimeCompare([]byte(c.Token), []byte(token)) != 1 {
			return
		}
		var text string
		if json.NewEncoder(conn).Encode(decide(c)) == nil && decoder.Decode(&text) == nil && text != "" {
			printed(c, text)
		}
	}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go serve(conn)
		}
	}()
	variable := addressVariable + "=" + listener.Addr().String() + " " + token
	return &standIn{path: path, variable: variable, listener: listener}, nil
}

// maxMessages bounds what one connection may send, in bytes.
const maxMessages = 256 << 20
