package main

import (
	"context"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/harvest/harvest/downloader"
	"github.com/harvest/harvest/internal/job"
)

var sourceKinds = []struct {
	protocol              job.Protocol
	args, usage, examples string
}{
	{job.Thredds, "URL...", "list or download the ISO records of THREDDS catalogs", `
  harvest thredds https://tds.example.org/thredds/catalog.html
  harvest thredds https://tds.example.org/thredds/ -o iso --select '.*-Agg'`},
	{job.GeoNetwork, "URL", "list or download the ISO records of a GeoNetwork catalog", `
  harvest geonetwork https://example.org/geonetwork -o iso
  harvest geonetwork https://example.org/geonetwork -o iso --query salinity --modifier iso19115-2`},
	{job.CSW, "URL", "list or download the ISO records of a CSW 2.0.2 service", `
  harvest csw https://example.org/csw -o iso --bbox -80,30,-60,45`},
	{job.WAF, "URL", "list or download the records of a web accessible folder", `
  harvest waf https://example.org/waf/ -o iso --prune`},
	{job.URLs, "FILE|-", "download the records that a file or standard input lists", `
  harvest urls records.csv -o iso --namer '{{.Columns.station}}'
  harvest thredds https://tds.example.org/thredds/ | grep glider | harvest urls - -o iso`},
}

func sourceCommands(console *console) (commands []*cli.Command) {
	for _, source := range sourceKinds {
		commands = append(commands, &cli.Command{
			Name: string(source.protocol), Usage: source.usage, ArgsUsage: source.args, Description: "Examples:" + source.examples,
			Flags:  slices.Concat(flagsOf(source.protocol, job.SourceOptions...), flagsOf("", jsonFlag, quietFlag, debugFlag)),
			Action: func(c *cli.Context) error { return harvestSource(c, console, source.protocol) },
		})
	}
	return commands
}

// needsFolder are the options that a mere listing would ignore.
var needsFolder = []string{"namer", "modifier", "index", "full", "max-age", "prune", "prune-excluded", "prune-delay", "force-prune", "dry-run"}

func harvestSource(c *cli.Context, console *console, protocol job.Protocol) error {
	source := &job.SourceConfig{
		Environment: job.Environment{Stdin: console.stdin, Show: messageWriter{console}},
		Protocol:    protocol, Locations: c.Args().Slice(),
	}
	if err := applyFlags(c, job.SourceOptions, source); err != nil {
		return err
	}
	if i := slices.IndexFunc(needsFolder, c.IsSet); i >= 0 && source.Downloader.Dir == "" {
		return usagef("--%s needs a folder to work on; add --out DIR", needsFolder[i])
	}
	credentialsFromEnvironment(&source.Downloader.Network.User, &source.Downloader.Network.Password)
	task, err := unlessInterrupted(c.Context, source.Task) // it may wait for standard input
	if err != nil {
		return usageError{err}
	}

	out := newOutput(c, console)
	if task.Downloader.Dir == "" {
		task.List = out.list
	}
	report := out.harvest(c.Context, []downloader.Task{task})[0]
	if task.List == nil {
		finishJSON(out, report)
	}
	out.summarise(report)
	return exitCodes[report.Outcome]
}

func unlessInterrupted(ctx context.Context, prepare func() (downloader.Task, error)) (downloader.Task, error) {
	var task downloader.Task
	done := make(chan error, 1)
	go func() {
		var err error
		task, err = prepare()
		done <- err
	}()
	select {
	case err := <-done:
		return task, err
	case <-ctx.Done():
		return downloader.Task{}, ctx.Err()
	}
}
