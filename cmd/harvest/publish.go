package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/harvest/harvest/downloader"
	"github.com/harvest/harvest/internal/feed/publish"
	"github.com/harvest/harvest/internal/job"
)

func publishCommand(console *console) *cli.Command {
	subcommand := func(protocol job.Protocol, usage, example string) *cli.Command {
		return &cli.Command{
			Name: string(protocol), Usage: usage, ArgsUsage: "DIR URL", Description: "Examples:\n  " + example,
			Flags:  slices.Concat(flagsOf(protocol, job.TargetOptions...), flagsOf("", jsonFlag, quietFlag, debugFlag)),
			Action: func(c *cli.Context) error { return publishFolder(c, console, protocol) },
		}
	}
	return &cli.Command{
		Name: "publish", Usage: "make a catalog follow a folder", Action: unknownCommand,
		Subcommands: []*cli.Command{
			subcommand(job.CSW, "publish a folder through CSW transactions, as to pycsw",
				"harvest publish csw iso https://example.org/csw --prune"),
			subcommand(job.GeoNetwork, "publish a folder to GeoNetwork 3.2 or later",
				"harvest publish geonetwork iso https://example.org/geonetwork --user editor --group ocean --public"),
		},
	}
}

func publishFolder(c *cli.Context, console *console, protocol job.Protocol) error {
	args, err := arguments(c)
	if err != nil {
		return err
	}
	target := job.Target{Target: publish.Target{Kind: publish.Kind(protocol), URL: args[1], Dir: args[0]}}
	if err := applyFlags(c, job.TargetOptions, &target); err != nil {
		return err
	}
	credentialsFromEnvironment(&target.Network.User, &target.Network.Password)
	if err := target.Validate(); err != nil {
		return usageError{err}
	}
	out := newOutput(c, console)
	report := out.publish(c.Context, []job.Target{target}, nil)[0]
	finishJSON(out, report)
	return exitCodes[report.Outcome]
}

// publishReport is the JSON form of one target's result.
type publishReport struct {
	*publish.Report
	Name    string             `json:"name,omitempty"`
	DryRun  bool               `json:"dry_run,omitempty"`
	Outcome downloader.Outcome `json:"outcome"`
	Reason  string             `json:"reason,omitempty"`
}

// maxRefusals is how many refused records a summary names.
const maxRefusals = 50

// publish publishes to the targets and sums up each. idle are the job's other targets.
func (o *output) publish(ctx context.Context, targets []job.Target, idle []publish.Target) (reports []publishReport) {
	all := make([]publish.Target, len(targets))
	refusals := make([][]string, len(targets))
	for i, target := range targets {
		all[i] = target.Target
		all[i].OnChange = func(change publish.Change) {
			if change.Action == publish.Failed && len(refusals[i]) < maxRefusals {
				refusals[i] = append(refusals[i], fmt.Sprintf("failed: %s: %s", cmp.Or(change.File, change.Identifier), change.Cause))
			}
			o.showPublished(change, target.DryRun)
		}
	}
	for i, result := range publish.Run(ctx, append(all, idle...)...)[:len(targets)] {
		reports = append(reports, o.summarisePublished(ctx, targets[i], result, refusals[i]))
	}
	return reports
}

func (o *output) summarisePublished(ctx context.Context, target job.Target, result *publish.Report, refusals []string) publishReport {
	report := publishReport{Report: result, Name: target.Name, DryRun: target.DryRun, Outcome: publishOutcome(ctx, result)}
	if result.Err != nil && report.Outcome != downloader.Interrupted {
		report.Reason, refusals = result.Err.Error(), append(refusals, result.Err.Error())
	}
	if o.quiet && report.Outcome == downloader.Complete {
		return report
	}

	state := string(report.Outcome)
	if target.DryRun {
		state += "; dry run"
	}
	o.sayf("publish %s: %s (%s)", cmp.Or(target.Name, result.Target), counts(
		tally{result.Inserted, "inserted"}, tally{result.Updated, "updated"}, tally{result.Unchanged, "unchanged"},
		tally{result.Withdrawn, "withdrawn"}, tally{result.Failed, "failed"}), state)
	if result.Gone > 0 {
		o.sayf("  %s: left the folder, kept in the catalog; --prune withdraws such records", count(result.Gone, "record"))
	}
	for _, line := range slices.Concat(result.Notices, result.Problems, refusals) {
		o.sayf("  %s", line)
	}
	if result.Failed > maxRefusals {
		o.sayf("  and %d more failed; --json or --debug lists each", result.Failed-maxRefusals)
	}
	return report
}

func (o *output) showPublished(change publish.Change, planned bool) {
	line := fmt.Sprintf("%s %s (%s)", change.Action, cmp.Or(change.File, change.Identifier), cmp.Or(change.Cause, change.Identifier))
	if o.debug {
		o.sayf("%s", line)
	}
	if o.json {
		addChange(o, change)
	} else if planned && change.Action != publish.Failed {
		_ = o.print("would be " + line) // reported when the console closes
	}
}

func publishOutcome(ctx context.Context, r *publish.Report) downloader.Outcome {
	switch {
	case r.Err != nil && ctx.Err() != nil:
		return downloader.Interrupted
	case r.Err == nil && r.Failed == 0 && len(r.Problems) == 0:
		return downloader.Complete
	case r.Inserted+r.Updated+r.Unchanged+r.Withdrawn == 0:
		return downloader.Nothing
	}
	return downloader.Partial
}
