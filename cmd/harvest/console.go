package main

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"
)

// console is the program's one way to the terminal: data to standard output,
// messages to standard error. It is safe for concurrent use.
type console struct {
	stdin  io.Reader
	stderr io.Writer

	mu       sync.Mutex
	stdout   *bufio.Writer
	flusher  *time.Timer
	terminal *os.File // standard error, if it is one
	status   string   // the progress line now showing
}

// flushDelay keeps a pipe current without a system call for every line.
const flushDelay = 50 * time.Millisecond

func newConsole(stdin io.Reader, stdout, stderr io.Writer) *console {
	c := &console{stdin: stdin, stdout: bufio.NewWriterSize(stdout, 64<<10), stderr: stderr}
	if file, ok := stderr.(*os.File); ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" {
		c.terminal = file
	}
	return c
}

// Write writes data to standard output.
func (c *console) Write(data []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.flusher == nil {
		c.flusher = time.AfterFunc(flushDelay, func() { _ = c.close() }) // a write error is sticky, so run reports it
	}
	return c.stdout.Write(data)
}

// close flushes standard output.
func (c *console) close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.flush()
}

func (c *console) flush() error {
	if c.flusher != nil {
		c.flusher.Stop()
		c.flusher = nil
		c.showStatus("")
	}
	return c.stdout.Flush()
}

// print writes one line of data.
func (c *console) print(line string) error {
	_, err := c.Write([]byte(printable(line) + "\n"))
	return err
}

// printJSON writes value on one line.
func printJSON[T any](c *console, value T) error {
	_, err := c.Write(append(marshal(value), '\n'))
	return err
}

// marshal leaves & in URLs readable. T must be a type that always encodes.
func marshal[T any](value T) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}

// sayf writes one line of a message, after the data written so far.
func (c *console) sayf(format string, args ...any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	_ = c.flush() // a write error is sticky, so run reports it
	c.showStatus("")
	fmt.Fprintln(c.stderr, printable(fmt.Sprintf(format, args...)))
}

// messageWriter passes whole lines to sayf.
type messageWriter struct{ *console }

func (w messageWriter) Write(line []byte) (int, error) {
	w.sayf("%s", bytes.TrimSuffix(line, []byte("\n")))
	return len(line), nil
}

// setStatus shows a line that the next one replaces, on a terminal only.
func (c *console) setStatus(line string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.showStatus(line)
}

func (c *console) showStatus(line string) {
	if c.terminal == nil || line == c.status {
		return
	}
	width, _, _ := term.GetSize(int(c.terminal.Fd()))
	width = cmp.Or(max(width, 0), 80) - 1
	// Spaces, not an escape sequence, so that any Windows console works too.
	fmt.Fprintf(c.terminal, "\r%-*.*s\r", min(len(c.status), width), width, line)
	c.status = line
}

// printable spells out what could move the cursor, recolour the terminal or
// reorder text, since much of what is printed comes from servers.
func printable(text string) string {
	unsafe := func(r rune) bool { return !unicode.IsGraphic(r) }
	if !strings.ContainsFunc(text, unsafe) && utf8.ValidString(text) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		if unsafe(r) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
