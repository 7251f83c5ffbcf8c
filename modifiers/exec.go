package modifiers

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/harvest/harvest/downloader"
	"github.com/harvest/harvest/internal/fetch"
	"github.com/harvest/harvest/internal/mirror/digest"
)

// ExecOptions says how [Exec] runs its program.
type ExecOptions struct {
	// Dir is the working directory. The default is the current one.
	Dir string
	// Timeout is how long one record may take. The default is a minute.
	Timeout time.Duration
	// MaxSize limits the output, in bytes. The default is 64 MiB.
	MaxSize int64
}

// Exec pipes each record through a program, without a shell. The program's
// output is checked as a download is. Editing the program, or a file that args
// name, such as a stylesheet, counts as changing the modifier.
func Exec(options ExecOptions, program string, args ...string) (downloader.Modifier, error) {
	path := program
	if filepath.Base(program) != program {
		path = options.resolve(program)
	}
	path, err := exec.LookPath(path)
	if err != nil {
		return nil, fmt.Errorf("cannot run %q: install it, or give its path: %w", program, errors.Unwrap(err))
	}
	options.Timeout, options.MaxSize = cmp.Or(options.Timeout, time.Minute), cmp.Or(options.MaxSize, fetch.DefaultMaxSize)
	inputs := []string{fileSum(path)}
	for _, arg := range args {
		inputs = append(inputs, arg, fileSum(options.resolve(arg)))
	}
	return downloader.Modifier(func(r *downloader.Record) error {
		output, err := options.run(r.Context(), path, args, r.Bytes())
		if err == nil {
			err = r.SetBytes(output)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", filepath.Base(program), err)
		}
		return nil
	}).Named("exec="+filepath.Base(program), inputs...), nil
}

func (o ExecOptions) resolve(path string) string {
	if !filepath.IsAbs(path) {
		path, _ = filepath.Abs(filepath.Join(o.Dir, path)) // on failure it is simply not found
	}
	return path
}

// fileSum returns "" for anything but a readable regular file.
func fileSum(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > fetch.DefaultMaxSize {
		return ""
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return ""
	}
	return digest.Bytes(content).String()
}

func (o ExecOptions) run(ctx context.Context, path string, args []string, input []byte) ([]byte, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, o.Timeout, fmt.Errorf("no result within %v; raise --exec-timeout if it is only slow", o.Timeout))
	defer cancel()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	stdout := &cappedBuffer{room: o.MaxSize, full: func() {
		stop(fmt.Errorf("its output is larger than the limit of %s", humanize.IBytes(uint64(o.MaxSize))))
	}}
	stderr := &cappedBuffer{room: 4 << 10, full: func() {}}

	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = o.Dir, bytes.NewReader(input), stdout, stderr, time.Second
	killWithChildren(cmd)
	err := cmd.Run()
	if words := strings.Join(strings.Fields(string(stderr.data)), " "); err != nil && words != "" {
		err = fmt.Errorf("%w, saying %.300q", err, words)
	}
	return stdout.data, cmp.Or(context.Cause(ctx), err)
}

// cappedBuffer discards what exceeds its room, and then calls full.
type cappedBuffer struct {
	data []byte
	room int64
	full func()
}

func (b *cappedBuffer) Write(p []byte) (int, error) {
	kept := p[:min(int64(len(p)), b.room)]
	if b.data, b.room = append(b.data, kept...), b.room-int64(len(kept)); len(kept) < len(p) {
		b.full()
	}
	return len(p), nil
}
