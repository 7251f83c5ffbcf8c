package main

import (
	"slices"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/harvest/harvest/downloader"
)

func statusCommand(console *console) *cli.Command {
	return &cli.Command{
		Name: "status", Usage: "show each source's last run in a folder", ArgsUsage: "DIR",
		Description: "Examples:\n  harvest status iso",
		Flags:       flagsOf("", jsonFlag),
		Action:      func(c *cli.Context) error { return showStatus(c, console) },
	}
}

func showStatus(c *cli.Context, console *console) error {
	args, err := arguments(c)
	if err != nil {
		return err
	}
	reports, err := downloader.Status(args[0])
	if err != nil {
		return err
	}
	if c.Bool("json") {
		return printJSON(console, struct {
			Sources []*downloader.Report `json:"sources"`
		}{reports})
	}
	for _, r := range reports {
		lines := []string{"last run " + r.Started.Format(time.RFC3339) + ": " + headline(r)}
		if !r.ListingComplete && !r.LastComplete.IsZero() {
			lines = append(lines, "last complete listing "+r.LastComplete.Format(time.RFC3339))
		}
		_ = console.print(r.Source) // reported when the console closes
		for _, line := range slices.Concat(lines, remarks(r), troubles(r)) {
			_ = console.print("  " + line)
		}
	}
	return nil
}
