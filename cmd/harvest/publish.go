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
	target := job.Target{Kind: publish.Kind(protocol), URL: args[1], Dir: args[0]}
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

// publish publishes to the targets and sums up each. idle are the job's other targets.
func (o *output) publish(ctx context.Context, targets, idle []job.Target) []*publish.Report {
	for i, target := range targets {
		targets[i].OnChange = func(change publish.Change) { o.showPublished(change, target.DryRun) }
	}
	reports := publish.Run(ctx, slices.Concat(targets, idle)...)[:len(targets)]
	for _, r := range reports {
		if o.quiet && r.Outcome == downloader.Complete && r.Lost == 0 {
			continue
		}
		o.sayf("publish %s: %s", r.Label(), publishHeadline(r))
		for _, line := range slices.Concat(publishRemarks(r), publishFaults(r)) {
			o.sayf("  %s", line)
		}
	}
	return reports
}

func publishHeadline(r *publish.Report) string {
	state := string(r.Outcome)
	if r.Outcome == downloader.Nothing {
		state = "nothing published"
	}
	if r.DryRun {
		state += "; dry run"
	}
	return fmt.Sprintf("%s (%s)", counts(
		tally{r.Inserted, "inserted"}, tally{r.Updated, "updated"}, tally{r.Unchanged, "unchanged"},
		tally{r.Withdrawn, "withdrawn"}, tally{r.Withheld, "withheld"}, tally{r.Failed, "failed"}), state)
}

func publishRemarks(r *publish.Report) (lines []string) {
	add := func(n int, what string) {
		if n > 0 {
			lines = append(lines, count(n, "record")+": "+what)
		}
	}
	add(r.Lost, fmt.Sprintf("lost by the catalog, of %d verified", r.Verified))
	add(r.WithErrors, "sent with errors; harvest check names them, and a job's check key withholds them")
	add(r.Gone, "left the folder, kept in the catalog; --prune withdraws such records")
	return append(lines, r.Notices...)
}

// publishFaults say why a run was not complete, the gravest first.
func publishFaults(r *publish.Report) (lines []string) {
	if r.Reason != "" {
		lines = append(lines, r.Reason)
	}
	lines = append(lines, r.Problems...)
	for _, change := range r.Unsent {
		lines = append(lines, fmt.Sprintf("%s: %s: %s", change.Action, cmp.Or(change.File, change.Identifier), change.Cause))
	}
	if more := r.Failed + r.Withheld - len(r.Unsent); more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more; harvest log, --json or --debug lists each", more))
	}
	return lines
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
