package main

import (
	"github.com/urfave/cli/v2"

	"github.com/harvest/harvest/downloader"
	"github.com/harvest/harvest/internal/job"
)

func forgetCommand(console *console) *cli.Command {
	return &cli.Command{
		Name: "forget", Usage: "remove a retired source's files and history from a folder", ArgsUsage: "DIR SOURCE",
		Description: "Examples:\n  harvest forget iso modis --dry-run",
		Flags:       append(flagsOf("", job.Select(job.SourceOptions, "dry-run")...), flagsOf("", jsonFlag, quietFlag)...),
		Action:      func(c *cli.Context) error { return forgetSource(c, console) },
	}
}

func forgetSource(c *cli.Context, console *console) error {
	args, err := arguments(c)
	if err != nil {
		return err
	}
	out := newOutput(c, console)
	task := downloader.Task{Downloader: downloader.XmlDownloader{Dir: args[0], Name: args[1], DryRun: c.Bool("dry-run")}}
	task.Downloader.OnEvent = func(event downloader.Event) { out.showEvent(event, &task) }
	report, err := task.Downloader.Forget()
	if report == nil {
		return err
	}
	if finishJSON(out, report); err != nil {
		out.sayf("%s: %v", report.Source, err)
	} else if !out.quiet {
		state := map[bool]string{false: "forgotten", true: "dry run"}[report.DryRun]
		out.sayf("%s: %s (%s)", report.Source, counts(tally{report.Removed, "removed"}, tally{report.KeptForOthers, "kept for other sources"}), state)
	}
	return exitCodes[report.Outcome]
}
