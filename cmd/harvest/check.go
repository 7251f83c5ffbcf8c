package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/harvest/harvest/internal/feed/check"
	"github.com/harvest/harvest/internal/job"
)

func checkCommand(console *console) *cli.Command {
	return &cli.Command{
		Name: "check", Usage: "tell which records of a folder catalogs will refuse or misplace", ArgsUsage: "DIR",
		Description: "The exit code is 1 if there are errors.\n\nExamples:\n  harvest check iso --for ckan\n  harvest check iso --links --html report.html",
		Flags:       slices.Concat(flagsOf("", job.CheckOptions...), flagsOf("", jsonFlag, quietFlag)),
		Action:      func(c *cli.Context) error { return checkFolder(c, console) },
	}
}

func checkFolder(c *cli.Context, console *console) error {
	args, err := arguments(c)
	if err != nil {
		return err
	}
	var settings job.Check
	if err := applyFlags(c, job.CheckOptions, &settings); err != nil {
		return err
	}
	report, err := runCheck(c.Context, args[0], settings)
	if err != nil {
		return err
	}
	if c.Bool("json") {
		err = printJSON(console, report)
	} else if !c.Bool("quiet") || report.Errors > 0 {
		err = report.WriteText(console)
	}
	if err = cmp.Or(err, writePage(settings.Page, report)); err == nil && report.Errors > 0 {
		return exitNothing
	}
	return err
}

func runCheck(ctx context.Context, dir string, settings job.Check) (*check.Report, error) {
	settings.MaxRecordSize, settings.MaxXMLDepth = settings.Network.MaxRecordSize, settings.Network.MaxXMLDepth
	return check.Folder(ctx, dir, settings.Options)
}

// writePage does nothing if path is empty.
func writePage(path string, report *check.Report) error {
	if path == "" {
		return nil
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(report.WriteHTML(file), file.Close())
}
