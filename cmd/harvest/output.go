package main

import (
	"context"
	"fmt"
	"sync"

	"github.com/urfave/cli/v2"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/downloader"
	"github.com/harvest/harvest/internal/mirror/changelog"
)

// output shows one command's work as its flags ask.
type output struct {
	*console
	json, quiet, debug bool

	mu      sync.Mutex
	changes int // written to the JSON object so far
}

func newOutput(c *cli.Context, console *console) *output {
	return &output{console: console, json: c.Bool("json"), quiet: c.Bool("quiet"), debug: c.Bool("debug")}
}

// harvest runs tasks, showing their progress and changes.
func (o *output) harvest(ctx context.Context, tasks []downloader.Task) []*downloader.Report {
	bars := make([]*progress, len(tasks))
	for i := range tasks {
		d, bar := &tasks[i].Downloader, &progress{source: tasks[i].Downloader.Name}
		bars[i], d.OnListed = bar, bar.endListing
		d.OnDecision = func(decision collectors.Decision) {
			if decision.Verdict == collectors.Kept && !decision.Branch {
				bar.update(func(p *progress) { p.listed++ })
			}
			o.showDecision(decision)
		}
		d.OnEvent = func(event downloader.Event) {
			bar.update(func(p *progress) {
				if event.Kind == downloader.Failed {
					p.failed++
				}
				if event.Kind != downloader.Removed && event.Kind != downloader.Held {
					p.done++
				}
			})
			o.showEvent(event, &tasks[i])
		}
	}
	if o.terminal != nil && !o.quiet && len(tasks) > 0 && tasks[0].List == nil {
		defer showProgress(o.console, bars)()
	}
	return downloader.RunAll(ctx, tasks...)
}

func (o *output) list(ref collectors.Ref) error {
	if o.json {
		return printJSON(o.console, ref)
	}
	return o.print(ref.URL)
}

func (o *output) showDecision(d collectors.Decision) {
	if !o.debug || d.Verdict == collectors.Notice {
		return
	}
	what := "record"
	if d.Branch {
		what = "catalog"
	}
	o.sayf("%s %s: %s", what, d.Subject, describeVerdict(d.Verdict, d.Reason))
}

func describeVerdict(verdict collectors.Verdict, reason string) string {
	switch {
	case reason == "":
		return string(verdict)
	case verdict == collectors.Skipped || verdict == collectors.NotSelected:
		return fmt.Sprintf("%s by %s", verdict, reason)
	}
	return fmt.Sprintf("%s (%s)", verdict, reason)
}

func (o *output) showEvent(e downloader.Event, task *downloader.Task) {
	if o.debug {
		o.sayf("%s", describeEvent(e))
	}
	switch {
	case e.Kind == downloader.Unchanged || task.List != nil:
	case o.json:
		addChange(o, e)
	case task.Downloader.DryRun && e.Kind != downloader.Failed && e.Kind != downloader.Dropped:
		_ = o.print("would be " + describeEvent(e)) // reported when the console closes
	}
}

func describeEvent(e downloader.Event) string {
	return describeChange(changelog.Line{
		Change: string(e.Kind), File: e.File, PreviousFile: e.PreviousFile, URL: e.URL, Identifier: e.Identifier,
		PreviousIdentifier: e.PreviousIdentifier, Fields: e.Fields, Until: e.Until, Step: e.Step, Reason: e.Reason,
	})
}

// The JSON report is one object. Its changes are written as they happen and its
// totals last, so that a million changes need no memory.

func addChange[T any](o *output, change T) {
	o.mu.Lock()
	defer o.mu.Unlock()
	prefix := ",\n"
	if o.changes++; o.changes == 1 {
		prefix = `{"changes":[` + "\n"
	}
	_, _ = o.Write(append([]byte(prefix), marshal(change)...)) // reported when the console closes
}

// finishJSON adds the fields of totals, a struct, and ends the object.
func finishJSON[T any](o *output, totals T) {
	if !o.json {
		return
	}
	prefix := "\n],"
	if o.changes == 0 {
		prefix = `{"changes":[],`
	}
	fmt.Fprintf(o, "%s%s\n", prefix, marshal(totals)[1:])
}
