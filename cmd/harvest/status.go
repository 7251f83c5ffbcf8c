package main

import (
	"slices"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/harvest/harvest/downloader"
	"github.com/harvest/harvest/internal/feed/publish"
	"github.com/harvest/harvest/internal/job"
)

// statusOptions are the settings of "harvest status".
type statusOptions struct{ maxAge time.Duration }

var maxAgeOption = job.Option[statusOptions]{
	Name: "max-age", Arg: "TIME", Default: "36h", Group: "Health", Usage: "with --check, how long ago the last complete run may be",
	Set: func(o *statusOptions, value string) (err error) {
		o.maxAge, err = job.ParseDuration(value)
		return err
	},
}

func statusCommand(console *console) *cli.Command {
	check := plainFlag{Name: "check", Group: "Health", Usage: "exit 3 if a source or target failed last time, or has had no complete run of late"}
	prometheus := plainFlag{Name: "prometheus", Group: "Health", Usage: "print gauges for node_exporter's textfile collector"}
	return &cli.Command{
		Name: "status", Usage: "show the last run of a folder's sources and targets", ArgsUsage: "DIR",
		Description: "Examples:\n  harvest status iso\n  harvest status iso --check --max-age 2d",
		Flags:       slices.Concat(flagsOf("", check), flagsOf("", maxAgeOption), flagsOf("", prometheus, jsonFlag)),
		Action:      func(c *cli.Context) error { return showStatus(c, console) },
	}
}

// folderStatus is the JSON form of a folder's status.
type folderStatus struct {
	Sources []*downloader.Report `json:"sources"`
	Publish []*publish.Report    `json:"publish,omitempty"`
	// Unhealthy has the causes that --check finds.
	Unhealthy []string `json:"unhealthy,omitempty"`
}

func showStatus(c *cli.Context, console *console) error {
	args, err := arguments(c)
	if err != nil {
		return err
	}
	options := statusOptions{maxAge: 36 * time.Hour}
	if err := applyFlags(c, []job.Option[statusOptions]{maxAgeOption}, &options); err != nil {
		return err
	}
	if c.Bool("json") && c.Bool("prometheus") {
		return usagef("give either --json or --prometheus")
	}
	status, err := readStatus(args[0])
	if err != nil {
		return err
	}
	all := status.health()
	if c.Bool("check") {
		for _, h := range all {
			status.Unhealthy = append(status.Unhealthy, h.causes(options.maxAge)...)
		}
	}

	lines := status.Unhealthy
	switch {
	case c.Bool("json"):
		lines, err = nil, printJSON(console, status)
	case c.Bool("prometheus"):
		lines = prometheusLines(args[0], all, options.maxAge)
	case !c.Bool("check"):
		lines = describeHealth(all)
	}
	for _, line := range lines {
		_ = console.print(line) // reported when the console closes
	}
	if err == nil && len(status.Unhealthy) > 0 {
		return exitPartial
	}
	return err
}

func readStatus(dir string) (s folderStatus, err error) {
	if s.Publish, err = publish.Status(dir); err != nil {
		return s, err
	}
	if s.Sources, err = downloader.Status(dir); err != nil && len(s.Publish) > 0 { // it was only published
		s.Sources, err = []*downloader.Report{}, nil
	}
	return s, err
}

func (s folderStatus) health() (all []health) {
	for _, r := range s.Sources {
		all = append(all, sourceHealth(r))
	}
	for _, r := range s.Publish {
		all = append(all, targetHealth(r))
	}
	return all
}

func targetHealth(r *publish.Report) health {
	h := health{
		role: "target", name: r.Label(), outcome: r.Outcome, started: r.Started, finished: r.Finished, lastComplete: r.LastCompleteRun,
		headline: publishHeadline(r), remarks: publishRemarks(r), troubles: publishFaults(r),
		gauges: []gauge{
			{"records", "Records that the folder has published to the catalog.", float64(r.Records)},
			{"sent_records", "Records that the last run inserted or updated.", float64(r.Inserted + r.Updated)},
			{"failed_records", "Records that failed in the last run.", float64(r.Failed)},
			{"withheld_records", "Records that the check kept from being sent in the last run.", float64(r.Withheld)},
			{"lost_records", "Records that the last run found the catalog to have lost.", float64(r.Lost)},
		},
	}
	if len(h.troubles) > 0 {
		h.cause = h.troubles[0]
	}
	return h
}

func sourceHealth(r *downloader.Report) health {
	h := health{
		role: "source", name: r.Source, outcome: r.Outcome, started: r.Started, finished: r.Finished, lastComplete: r.LastCompleteRun,
		headline: headline(r), remarks: remarks(r), troubles: troubles(r),
		gauges: []gauge{
			{"files", "Files that the source has in the folder.", float64(r.Files)},
			{"listed_records", "Records that the last run listed.", float64(r.Listed)},
			{"failed_records", "Records and catalogs that failed in the last run.", float64(r.Failed)},
			{"held_records", "Missing records that wait out the prune delay.", float64(r.Held)},
		},
	}
	if faults := faults(r); len(faults) > 0 {
		h.cause = faults[0]
	}
	return h
}
