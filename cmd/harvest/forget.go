package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/harvest/harvest/downloader"
	"github.com/harvest/harvest/internal/feed/publish"
	"github.com/harvest/harvest/internal/job"
)

func forgetCommand(console *console) *cli.Command {
	return &cli.Command{
		Name: "forget", Usage: "remove a retired source's files and history from a folder, or a retired target's history", ArgsUsage: "DIR NAME",
		Description: "Examples:\n  harvest forget iso modis --dry-run",
		Flags:       append(flagsOf("", job.Select(job.SourceOptions, "dry-run")...), flagsOf("", jsonFlag, quietFlag)...),
		Action:      func(c *cli.Context) error { return forget(c, console) },
	}
}

func forget(c *cli.Context, console *console) error {
	args, err := arguments(c)
	if err != nil {
		return err
	}
	dir, name := args[0], args[1]
	status, err := readStatus(dir) // first, so that a mistyped folder is not created
	if err != nil {
		return err
	}
	all := status.health()
	switch i := slices.IndexFunc(all, func(h health) bool { return h.name == name }); {
	case i >= len(status.Sources):
		return newOutput(c, console).forgetTarget(dir, name, c.Bool("dry-run"))
	case i >= 0 || len(status.Publish) == 0:
		return newOutput(c, console).forgetSource(dir, name, c.Bool("dry-run"))
	}
	var names []string
	for _, h := range all {
		names = append(names, strconv.Quote(h.name))
	}
	return fmt.Errorf("%s has no source or target called %q; it has %s", dir, name, strings.Join(names, ", "))
}

var forgetStates = map[bool]string{false: "forgotten", true: "dry run"}

func (o *output) forgetTarget(dir, name string, dryRun bool) error {
	report, err := publish.Forget(dir, name, dryRun)
	if err != nil {
		return err
	}
	if finishJSON(o, report); !o.quiet {
		o.sayf("target %s: %s left in the catalog (%s)", name, count(report.Records, "record"), forgetStates[dryRun])
	}
	return nil
}

func (o *output) forgetSource(dir, name string, dryRun bool) error {
	task := downloader.Task{Downloader: downloader.XmlDownloader{Dir: dir, Name: name, DryRun: dryRun}}
	task.Downloader.OnEvent = func(event downloader.Event) { o.showEvent(event, &task) }
	report, err := task.Downloader.Forget()
	if report == nil {
		return err
	}
	if finishJSON(o, report); err != nil {
		o.sayf("%s: %v", report.Source, err)
	} else if !o.quiet {
		o.sayf("%s: %s (%s)", report.Source, counts(tally{report.Removed, "removed"}, tally{report.KeptForOthers, "kept for other sources"}), forgetStates[dryRun])
	}
	return exitCodes[report.Outcome]
}
