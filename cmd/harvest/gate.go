package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/harvest/harvest/downloader"
	"github.com/harvest/harvest/internal/job"
	"github.com/harvest/harvest/internal/record/rules"
)

// gate is a job's check of one folder. Its JSON form is part of the job's report.
type gate struct {
	Dir               string             `json:"dir"`
	Outcome           downloader.Outcome `json:"outcome"`
	Reason            string             `json:"reason,omitempty"` // why it could not run
	Records           int                `json:"records"`
	RecordsWithErrors int                `json:"records_with_errors"`
	Errors            int                `json:"errors"`
	Warnings          int                `json:"warnings"`

	settings job.Check
	stopped  map[string]string // the errors of each file that has any
	err      error
}

// setGates returns a gate for each folder that the job harvests into or publishes, and
// gives each target its own. A target runs it, once the folder cannot change any more.
func (o *output) setGates(ctx context.Context, j *job.Job, previews previews) (gates []*gate) {
	if j.Check == nil {
		return nil
	}
	gateOf := func(dir string, dryRun bool) *gate {
		if i := slices.IndexFunc(gates, func(g *gate) bool { return realPath(g.Dir) == realPath(dir) }); i >= 0 {
			return gates[i]
		}
		g := &gate{Dir: dir, settings: *j.Check}
		if g.settings.Preview, g.settings.Page = previews.of(dir), j.PageOf(dir); dryRun {
			g.settings.Page = ""
		}
		gates = append(gates, g)
		return g
	}
	for _, task := range j.Tasks {
		gateOf(task.Downloader.Dir, task.Downloader.DryRun)
	}
	for i, target := range j.Targets {
		g := gateOf(target.Dir, target.DryRun)
		j.Targets[i].Gate = func() (map[string]string, error) {
			o.runGate(ctx, g)
			return g.stopped, g.err
		}
	}
	return gates
}

// runGate checks the folder and sums that up, unless it has been done.
func (o *output) runGate(ctx context.Context, g *gate) {
	if g.Outcome != "" {
		return
	}
	report, err := runCheck(ctx, g.Dir, g.settings)
	if g.Outcome, g.err = downloader.Nothing, err; ctx.Err() != nil {
		g.Outcome, g.err = downloader.Interrupted, context.Cause(ctx)
		return
	} else if err != nil {
		g.Reason = err.Error()
		o.sayf("check %s: %v", g.Dir, err)
		return
	}
	g.Records, g.RecordsWithErrors, g.Errors, g.Warnings = report.Records, report.RecordsWithErrors, report.Errors, report.Warnings
	g.stopped = map[string]string{}
	for _, file := range report.Files {
		for _, problem := range file.Problems {
			if problem.Severity == rules.Error {
				g.stopped[file.Path] = strings.TrimPrefix(g.stopped[file.Path]+"; "+problem.Message, "; ")
			}
		}
	}

	var lines []string
	for _, kind := range report.Kinds {
		if kind.Severity == rules.Error {
			lines = append(lines, fmt.Sprintf("%s: %s. %s", count(kind.Files, "file"), kind.Summary, kind.Remedy))
		}
	}
	if err := writePage(g.settings.Page, report); err != nil {
		g.Reason = err.Error()
		lines = append(lines, "the page was not written: "+g.Reason)
	}
	if g.Outcome = downloader.Complete; len(lines) > 0 {
		g.Outcome = downloader.Partial
	} else if o.quiet {
		return
	}
	o.sayf("check %s: %s, %d with errors, %s (%s)", g.Dir, count(g.Records, "record"), g.RecordsWithErrors, count(g.Warnings, "warning"), g.Outcome)
	for _, line := range lines {
		o.sayf("  %s", line)
	}
}
