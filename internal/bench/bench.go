package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/harvest/harvest/internal/sample"
)

const (
	exitPartial = 3
	maxRuns     = 50 // of a side that is rerun until complete
)

type bench struct {
	options
	programs programs
	work     string
	progress io.Writer
}

// A trial is one timing of a side. If that took several runs, it is their sum.
type trial struct {
	output
	wall, cpu time.Duration
	floor     time.Duration // requests × latency ÷ workers
	lastReply time.Duration // from the start, of any host but a slow one
	peakRSS   int64
	requests  int64
	runs      int
}

// results holds each side's trials under "scenario/side".
type results map[string][]trial

// measure runs every scenario once before it repeats any, so that a busy spell
// on the machine spoils one trial of a side and not its median. It goes on after a
// scenario fails, so that the others' figures are not lost.
func (b bench) measure(ctx context.Context, chosen []scenario) (results, error) {
	measured, failures := results{}, make([]error, len(chosen))
	for range b.repeat {
		for i, s := range chosen {
			if failures[i] != nil || ctx.Err() != nil {
				continue
			}
			if err := b.round(ctx, s, measured); err != nil {
				failures[i] = fmt.Errorf("%s: %w", s.name, err)
			}
		}
	}
	return measured, errors.Join(failures...)
}

func (b bench) round(ctx context.Context, s scenario, measured results) error {
	tb, err := openTestbed(s.site, b.work)
	defer tb.close()
	if err != nil {
		return err
	}
	for _, side := range s.sides {
		if b.programs[side.program] == nil {
			continue
		}
		key := s.key(side.name)
		t, err := b.try(ctx, tb, side, key)
		if err != nil {
			return fmt.Errorf("%s: %w", side.name, err)
		}
		measured[key] = append(measured[key], t)
		fmt.Fprintf(b.progress, "%-36s %v\n", key, t.wall.Round(time.Millisecond))
	}
	return nil
}

func (b bench) try(ctx context.Context, tb *testbed, s side, key string) (t trial, err error) {
	command, err := b.prepare(ctx, tb, s, key)
	if err != nil {
		return t, err
	}
	tb.requests.Store(0)
	for t.runs < max(s.nights, 1) || s.reruns && t.records < tb.records() && t.runs < maxRuns {
		if s.nights > 0 {
			if err := sample.Elapse(tb.out, 24*time.Hour); err != nil {
				return t, err
			}
		}
		// Finish earlier work now, so that it is not timed as this side's.
		runtime.GC()
		flushDisks()
		u, err := timeCommand(ctx, tb.stdout, command)
		if err != nil {
			return t, err
		}
		if u.ExitCode != 0 && !(s.partial && u.ExitCode == exitPartial) && !(s.reruns && (u.ExitCode == 1 || u.ExitCode == exitPartial)) {
			return t, fmt.Errorf("exit code %d\n%s", u.ExitCode, u.Stderr)
		}
		found, err := s.count(tb)
		if err != nil {
			return t, err
		}
		t.runs++
		t.wall += u.Wall
		t.cpu += u.CPU
		t.written += found.written
		t.records, t.peakRSS = found.records, max(t.peakRSS, u.PeakRSS)
		t.lastReply = time.Unix(0, tb.lastReply.Load()).Sub(u.Started)
	}
	if t.records != tb.records() {
		return t, fmt.Errorf("produced %d records of %d", t.records, tb.records())
	}
	t.requests = tb.requests.Load()
	if tb.latency > 0 {
		t.floor = time.Duration(t.requests) * tb.latency / time.Duration(tb.workers)
	}
	return t, nil
}

// prepare readies the folder and input of a side, and returns its command.
func (b bench) prepare(ctx context.Context, tb *testbed, s side, key string) ([]string, error) {
	if !s.second {
		if err := tb.clearFolder(); err != nil {
			return nil, err
		}
	}
	if s.prepare != nil {
		if err := s.prepare(tb, ctx); err != nil {
			return nil, err
		}
	}
	args := s.args(tb)
	if b.profiles == "" || s.cliOnly || s.program != cli && s.program != library {
		return slices.Concat(b.programs[s.program], args), nil
	}
	profile := filepath.Join(b.profiles, strings.NewReplacer("/", "-", " ", "-").Replace(key)+".pprof")
	return slices.Concat(b.programs[library], slices.Insert(args, 1, "--cpuprofile", profile)), os.MkdirAll(b.profiles, 0o777)
}
