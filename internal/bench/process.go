package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"time"
)

// The bench starts copies of itself, and gives one of these as the first argument.
const (
	launcherRole = "launcher"
	libraryRole  = "library"
)

// runAsChild returns only if this process has neither role.
func runAsChild() {
	if len(os.Args) < 4 {
		return
	}
	switch os.Args[1] {
	case launcherRole:
		exit(launch(os.Args[2], os.Args[3:]))
	case libraryRole:
		exit(harvestWithLibrary(os.Args[2], os.Args[3:]))
	}
}

// usage is what one process cost, and how it ended.
type usage struct {
	Started   time.Time
	Wall, CPU time.Duration
	PeakRSS   int64 // in bytes, or zero where the system does not tell
	ExitCode  int
	Stderr    string `json:"-"` // the end of its standard error
}

// timeCommand runs a command with its standard output in a file. It goes
// through a launcher because on Linux a child's peak RSS starts at its
// parent's, and this process holds the servers' data.
func timeCommand(ctx context.Context, stdout string, command []string) (usage, error) {
	self, err := os.Executable()
	if err != nil {
		return usage{}, err
	}
	stderr, err := os.Create(stdout + ".err")
	if err != nil {
		return usage{}, err
	}
	defer stderr.Close()
	launcher := exec.CommandContext(ctx, self, append([]string{launcherRole, stdout}, command...)...)
	launcher.Cancel = func() error { return launcher.Process.Signal(os.Interrupt) }
	launcher.Env = append(os.Environ(), "no_proxy=127.0.0.1")
	launcher.Stderr = stderr
	reply, launchErr := launcher.Output()

	said, err := os.ReadFile(stderr.Name())
	u := usage{Stderr: string(said[max(0, len(said)-2000):])}
	if err := errors.Join(launchErr, err); err != nil {
		return u, fmt.Errorf("%w\n%s", err, u.Stderr)
	}
	err = json.Unmarshal(reply, &u)
	return u, err
}

// launch runs a command and prints its usage.
func launch(stdout string, command []string) error {
	out, err := os.Create(stdout)
	if err != nil {
		return err
	}
	defer out.Close()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	child := exec.CommandContext(ctx, command[0], command[1:]...)
	child.Stdout, child.Stderr = out, os.Stderr

	started := time.Now()
	err = child.Run()
	state := child.ProcessState
	if state == nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(usage{
		Started:  started,
		Wall:     time.Since(started),
		CPU:      state.UserTime() + state.SystemTime(),
		PeakRSS:  peakRSS(state),
		ExitCode: state.ExitCode(),
	})
}
