package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/harvest/harvest/downloader"
)

// summarise says how a source's run went. With --quiet it keeps to what is wrong.
func (o *output) summarise(r *downloader.Report) {
	if o.quiet && r.Outcome == downloader.Complete && r.SuddenLoss == 0 {
		return
	}
	o.sayf("%s: %s", r.Source, headline(r))
	if !o.quiet {
		for _, line := range remarks(r) {
			o.sayf("  %s", line)
		}
	}
	for _, line := range troubles(r) {
		o.sayf("  %s", line)
	}
}

func headline(r *downloader.Report) string {
	text := count(r.Listed, "record") + " listed"
	if r.Dir != "" {
		text = counts(
			tally{r.Added, "added"}, tally{r.Updated, "updated"}, tally{r.Renamed, "renamed"}, tally{r.Unchanged, "unchanged"},
			tally{r.Dropped, "dropped"}, tally{r.Removed, "removed"},
		)
	}
	if r.Failed > 0 {
		text += fmt.Sprintf(", %d failed", r.Failed)
	}
	notes := []string{string(r.Outcome)}
	if r.Outcome == downloader.Nothing {
		notes[0] = "nothing harvested"
	}
	if r.DryRun {
		notes = append(notes, "dry run")
	} else if r.Files > 0 {
		notes = append(notes, "it has "+count(r.Files, "file")+" in "+r.Dir)
	}
	return fmt.Sprintf("%s in %s (%s)", text, elapsed(r), strings.Join(notes, "; "))
}

func elapsed(r *downloader.Report) time.Duration {
	took := r.Finished.Sub(r.Started)
	if took < time.Second {
		return took.Round(time.Millisecond)
	}
	return took.Round(100 * time.Millisecond)
}

type tally struct {
	n    int
	what string
}

// counts lists the tallies that are not zero, or else the first.
func counts(tallies ...tally) string {
	var parts []string
	for _, t := range tallies {
		if t.n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", t.n, t.what))
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "0 "+tallies[0].what)
}

func count(n int, noun string) string { return english.Plural(n, noun, "") }

func remarks(r *downloader.Report) (lines []string) {
	add := func(n int, format string, args ...any) {
		if n > 0 {
			lines = append(lines, fmt.Sprintf(format, args...))
		}
	}
	for _, skip := range r.Skips {
		why := describeVerdict(skip.Verdict, skip.Reason)
		add(skip.Records, "%s: %s", count(skip.Records, "record"), why)
		add(skip.Catalogs, "%s: %s", count(skip.Catalogs, "catalog"), why)
	}
	for _, drop := range r.Drops {
		add(drop.Records, "%s: dropped by %s (%s)", count(drop.Records, "record"), drop.Step, drop.Reason)
	}
	for _, note := range r.Notes {
		add(note.Records, "%s: %s (%s)", count(note.Records, "record"), note.Reason, note.Step)
	}
	kept := func(n int, why, flag string) {
		// A run that found nothing is more likely a mistake than a reason to empty the folder.
		if flag != "" && r.Outcome != downloader.Nothing {
			why += "; " + flag + " removes such files"
		}
		add(n, "%s: %s", count(n, "record"), why)
	}
	kept(r.Withdrawn, "left the source, file kept", "--prune")
	kept(r.DroppedFiles, "now dropped, old file kept", "--prune")
	kept(r.Excluded, "outside the filters, file kept", "--prune-excluded")
	kept(r.KeptForOthers, "not listed, file kept for another source that listed it in the last week", "")
	if r.Reidentified > 0 {
		first := r.NewIdentifiers[0]
		add(r.Reidentified, "%s: new identifier, such as %q in place of %q in %s", count(r.Reidentified, "record"), first.Now, first.Previous, first.File)
	}
	add(r.MissingID+r.SharedID, "identifiers: %s; catalogs refuse or merge such records, see \"harvest check\"",
		counts(tally{r.MissingID, "missing"}, tally{r.SharedID, "shared"}))
	if r.Outcome == downloader.Complete && r.Reason != "" {
		lines = append(lines, r.Reason)
	}
	return lines
}

const dayAndTime = "2006-01-02 15:04 MST"

// troubles are the lines that even --quiet shows, when it speaks.
func troubles(r *downloader.Report) (lines []string) {
	for _, held := range r.HeldUntil {
		lines = append(lines, fmt.Sprintf("%s: missing, held until %s in case the server is at fault; --force-prune removes such files now",
			count(held.Records, "record"), held.Until.Format(dayAndTime)))
	}
	return slices.Concat(lines, r.Notices, faults(r))
}

// faults say why a run was not complete.
func faults(r *downloader.Report) []string {
	lines := slices.Clone(r.Problems)
	explained := r.Outcome == downloader.Nothing && r.Reason != ""
	if explained || r.Outcome == downloader.Partial && r.Reason != "" {
		lines = append(lines, r.Reason)
	}
	for _, group := range r.Failures {
		lines = append(lines, describeFailures(group, explained)...)
	}
	return lines
}

// describeFailures gives one example only if the run's reason has said it all.
func describeFailures(group downloader.FailureGroup, brief bool) []string {
	first := group.First[0]
	switch {
	case group.Count == 1:
		return []string{"failed: " + strings.TrimPrefix(first.URL+": "+first.Cause, ": ")}
	case brief:
		return []string{fmt.Sprintf("%d failed, such as %s: %s", group.Count, first.URL, first.Cause)}
	}
	lines := []string{fmt.Sprintf("%d failed: %s", group.Count, first.Cause)}
	for _, failure := range group.First {
		lines = append(lines, "  "+failure.URL)
	}
	if more := group.Count - len(group.First); more > 0 {
		lines = append(lines, fmt.Sprintf("  and %d more; --json or --debug lists each", more))
	}
	return lines
}
