// Harvest collects ISO 19115 metadata from THREDDS, GeoNetwork and CSW servers
// into a folder that feeds catalogs. Run "harvest demo" to see it work, and
// "harvest --help" for its commands.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/harvest/harvest/downloader"
)

// exitCode is an error whose message has been printed already.
type exitCode int

const (
	exitComplete    exitCode = 0
	exitNothing     exitCode = 1
	exitUsage       exitCode = 2
	exitPartial     exitCode = 3
	exitInterrupted exitCode = 130
)

func (c exitCode) Error() string { return fmt.Sprintf("exit status %d", int(c)) }

var exitCodes = map[downloader.Outcome]exitCode{
	downloader.Complete: exitComplete, downloader.Nothing: exitNothing,
	downloader.Partial: exitPartial, downloader.Interrupted: exitInterrupted,
}

// usageError is a mistake in the command line or a job file.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func main() {
	if os.Getenv("GOGC") == "" {
		go tuneGC()
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process at once
	os.Exit(int(run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr)))
}

func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) exitCode {
	console := newConsole(stdin, stdout, stderr)
	app := newApp(console)
	err := app.RunContext(ctx, append([]string{app.Name}, flagsFirst(app.Commands, args)...))
	if writeErr := console.close(); writeErr != nil {
		err = fmt.Errorf("writing the output: %w", writeErr)
	}
	if code, printed := errors.AsType[exitCode](err); printed || err == nil {
		return code
	}
	if ctx.Err() != nil {
		return exitInterrupted
	}
	console.sayf("harvest: %v", err)
	if _, isUsage := errors.AsType[usageError](err); isUsage {
		return exitUsage
	}
	return exitNothing
}
