package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/harvest/harvest/downloader"
	"github.com/harvest/harvest/internal/feed/publish"
	"github.com/harvest/harvest/internal/job"
)

// overrides are the settings that the command line can give every source of a job.
var overrides = job.Select(job.SourceOptions, "full", "prune", "prune-excluded", "prune-delay", "dry-run", "limit", "max-time", "workers", "rate")

func runCommand(console *console) *cli.Command {
	only := plainFlag{Name: "only", Arg: "NAME", Repeats: true, Group: "Filters", Usage: "run only the source or target of this name"}
	force := plainFlag{Name: "force-prune", Group: "Mirroring", Usage: "where the job prunes, do so even if more than half would go"}
	return &cli.Command{
		Name: "run", Usage: "harvest the sources of a job file, then publish to its targets", ArgsUsage: "JOB",
		Description: "Examples:\n  harvest run job.yaml --quiet\n  harvest run job.yaml --only modis --dry-run",
		Flags:       slices.Concat(flagsOf("", only), flagsOf("", overrides...), flagsOf("", force, jsonFlag, quietFlag, debugFlag)),
		Action:      func(c *cli.Context) error { return runJob(c, console) },
	}
}

// jobReport is the JSON form of a job's result.
type jobReport struct {
	Outcome downloader.Outcome   `json:"outcome"`
	Sources []*downloader.Report `json:"sources"`
	Check   []*gate              `json:"check,omitempty"`
	Publish []*publish.Report    `json:"publish,omitempty"`
	Notices []string             `json:"notices,omitempty"`
}

func runJob(c *cli.Context, console *console) error {
	args, err := arguments(c)
	if err != nil {
		return err
	}
	j, err := job.Load(args[0], c.StringSlice("only"), messageWriter{console})
	if err != nil {
		return usageError{err}
	}
	if err := override(c, j); err != nil {
		return err
	}
	var previews previews
	if c.Bool("dry-run") && (len(j.Targets) > 0 || j.Check != nil) {
		if previews, err = newPreviews(j); err != nil {
			return err
		}
		defer os.RemoveAll(string(previews))
	}

	out := newOutput(c, console)
	result := jobReport{Sources: out.harvest(c.Context, j.Tasks)}
	var outcomes []downloader.Outcome
	for _, report := range result.Sources {
		out.summarise(report)
		outcomes = append(outcomes, report.Outcome)
	}
	if !c.IsSet("only") {
		result.Notices = slices.Concat(unlistedSources(j.Tasks), unlistedTargets(j))
	}
	for _, notice := range result.Notices {
		if !out.quiet {
			out.sayf("%s", notice)
		}
	}
	result.Check = out.setGates(c.Context, j, previews)
	result.Publish = out.publish(c.Context, j.Targets, j.Idle)
	for _, g := range result.Check {
		// A check that finds nothing wrong does not make a failed job partial.
		if out.runGate(c.Context, g); g.Outcome != downloader.Complete {
			outcomes = append(outcomes, g.Outcome)
		}
	}
	for _, report := range result.Publish {
		outcomes = append(outcomes, report.Outcome)
	}
	result.Outcome = overall(outcomes)
	finishJSON(out, result)
	return exitCodes[result.Outcome]
}

// unlistedSources points out the sources that a job's folders have, and the job has not.
func unlistedSources(tasks []downloader.Task) (notices []string) {
	listed := map[string][]string{} // by folder
	for _, task := range tasks {
		dir := filepath.Clean(task.Downloader.Dir)
		listed[dir] = slices.Concat(listed[dir], []string{task.Downloader.Name}, task.Downloader.Replaces)
	}
	for _, dir := range slices.Sorted(maps.Keys(listed)) {
		sources, _ := downloader.Status(dir) // the sources' reports tell what is wrong with it
		for _, source := range sources {
			if !slices.Contains(listed[dir], source.Source) {
				notices = append(notices, fmt.Sprintf("%s has %s of the source %q, which this job does not list; if it is retired, run: harvest forget %s %s",
					dir, count(source.Files, "file"), source.Source, shellQuoted(dir), shellQuoted(source.Source)))
			}
		}
	}
	return notices
}

// unlistedTargets does the same for targets.
func unlistedTargets(j *job.Job) (notices []string) {
	folders := map[string]bool{}
	for _, task := range j.Tasks {
		folders[filepath.Clean(task.Downloader.Dir)] = true
	}
	for _, target := range j.Targets {
		folders[filepath.Clean(target.Dir)] = true
	}
	for _, dir := range slices.Sorted(maps.Keys(folders)) {
		for _, label := range publish.Unlisted(dir, j.Targets) {
			notices = append(notices, fmt.Sprintf("%s has been published to %q, which this job does not list; if it is retired, run: harvest forget %s %s",
				dir, label, shellQuoted(dir), shellQuoted(label)))
		}
	}
	return notices
}

func override(c *cli.Context, j *job.Job) error {
	force := c.Bool("force-prune")
	for i := range j.Tasks {
		source := job.SourceConfig{Downloader: j.Tasks[i].Downloader}
		if err := applyFlags(c, overrides, &source); err != nil {
			return err
		}
		d := source.Downloader
		d.ForcePrune = d.ForcePrune || force && (d.Prune || d.PruneExcluded)
		j.Tasks[i].Downloader = d
	}
	for i := range j.Targets {
		target := &j.Targets[i]
		if err := applyFlags(c, job.Select(job.TargetOptions, "full", "dry-run", "workers", "rate"), target); err != nil {
			return err
		}
		target.ForcePrune = target.ForcePrune || force && target.Prune
	}
	return nil
}

func overall(outcomes []downloader.Outcome) downloader.Outcome {
	if slices.Contains(outcomes, downloader.Interrupted) {
		return downloader.Interrupted
	}
	if same := slices.Compact(outcomes); len(same) == 1 {
		return same[0]
	}
	return downloader.Partial
}
