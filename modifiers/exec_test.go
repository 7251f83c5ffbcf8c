package modifiers_test

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/harvest/harvest/modifiers"
	"github.com/harvest/harvest/testdata/records"
)

// asProgram, as the first argument, makes the test binary the program to run.
const asProgram = "as-program"

func TestMain(m *testing.M) {
	if len(os.Args) > 2 && os.Args[1] == asProgram {
		os.Exit(program(os.Args[2], os.Args[3:]))
	}
	os.Setenv("GORACE", "atexit_sleep_ms=0") // or each program lingers for a second
	os.Exit(m.Run())
}

func program(action string, args []string) (exitCode int) {
	switch action {
	case "identify":
		input, _ := io.ReadAll(os.Stdin)
		dir, _ := os.Getwd()
		fmt.Print(strings.Replace(string(input), "buoy/7", filepath.Base(dir)+":"+strings.Join(args, ","), 1))
	case "print":
		fmt.Print(strings.Join(args, " "))
	case "flood":
		for {
			fmt.Print(records.Buoy)
		}
	case "hang":
		time.Sleep(time.Hour)
	case "fail":
		fmt.Print(records.Buoy)
		fmt.Fprintln(os.Stderr, "no\nstylesheet")
		return 3
	}
	return 0
}

func runProgram(t *testing.T, options modifiers.ExecOptions, args string) (identifier string, err error) {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	modify, err := modifiers.Parse("exec='"+self+"' "+asProgram+" "+args, modifiers.Options{Exec: options})
	if err != nil {
		t.Fatal(err)
	}
	r := newRecord(t, records.Buoy)
	err = modify(r)
	return r.FileIdentifier(), err
}

func TestExecUsesNoShell(t *testing.T) {
	dir := t.TempDir()
	got, err := runProgram(t, modifiers.ExecOptions{Dir: dir}, `identify $HOME * ; | "a b" #top ''`)
	if want := filepath.Base(dir) + ":$HOME,*,;,|,a b,#top,"; err != nil || got != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestExecFailuresLeaveTheRecord(t *testing.T) {
	for _, c := range []struct {
		args    string
		options modifiers.ExecOptions
		want    string
	}{
		{args: "fail", want: `exit status 3, saying "no stylesheet"`},
		{args: "print", want: "an empty reply"},
		{args: "print done", want: `got text saying "done" instead of an ISO record`},
		{args: "print <a/>", want: "the root <a>"},
		{"flood", modifiers.ExecOptions{MaxSize: 1 << 20}, "larger than the limit of 1.0 MiB"},
		{"hang", modifiers.ExecOptions{Timeout: 50 * time.Millisecond}, "no result within 50ms"},
	} {
		got, err := runProgram(t, c.options, c.args)
		if wantError(t, c.args, err, c.want); got != "buoy/7" {
			t.Errorf("%s changed the record", c.args)
		}
	}
}
